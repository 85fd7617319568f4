#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "striate/core/memory.hpp"
#include "striate/core/threads.hpp"
#include "striate/data/clips.hpp"
#include "striate/data/speeds.hpp"

namespace striate {

struct DeadLeavesOptions {
  Index count = 10;
  Index size = 384;             ///< The side of each scene, in pixels.
  double smallest_radius = 12;  ///< Half the length of a leaf, in pixels.
  double largest_radius = 200;
  double elongation = 6;  ///< Length over width; 1 gives discs.
  /// The deviation of a sensor's noise. Without any, learned edges are short.
  double noise = 0.035;
  double texture = 0;  ///< The median deviation of the white noise that is painted on a leaf.
  /// The deviation, between leaves, of the logarithm of that. 0 gives all the same variance.
  double texture_spread = 0;
  bool transparent = false;  ///< The same leaves add up, and do not hide each other.
  std::uint64_t seed = 0;
};

struct MovingLeavesOptions {
  DeadLeavesOptions leaves{.count = 16, .size = 128, .largest_radius = 64};
  Index frames = 32;
  Speeds speeds{};  ///< Each leaf has a velocity of its own.
};

namespace detail {

/// Drops ellipses behind those already there, until no background shows.
class LeafPainter {
 public:
  LeafPainter(const DeadLeavesOptions& options, const Speeds& speeds)
      : options_(options), speeds_(speeds) {
    require(options.count >= 1 && options.size >= 1 && options.size <= 8192,
            "dead leaves need a count of at least 1 and a size from 1 to 8192");
    require(options.smallest_radius >= 0.25 && options.largest_radius <= 8192 &&
                options.smallest_radius <= options.largest_radius,
            "radii must satisfy 0.25 ≤ smallest_radius ≤ largest_radius ≤ 8192");
    require(options.elongation >= 1 && options.elongation <= 100,
            "the elongation must be from 1 to 100, but is ", options.elongation);
    for (const double level : {options.noise, options.texture, options.texture_spread / 4}) {
      require(level >= 0 && level <= 1,
              "the noise and the texture must be from 0 to 1, and its spread from 0 to 4");
    }
    if (options.texture > 0) grain_ = Random(options.seed, ~0ULL).normal<float>(tile, tile);
  }

  /// Every frame of a scene draws the same leaves, each moved on by its velocity. A `channel`
  /// of 1, 2 or 3 is their red, green or blue.
  [[nodiscard]] Picture paint(Index scene, Index frame, int channel = 0) const {
    Random random(options_.seed, static_cast<std::uint64_t>(scene));
    Random sensor(random.bits(), static_cast<std::uint64_t>(frame + channel));
    Picture canvas = make_tensor<float>(side(), side());
    std::fill_n(canvas.data(), canvas.size(), 0.0F);
    std::vector<unsigned char> covered(canvas.size());
    double painted = 0;
    for (Index bare = side() * side(); bare > 0;) {
      Leaf leaf = draw(random, static_cast<double>(frame));
      if (channel > 0) leaf.shade += tint(leaf, channel);
      leaf.for_each_row(side(), [&](Index y, Index left, Index right) {
        bare -= cover(leaf, y, left, right, &pixels(canvas)(y, 0), covered.data() + y * side());
        painted += static_cast<double>(right - left);
      });
    }
    // A sum of n layers is scaled to the variance of one.
    const double layers = options_.transparent ? painted / static_cast<double>(canvas.size()) : 1;
    Picture seen = block_average(canvas, fine);
    for (float& grey : seen.storage()) {
      const double level =
          0.5 + double{grey} / std::sqrt(layers) + options_.noise * sensor.normal();
      grey = static_cast<float>(std::clamp(level, 0.0, 1.0));
    }
    return seen;
  }

 private:
  static constexpr Index fine = 4;    // drawn this much larger and averaged, for smooth edges
  static constexpr Index tile = 256;  // the period of the texture, in pixels

  struct Leaf {
    double y, x, radius, width, angle;
    float shade, texture;  // about mid grey
    Index grain;           // where its texture begins

    /// A row at dy from the centre meets the ellipse at dx = shear·dy ± chord·√(1 − (dy/reach)²).
    void for_each_row(Index side, const auto& fill) const {
      const auto pixel = [&](double at) {
        return std::clamp<Index>(static_cast<Index>(std::ceil(at)), 0, side);
      };
      if (pixel(x - radius) == pixel(x + radius) || pixel(y - radius) == pixel(y + radius)) return;
      const double reach = std::hypot(radius * std::sin(angle), width * std::cos(angle));
      const double shear =
          (radius * radius - width * width) * std::sin(2 * angle) / (2 * reach * reach);
      const double chord = radius * width / reach;
      for (Index row = pixel(y - reach), bottom = pixel(y + reach); row < bottom; ++row) {
        const double dy = static_cast<double>(row) - y;
        const double half = chord * std::sqrt(std::max(1 - dy * dy / (reach * reach), 0.0));
        fill(row, pixel(x + shear * dy - half), pixel(x + shear * dy + half));
      }
    }
  };

  /// As in nature, leaves vary less from blue to yellow than in lightness, and least from red to
  /// green.
  static float tint(const Leaf& leaf, int channel) {
    Random random(static_cast<std::uint64_t>(leaf.grain));
    const double blue = 0.04 * random.normal();
    const double red = 0.04 * random.normal();
    return static_cast<float>(channel == 3 ? 2 * blue : (channel == 1 ? red : -red) - blue);
  }

  [[nodiscard]] Index side() const { return fine * options_.size; }

  /// Leaves live on a torus whose margin hides the seam, so their density is the same at all times.
  [[nodiscard]] Leaf draw(Random& random, double time) const {
    const double margin = fine * options_.largest_radius;
    const double period = static_cast<double>(side()) + 2 * margin;
    const auto somewhere = [&](double speed) {
      const double turns = random.uniform() + fine * speed * time / period;
      return (turns - std::floor(turns)) * period - margin;
    };
    const double smallest = fine * options_.smallest_radius;
    const double radius = 1 / std::sqrt(std::lerp(1 / (smallest * smallest), 1 / (margin * margin),
                                                  random.uniform()));
    const Velocity v = speeds_.draw(random);
    return {
        somewhere(-v.up),
        somewhere(v.right),
        radius,
        radius / options_.elongation,
        std::numbers::pi * random.uniform(),
        static_cast<float>(0.8 * random.uniform() - 0.4),
        static_cast<float>(options_.texture * std::exp(options_.texture_spread * random.normal())),
        random.below(tile * tile)};
  }

  /// Paints part of a row. Returns how much of it was bare.
  Index cover(const Leaf& leaf, Index y, Index left, Index right, float* row,
              unsigned char* covered) const {
    const Index bare = std::count(covered + left, covered + right, 0);
    if (bare == 0 && !options_.transparent) return 0;
    const auto along = [&](Index at, double centre, Index start) {
      return (start + static_cast<Index>(std::floor((static_cast<double>(at) - centre) / fine))) &
             (tile - 1);
    };
    for (Index x = left; x < right; ++x) {
      if (std::exchange(covered[x], 1) != 0 && !options_.transparent) continue;
      row[x] += leaf.shade;
      if (grain_.size() == 0) continue;
      row[x] +=
          leaf.texture * grain_(along(x, leaf.x, leaf.grain), along(y, leaf.y, leaf.grain / tile));
    }
    return bare;
  }

  DeadLeavesOptions options_;
  Speeds speeds_;
  Matrix<float> grain_;
};

}  // namespace detail

/// Synthetic scenes of opaque elliptical leaves, in greys from 0.1 to 0.9. Radii have the density
/// 1/r³, which makes the scenes scale-invariant like natural ones (Lee, Mumford & Huang 2001).
inline std::vector<Picture> dead_leaves(const DeadLeavesOptions& options = {}) {
  const detail::LeafPainter painter(options, {});
  std::vector<Picture> scenes(static_cast<std::size_t>(options.count));
  detail::run_jobs(options.count, [&](Index job, int /*thread*/) {
    scenes[static_cast<std::size_t>(job)] = painter.paint(job, 0);
  });
  return scenes;
}

/// The same scenes with tinted leaves.
inline std::vector<ColourPicture> colour_leaves(const DeadLeavesOptions& options = {}) {
  const detail::LeafPainter painter(options, {});
  std::vector<ColourPicture> scenes(static_cast<std::size_t>(options.count));
  detail::run_jobs(options.count, [&](Index job, int /*thread*/) {
    scenes.data()[job] =
        detail::interleaved([&](int channel) { return painter.paint(job, 0, channel + 1); });
  });
  return scenes;
}

/// Synthetic video: dead leaves that slide in front of one another. Its noise is the same in all
/// greys, so learn from it with linear intensity.
inline std::vector<Clip> moving_leaves(const MovingLeavesOptions& options = {}) {
  const detail::LeafPainter painter(options.leaves, options.speeds);
  const Index frames = options.frames;
  const Index size = options.leaves.size;
  detail::require(frames >= 1, "a clip needs at least 1 frame, but frames is ", frames);
  detail::require_memory(static_cast<double>(options.leaves.count) * static_cast<double>(frames) *
                             std::pow(size, 2) * sizeof(float),
                         "drawing the clips");
  std::vector<Clip> clips(static_cast<std::size_t>(options.leaves.count),
                          detail::make_tensor<float>(frames, size, size));
  detail::run_jobs(options.leaves.count * frames, [&](Index job, int /*thread*/) {
    const Picture frame = painter.paint(job / frames, job % frames);
    std::copy_n(frame.data(), frame.size(),
                clips[static_cast<std::size_t>(job / frames)].data() + job % frames * size * size);
  });
  return clips;
}

}  // namespace striate
