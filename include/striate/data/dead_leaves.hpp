#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "striate/core/random.hpp"
#include "striate/core/threads.hpp"
#include "striate/preprocess/image.hpp"

namespace striate {

struct DeadLeavesOptions {
  Index count = 10;
  Index size = 384;             ///< The side of each scene, in pixels.
  double smallest_radius = 12;  ///< Half the length of a leaf, in pixels.
  double largest_radius = 200;
  double elongation = 6;  ///< Length over width; 1 gives discs.
  /// The deviation of a sensor's noise. Without any, learned edges are short.
  double noise = 0.035;
  std::uint64_t seed = 0;
};

namespace detail {

/// Drops ellipses behind those already there, until no background shows.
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
  const auto pixel = [&](double x) {
    return std::clamp<Index>(std::lround(std::ceil(x)), 0, side);
  };

  for (Index bare = side * side; bare > 0;) {
    const double radius = 1 / std::sqrt(low + (high - low) * random.uniform());
    const double cy = anywhere();
    const double cx = anywhere();
    const auto shade = static_cast<float>(0.1 + 0.8 * random.uniform());
    const double angle = std::numbers::pi * random.uniform();
    // A row at dy from the centre meets the ellipse at dx = shear·dy ± chord·√(1 − (dy/reach)²).
    const double width = radius / options.elongation;
    const double reach = std::hypot(radius * std::sin(angle), width * std::cos(angle));
    const double shear =
        (radius * radius - width * width) * std::sin(2 * angle) / (2 * reach * reach);
    const double chord = radius * width / reach;
    for (Index y = pixel(cy - reach), bottom = pixel(cy + reach); y < bottom; ++y) {
      const double dy = static_cast<double>(y) - cy;
      const double middle = cx + shear * dy;
      const double half = chord * std::sqrt(std::max(1 - dy * dy / (reach * reach), 0.0));
      for (Index x = pixel(middle - half), right = pixel(middle + half); x < right; ++x) {
        bare -= canvas(y, x) == 0 ? 1 : 0;
        canvas(y, x) = canvas(y, x) == 0 ? shade : canvas(y, x);
      }
    }
  }
  Picture seen = block_average(scene, fine);
  for (float& grey : seen.storage()) {
    grey = std::clamp(grey + static_cast<float>(options.noise * random.normal()), 0.0F, 1.0F);
  }
  return seen;
}

}  // namespace detail

/// Synthetic scenes of opaque elliptical leaves, in greys from 0.1 to 0.9. Radii have the density
/// 1/r³, which makes the scenes scale-invariant like natural ones (Lee, Mumford & Huang 2001).
inline std::vector<Picture> dead_leaves(const DeadLeavesOptions& options = {}) {
  detail::require(options.count >= 1 && options.size >= 1 && options.size <= 8192,
                  "dead leaves need a count of at least 1 and a size from 1 to 8192");
  detail::require(options.smallest_radius >= 0.25 && options.largest_radius <= 8192 &&
                      options.smallest_radius <= options.largest_radius,
                  "radii must satisfy 0.25 ≤ smallest_radius ≤ largest_radius ≤ 8192");
  detail::require(options.elongation >= 1 && options.elongation <= 100,
                  "the elongation must be from 1 to 100, but is ", options.elongation);
  detail::require(options.noise >= 0 && options.noise <= 1,
                  "the noise must be from 0 to 1, but is ", options.noise);
  std::vector<Picture> scenes(static_cast<std::size_t>(options.count));
  detail::run_jobs(options.count, [&](Index job, int /*thread*/) {
    const auto i = static_cast<std::size_t>(job);
    scenes[i] = detail::dead_leaves_scene(options, Random(options.seed, i));
  });
  return scenes;
}

}  // namespace striate
