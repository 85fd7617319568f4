#pragma once

// Models of the filters before the cortex. The spatial ones are gains, for `kernel_of`.

#include <cmath>
#include <numbers>
#include <vector>

#include "striate/data/clips.hpp"
#include "striate/preprocess/filter_bank.hpp"
#include "striate/preprocess/temporal_filter.hpp"

namespace striate {

/// Whitening that spares the noise, after Atick & Redlich (1992). For a signal of power S = 1/f^α
/// in white noise N, the gain is 1/√S times the Wiener filter S/(S + N).
struct AtickRedlich {
  double exponent = 2;  ///< α.
  /// The frequency at which S = N, and the gain peaks. It falls in dim light. Infinity only
  /// whitens.
  double knee = 0.5;

  double operator()(double right, double up) const {
    detail::require(exponent >= 0 && exponent <= 8 && knee > 0,
                    "the exponent must be from 0 to 8, and the knee positive");
    const double f = std::hypot(right, up);
    return std::pow(f, exponent / 2) / (1 + std::pow(f / knee, exponent));
  }
};

/// A difference of Gaussians (Rodieck 1965), by their deviations in pixels.
struct CentreSurround {
  double centre = 0.7, surround = 2.1;
  double balance = 1;  ///< The surround's weight. At 1, a flat image gives nothing.

  double operator()(double right, double up) const {
    const double spread = 2 * std::pow(std::numbers::pi * std::hypot(right, up), 2);
    return std::exp(-spread * centre * centre) - balance * std::exp(-spread * surround * surround);
  }
};

/// A clip through `weights` on each frame and those before it, such as `temporal_whitening()`. It
/// is taken to have stood still before it began.
Clip filtered_in_time(const Tensor auto& clip, const std::vector<double>& weights) {
  detail::require(clip.dimension() == 3, "a grey clip has 3 axes, but this one has ",
                  clip.dimension());
  detail::require(!weights.empty(), "a temporal filter needs at least one weight");
  const auto& values = detail::as_floats(clip);
  const Extents size = detail::extents(clip);
  const Index area = size[1] * size[2];
  Clip result = detail::make_tensor<float>(size[0], size[1], size[2]);
  detail::run_jobs(size[0], [&](Index t, int /*thread*/) {
    detail::weigh_past(weights, t, {values.data(), size[0], area}, result.data() + t * area);
  });
  detail::require(detail::all_finite(result.data(), std::ssize(result)),
                  "the clip and the weights must be finite");
  return result;
}

}  // namespace striate
