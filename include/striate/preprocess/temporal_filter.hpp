#pragma once

#include <algorithm>
#include <vector>

#include "striate/core/source.hpp"

namespace striate {

/// A leaky difference of frames, which evens out their spectrum in time, and then the sum of two,
/// which cuts off flicker: (1 − 0.9z⁻¹)(1 + z⁻¹).
inline std::vector<double> temporal_whitening() { return {1, 0.1, -0.9}; }

namespace detail {

/// Σⱼ weights[j] · frame(t − j), with frame 0 for those before it. The frames are the rows of a
/// ring.
inline void weigh_past(const std::vector<double>& weights, Index t, ConstTile<float> ring,
                       float* out) {
  std::fill_n(out, ring.cols(), 0.0F);
  for (const double weight : weights) {
    const float* frame = ring.data() + std::max<Index>(t--, 0) % ring.rows() * ring.cols();
    add_scaled(static_cast<float>(weight), frame, out, ring.cols());
  }
}

}  // namespace detail
}  // namespace striate
