#pragma once

#include <cmath>
#include <numbers>

#include "striate/core/source.hpp"

namespace striate::detail {

/// Tukey's window, with a mean square of 1. It is flat, but for raised cosines at its two ends that
/// together take the share `taper`: 0 is no window, and 1 is Hann's.
inline Vector<float> tukey_window(Index n, double taper) {
  require(taper >= 0 && taper <= 1, "the taper must be from 0 to 1, but is ", taper);
  Vector<float> w = Vector<float>::Ones(n);
  const double ramp = taper * static_cast<double>(n) / 2;
  for (Index i = 0; static_cast<double>(i) + 0.5 < ramp; ++i) {
    const double angle = std::numbers::pi * (static_cast<double>(i) + 0.5) / ramp;
    w(i) = w(n - 1 - i) = static_cast<float>(0.5 - 0.5 * std::cos(angle));
  }
  return w * (std::sqrt(static_cast<float>(n)) / norm(w));
}

/// An image or a clip, less its mean under a window, times that window. It is scaled so that the
/// squares of its transform average to its variance. A flat one gives exact zeros.
class Windowed {
 public:
  Windowed(const float* values, const Extents& size, double taper) : values_(values), size_(size) {
    require(size[0] * size[1] * size[2] > 0, "there are no pixels to measure");
    across_ = tukey_window(size[2], taper);
    rows_ = tukey_window(size[1], taper).lazyProduct(tukey_window(size[0], 1).transpose());
    const ConstTile<float> all(values, rows_.size(), size[2]);
    double total = 0;
    for (Index i = 0; i < all.rows(); ++i) {
      const float line = ((all.row(i).array() - *values) * across_.transpose().array()).sum();
      total += double{rows_(i)} * double{line};
    }
    if (!std::isfinite(total)) require_finite(all, 0, "pixels");
    mean_ = *values + static_cast<float>(total / double{sum(rows_)} / double{sum(across_)});
    scale(rows_, 1 / std::sqrt(all.size()));
  }

  /// A function (y, x) for frame t, which copies what it needs so that loops keep it in registers.
  [[nodiscard]] auto frame(Index t) const {
    return [values = values_ + t * size_[1] * size_[2], width = size_[2], mean = mean_,
            down = rows_.col(t).data(), across = across_.data()](Index y, Index x) {
      return (values[y * width + x] - mean) * down[y] * across[x];
    };
  }

 private:
  const float* values_;
  Extents size_;
  Vector<float> across_;
  Matrix<float> rows_;  // height × frames
  float mean_ = 0;
};

/// A pixel past about 1e19 has a square that float cannot hold.
inline void require_finite_power(bool finite) {
  require(finite, "the pixels are too large to square: rescale them");
}

}  // namespace striate::detail
