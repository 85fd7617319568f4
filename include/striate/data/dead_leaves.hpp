#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/core/random.hpp"
#include "striate/core/threads.hpp"
#include "striate/preprocess/image.hpp"

namespace striate {

struct DeadLeavesOptions {
  Index count = 10;
  Index size = 384;           ///< The side of each scene, in pixels.
  double smallest_radius = 2;
  double largest_radius = 100;
  double contrast = 0.5;  ///< The standard deviation of the leaves' log intensity.
  std::uint64_t seed = 0;
};

namespace detail {

/// Drops discs behind those already there, until no background shows.
inline Picture dead_leaves_scene(const DeadLeavesOptions& options, Random random) {
  constexpr Index fine = 4;  // drawn this much larger and averaged, so that edges are not jagged
  const Index side = fine * options.size;
  Picture scene = make_tensor<float>(side, side);
  auto canvas = pixels(scene);
  canvas.setZero();
  const double low = std::pow(fine * options.smallest_radius, -2);
  const double high = std::pow(fine * options.largest_radius, -2);
  const double margin = fine * options.largest_radius;  // leaves centred outside reach in
  const auto anywhere = [&] {
    return random.uniform() * (static_cast<double>(side) + 2 * margin) - margin;
  };
  const auto pixel = [&](double x) { return std::clamp<Index>(std::lround(std::ceil(x)), 0, side); };

  for (Index bare = side * side; bare > 0;) {
    const double radius = 1 / std::sqrt(low + (high - low) * random.uniform());
    const double cy = anywhere();
    const double cx = anywhere();
    const auto shade = static_cast<float>(0.2 * std::exp(options.contrast * random.normal()));
    for (Index y = pixel(cy - radius), bottom = pixel(cy + radius); y < bottom; ++y) {
      const double dy = static_cast<double>(y) - cy;
      const double half = std::sqrt(std::max(radius * radius - dy * dy, 0.0));
      for (Index x = pixel(cx - half), right = pixel(cx + half); x < right; ++x) {
        bare -= canvas(y, x) == 0 ? 1 : 0;
        canvas(y, x) = canvas(y, x) == 0 ? shade : canvas(y, x);
      }
    }
  }
  return block_average(scene, fine);
}

}  // namespace detail

/// Synthetic scenes of opaque discs. Radii have the density 1/r³, which makes the scenes
/// scale-invariant like natural ones (Lee, Mumford & Huang 2001).
inline std::vector<Picture> dead_leaves(const DeadLeavesOptions& options = {}) {
  detail::require(options.count >= 1 && options.size >= 1 && options.size <= 8192,
                  "dead leaves need a count of at least 1 and a size from 1 to 8192");
  detail::require(options.smallest_radius >= 0.25 && options.largest_radius <= 8192 &&
                      options.smallest_radius <= options.largest_radius,
                  "radii must satisfy 0.25 ≤ smallest_radius ≤ largest_radius ≤ 8192");
  detail::require(options.contrast >= 0 && options.contrast <= 5,
                  "the contrast must be from 0 to 5, but is ", options.contrast);
  std::vector<Picture> scenes(static_cast<std::size_t>(options.count));
  detail::run_jobs(options.count, [&](Index job, int /*thread*/) {
    const auto i = static_cast<std::size_t>(job);
    scenes[i] = detail::dead_leaves_scene(options, Random(options.seed, i));
  });
  return scenes;
}

}  // namespace striate
