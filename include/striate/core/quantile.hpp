#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/core/types.hpp"

namespace striate::detail {

/// The value at a place from 0 to size − 1, on the line between its two neighbours.
template <Real Scalar>
double interpolated(const std::vector<Scalar>& values, double place) {
  return std::lerp(double{values[static_cast<std::size_t>(place)]},
                   double{values[static_cast<std::size_t>(std::ceil(place))]},
                   place - std::floor(place));
}

/// Of at least one value. They are reordered.
template <Real Scalar>
double quantile(std::vector<Scalar>& values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto lower = values.begin() + static_cast<Index>(place);
  std::nth_element(values.begin(), lower, values.end());
  if (lower + 1 < values.end()) {
    std::iter_swap(lower + 1, std::min_element(lower + 1, values.end()));
  }
  return interpolated(values, place);
}

}  // namespace striate::detail
