#pragma once

#include <optional>
#include <vector>

#include "striate/analysis/gabor_fit.hpp"
#include "striate/analysis/space_time.hpp"

namespace striate {

struct MeasureOptions {
  double height = 0.5;  ///< The share of the peak's amplitude at which bandwidths are taken.
  bool gabor = true;    ///< Whether to fit one.
};

/// Everything that is measured of one field. What the field does not determine is empty.
struct Measures {
  Peak peak{};
  Bandwidths bandwidths{};
  Extent extent{};
  /// Of the responses to gratings at the peak's frequencies, in 72 directions.
  std::optional<double> circular_variance{};
  /// Of the envelope, along the movement of the stripes, whose own is `peak.velocity`.
  std::optional<double> group_velocity{};
  GaborFit fit{};
};

inline Measures measure(const Field& field, const MeasureOptions& options = {}) {
  const Peak peak = find_peak(field);
  const Extent extent = detail::extent_at(field, peak);
  Measures found{peak, bandwidths(field, peak, options.height), detail::determined(extent, peak)};
  // Beyond ½ cycle per pixel, gratings in some directions would alias.
  if (peak.spatial_frequency && *peak.spatial_frequency <= 0.5) {
    const std::vector<double> directions = evenly_spaced(0, 360, 72);
    found.circular_variance = circular_variance(
        directions, tuning_curve(field, Grating::at(peak), &Grating::direction, directions));
  }
  if (peak.direction) found.group_velocity = space_time(field, *peak.direction, 2).group_velocity();
  if (options.gabor) found.fit = detail::fit_gabor(field, peak, extent);
  return found;
}

/// Measures k × height × width, or k × frames × height × width values, on all threads.
template <Tensor T>
std::vector<Measures> measure_bank(const T& bank, const MeasureOptions& options = {}) {
  detail::require(bank.dimension() == 3 || bank.dimension() == 4,
                  "a bank is k × height × width or k × frames × height × width, but this one has ",
                  bank.dimension(), " axes");
  detail::require_height(options.height);
  const Shape shape(std::next(bank.shape().begin()), bank.shape().end());
  const auto values = detail::row_major_values(bank);
  std::vector<Measures> found(bank.shape()[0]);
  detail::run_jobs(std::ssize(found), [&](Index unit, int /*thread*/) {
    try {
      found[static_cast<std::size_t>(unit)] =
          measure({shape, values.data() + unit * volume(shape)}, options);
    } catch (const Error& error) {
      detail::fail("unit ", unit, ": ", error.what());
    }
  });
  return found;
}

}  // namespace striate
