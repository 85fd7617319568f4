#pragma once

// What depends on the order of values: quartiles, equalisation, and matching a histogram.

#include <algorithm>
#include <utility>
#include <vector>

#include "striate/core/quantile.hpp"
#include "striate/statistics/histogram.hpp"

namespace striate {
namespace detail {

/// A copy of an array's values, which must be finite.
std::vector<float> finite_values(const auto& x) {
  const auto& values = as_floats(x);
  require(values.size() > 0, "there are no values to measure");
  require(all_finite(values.data(), std::ssize(values)), "the values must be finite");
  return {values.data(), values.data() + values.size()};
}

/// Replaces each value by the share of the values below it, plus half that of its equals.
inline std::vector<float> ranks(std::vector<float> values) {
  std::vector<std::pair<float, Index>> order;
  order.reserve(values.size());
  for (const float value : values) order.emplace_back(value, std::ssize(order));
  std::ranges::sort(order, {}, &std::pair<float, Index>::first);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && order[end].first == order[first].first) ++end;
    const double share = static_cast<double>(first + end) / static_cast<double>(2 * order.size());
    for (std::size_t i = first; i < end; ++i) {
      values.data()[order[i].second] = static_cast<float>(share);
    }
  }
  return values;
}

}  // namespace detail

/// The distance from the lower quartile to the upper. Lindgren (2008, §4.3) compares it with that
/// of a uniform distribution, which is half of the range.
double quartile_spread(const auto& x) {
  std::vector<float> values = detail::finite_values(x);
  return detail::quantile(values, 0.75) - detail::quantile(values, 0.25);
}

/// Each pixel's rank as a share, so that the histogram is flat from 0 to 1. Equal pixels stay
/// equal.
inline Picture equalised(Picture image) {
  std::ranges::copy(detail::ranks(detail::finite_values(image)), image.data());
  return image;
}

/// The image through the `cumulative` curve of a histogram, such as that of a whole collection.
inline Picture equalised(Picture image, const Histogram& of) {
  detail::require_finite(detail::pixels(std::as_const(image)), 0, "pixels");
  const std::vector<double> curve = of.cumulative().y;
  const auto last = static_cast<double>(of.bins().count);
  for (float& x : image.storage()) {
    const double place = std::clamp((double{x} - of.bins().low) / of.bins().width(), 0.0, last);
    x = static_cast<float>(detail::interpolated(curve, place));
  }
  return image;
}

/// The image with its pixels in the same order of brightness, but with the values of `reference`.
Picture match_histogram(Picture image, const Tensor auto& reference) {
  std::vector<float> sorted = detail::finite_values(reference);
  std::ranges::sort(sorted);
  image = equalised(std::move(image));
  for (float& x : image.storage()) {
    const auto rank = static_cast<std::size_t>(double{x} * static_cast<double>(sorted.size()));
    x = sorted[std::min(rank, sorted.size() - 1)];
  }
  return image;
}

}  // namespace striate
