#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "striate/analysis/fourier.hpp"
#include "striate/core/memory.hpp"

namespace striate {

/// The amplitudes of a transform that is padded with zeros to `size` points along each axis:
/// size × size × size, or 1 × size × size without time. Entry i is the frequency (i −
/// ⌊size/2⌋)/size.
inline xt::xtensor<double, 3> amplitude_spectrum(const Field& field, Index size = 128) {
  detail::require(size >= 1 && size <= (field.has_time() ? 512 : 8192),
                  "a spectrum's size must be from 1 to 8192, or to 512 with time, but is ", size);
  const auto axis = detail::Axis::frequencies(size);
  const detail::Axes grid{field.has_time() ? axis : detail::Axis{}, axis, axis};
  auto amplitudes = detail::make_tensor<double>(grid[0].count, size, size);
  Vector<double>::Map(amplitudes.data(), std::ssize(amplitudes)) =
      field.largest() * detail::FourierSum(field).on(grid).cwiseAbs2().cwiseSqrt();
  return amplitudes;
}

/// The grating cos 2π(f·p) that a field prefers: where its amplitude spectrum is greatest. What
/// that does not determine is left empty.
struct Peak {
  /// f in cycles per frame or pixel. Of the two signs, that whose spatial part points the way in
  /// which the grating moves, so f[0] ≤ 0.
  Coordinates frequency = Coordinates::Zero();
  std::optional<double> spatial_frequency{};   ///< Cycles per pixel. Empty if it is zero.
  std::optional<double> temporal_frequency{};  ///< Cycles per frame, from 0 to ½.
  /// Degrees from 0 to 180, across the stripes: 0 for vertical ones, 90 for horizontal.
  std::optional<double> orientation{};
  std::optional<double> direction{};  ///< Of movement: 0 is rightwards, and 90 upwards.
  std::optional<double> velocity{};   ///< Pixels per frame: temporal over spatial frequency.
  /// (P − N)/(P + N), from the amplitudes at the peak and for the opposite movement.
  std::optional<double> direction_selectivity{};

  /// Whether it answers its own movement at least three times as strongly as the opposite one.
  [[nodiscard]] bool directional() const { return direction && direction_selectivity >= 0.5; }
};

namespace detail {

/// Samples the spectrum three times more finely than the field's size resolves, and climbs from
/// every sample that could belong to the highest summit.
inline Coordinates highest_frequency(const Field& field, const FourierSum& sum) {
  Axes grid;
  Coordinates step;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Index size = field.size()[axis];
    if (size > 1) grid[axis] = Axis::frequencies(2 * ((3 * size + 1) / 2));
    step[static_cast<Index>(axis)] = grid[axis].step;
  }
  Axis& halved = grid[field.has_time() ? 0 : 1];  // |F(−f)| = |F(f)|
  halved.count = halved.count / 2 + 1;
  const Vector<double> power = sum.on(grid).cwiseAbs2();

  // Half a step from a summit along three axes, the power is at least cos²(π/6)³ of it.
  const double least = 0.42 * power.maxCoeff();
  std::vector<std::pair<double, Index>> summits;
  for (Index i = 0; i < power.size(); ++i) {
    bool summit = power(i) >= least;
    Index stride = 1;
    for (std::size_t axis = 3; summit && axis-- > 0; stride *= grid[axis].count) {
      const Index at = i / stride % grid[axis].count;
      summit = (at == 0 || power(i - stride) <= power(i)) &&
               (at + 1 == grid[axis].count || power(i + stride) <= power(i));
    }
    if (summit) summits.emplace_back(-power(i), i);
  }
  std::sort(summits.begin(), summits.end());
  summits.resize(std::min<std::size_t>(summits.size(), 12));

  Coordinates best = Coordinates::Zero();
  for (double highest = -1; const auto& summit : summits) {
    const Coordinates top = sum.climb(point_of(grid, summit.second), step, 3);
    if (const double amplitude = sum.amplitude(top); amplitude > highest) {
      highest = amplitude;
      best = top;
    }
  }
  best = sum.climb(best, step / 9, 7);
  best -= best.round();
  return best[0] > 0 ? Coordinates(-best) : best;
}

}  // namespace detail

/// A frequency counts as 0 or ½ if it is within 1/256 of that, which is where a transform of 128
/// points would put it. Along an axis of n > 12 values, within 3/(64n).
inline Peak find_peak(const Field& field) {
  if (field.largest() == 0) return {};
  const detail::FourierSum sum(field);
  Peak peak{detail::highest_frequency(field, sum)};
  Coordinates& f = peak.frequency;
  const Coordinates extents(static_cast<double>(field.size()[0]), field.side(), field.side());
  const Coordinates near = 3 / (64 * extents.max(12));
  const double top = sum.amplitude(f);
  const auto at_limit = (f.abs() > 0.5 - near).eval();
  // A single pixel, row or frame has a ridge and no summit.
  const auto level_along = [&](const Coordinates& way) {
    return std::min(sum.amplitude(f + 0.11 * way), sum.amplitude(f + 0.23 * way)) > 0.999 * top;
  };

  if (field.has_time() && !level_along({1, 0, 0})) {
    peak.temporal_frequency = -f[0] < near[0] ? 0 : (at_limit[0] ? 0.5 : -f[0]);
  }
  const double spatial = detail::spatial_length(f);
  if (spatial < near[1]) return peak;
  for (const Coordinates& way : {Coordinates(0, 1, 0), {0, 0, 1}, {0, 1, 1}, {0, 1, -1}}) {
    // A field that is one row by its shape is read as a profile across stripes.
    const bool exists =
        (way[1] == 0 || field.size()[1] > 1) && (way[2] == 0 || field.size()[2] > 1);
    if (exists && level_along(way)) return peak;
  }
  peak.spatial_frequency = spatial;
  // At ½ cycle per pixel a frequency's sign is lost, and with it which way the stripes lean.
  const bool aliased =
      (at_limit[1] && std::abs(f[2]) > near[2]) || (at_limit[2] && std::abs(f[1]) > near[1]);
  const auto turned = [&](double angle) {  // a round field's summit is a ring
    return sum.amplitude(spatial * detail::towards(detail::direction_of(f) + angle) +
                         Coordinates(f[0], 0, 0));
  };
  if (!aliased && std::min({turned(45), turned(90), turned(135)}) < 0.95 * top) {
    peak.orientation = detail::wrapped(detail::direction_of(f), 180);
  }
  if (!peak.temporal_frequency) return peak;
  peak.velocity = *peak.temporal_frequency / spatial;
  const double opposite = sum.amplitude({-f[0], f[1], f[2]});
  peak.direction_selectivity = std::max((top - opposite) / (top + opposite), 0.0);
  // A standing wave answers both movements alike.
  if (*peak.velocity > 0 && peak.orientation && !at_limit.any() &&
      peak.direction_selectivity >= 0.05) {
    peak.direction = detail::direction_of(f);
  }
  return peak;
}

}  // namespace striate
