#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "striate/data/clips.hpp"
#include "striate/data/patches.hpp"
#include "striate/data/speeds.hpp"

namespace striate {

struct SlidingOptions {
  Index count = 1000;  ///< Clips.
  Index size = 32;     ///< The side of the window.
  Index frames = 12;
  /// Of the scene within the window. By default each clip draws its own from `speeds`.
  std::optional<Velocity> velocity{};
  Speeds speeds{};
  std::uint64_t seed = 0;
};

namespace detail {

inline constexpr Index lanczos_lobes = 4;

/// The weights of the pixels from ⌊at⌋ − 3 to ⌊at⌋ + 4. A whole position is exactly one pixel.
inline auto lanczos_weights(double at) {
  std::array<float, 2 * lanczos_lobes> weights{};
  const double fraction = at - std::floor(at);
  weights[lanczos_lobes - 1] = 1;
  if (fraction < 1e-9) return weights;
  for (double tap = 1 - lanczos_lobes; float& weight : weights) {
    const double x = std::numbers::pi * (tap++ - fraction);
    weight = x == 0 ? 1
                    : static_cast<float>(std::sin(x) * std::sin(x / lanczos_lobes) * lanczos_lobes /
                                         (x * x));
  }
  scale(weights.data(), std::ssize(weights), 1 / sum(weights.data(), std::ssize(weights)), 0.0F);
  return weights;
}

/// Writes the size × size window whose first pixel lies at (top, left) of the image.
inline void cut_window(const Picture& image, double top, double left, Index size, float* out) {
  const Index wide = size + 2 * lanczos_lobes - 1;
  const float* corner = &pixels(image).coeffRef(static_cast<Index>(top) + 1 - lanczos_lobes,
                                                static_cast<Index>(left) + 1 - lanczos_lobes);
  const auto down = lanczos_weights(top);
  const auto across = lanczos_weights(left);
  RowVector<float> row(wide);
  std::fill_n(out, size * size, 0.0F);
  for (Index y = 0; y < size; ++y) {
    row.setZero();
    for (Index tap = 0; const float weight : down) {
      add_scaled(weight, corner + (y + tap++) * extent(image, 1), row.data(), wide);
    }
    for (Index tap = 0; const float weight : across) {
      add_scaled(weight, row.data() + tap++, out + y * size, size);
    }
  }
}

inline Clip slide(const Picture& image, const SlidingOptions& options, Random random) {
  const Velocity v = options.velocity ? *options.velocity : options.speeds.draw(random);
  // The window moves against the scene. It starts on a whole pixel, and leaves room for the taps.
  const auto start = [&](Index axis, double step) {
    const double travel = std::ceil(std::abs(step) * static_cast<double>(options.frames - 1));
    const Index side = extent(image, static_cast<std::size_t>(axis));
    const double room = static_cast<double>(side - options.size - 2 * lanczos_lobes) - travel;
    require(room >= 0, "an image of ", extent(image, 0), " × ", extent(image, 1),
            " is too small for a window of ", options.size, " that moves ", travel, " pixels");
    const Index slack = random.below(static_cast<Index>(room) + 1);
    return static_cast<double>(lanczos_lobes + slack) + (step < 0 ? travel : 0);
  };
  const double top = start(0, v.up);
  const double left = start(1, -v.right);
  Clip clip = make_tensor<float>(options.frames, options.size, options.size);
  for (Index t = 0; t < options.frames; ++t) {
    const auto time = static_cast<double>(t);
    cut_window(image, top + v.up * time, left - v.right * time, options.size,
               clip.data() + t * options.size * options.size);
  }
  return clip;
}

}  // namespace detail

/// Clips in which all movement is rigid: a window slides over still images at a constant velocity.
/// The images take turns. Values between pixels are Lanczos's, and can overshoot a little.
template <ImageCollection Images>
std::vector<Clip> sliding_window(const Images& images, const SlidingOptions& options = {}) {
  detail::require(images.size() > 0, "there are no images to slide over");
  detail::require(options.count >= 1 && options.size >= 1 && options.frames >= 1,
                  "a sliding window's count, size and frames must be at least 1");
  detail::require_memory(std::pow(options.size, 2) * static_cast<double>(options.count) *
                             static_cast<double>(options.frames) * sizeof(float),
                         "sliding the window");
  std::vector<Clip> clips(static_cast<std::size_t>(options.count));
  const auto used = static_cast<Index>(std::min<std::size_t>(images.size(), clips.size()));
  detail::run_jobs(used, [&](Index job, int /*thread*/) {
    const auto& raw = images[static_cast<std::size_t>(job)];
    const Picture& image = detail::as_picture(raw);
    for (auto i = static_cast<std::size_t>(job); i < clips.size(); i += images.size()) {
      clips[i] = detail::slide(image, options, Random(options.seed, i));
    }
  });
  return clips;
}

}  // namespace striate
