#pragma once

// An image that is ready for normalised cross-correlation.

#include <algorithm>
#include <cstring>

#include "striate/core/pack.hpp"
#include "striate/statistics/summary.hpp"

namespace striate {

/// The pixels at unit variance, and their running sums, which give the variance of any window.
class Searchable {
 public:
  /// Places are scored in blocks of this many rows, and one vector register of columns.
  static constexpr Index block_rows = 7;
  static constexpr Index block_cols = detail::Pack<float>::width;

  template <Tensor T>
  Searchable(const T& image) {  // NOLINT(google-explicit-constructor)
    prepare(standardised(Picture(detail::as_picture(image))));
  }

  [[nodiscard]] Index height() const { return pixels_.rows() - block_rows; }
  [[nodiscard]] Index width() const { return pixels_.cols() - block_cols; }

  /// With zeros below and to the right, so that a block may hang over the edge.
  [[nodiscard]] const RowMatrix<float>& padded() const { return pixels_; }

  /// 1/Σ(pixel − mean)² for `count` windows of high × wide, from the corner (y, x) rightwards. It
  /// is 0 for a window that is flat to within rounding.
  void inverse_energies(Index y, Index x, Index high, Index wide, Index count, float* out) const {
    const double* top = &sums_(y, x);
    const double* bottom = &sums_(y + high, x);
    const double* top2 = &squares_(y, x);
    const double* bottom2 = &squares_(y + high, x);
    const double share = 1 / static_cast<double>(high * wide);
    const float flat = flat_;
    STRIATE_SIMD
    for (Index j = 0; j < count; ++j) {
      const double sum = (bottom[j + wide] - bottom[j]) - (top[j + wide] - top[j]);
      const double square = (bottom2[j + wide] - bottom2[j]) - (top2[j + wide] - top2[j]);
      const auto energy = static_cast<float>(square - sum * sum * share);
      out[j] = (energy > flat ? 1.0F : 0.0F) / (std::abs(energy) + 1e-30F);
    }
  }

 private:
  void prepare(const Picture& image) {
    const auto all = detail::pixels(image);
    pixels_.setZero(all.rows() + block_rows, all.cols() + block_cols);
    pixels_.topLeftCorner(all.rows(), all.cols()) = all;
    sums_.setZero(all.rows() + 1, pixels_.cols() + 1);
    squares_ = sums_;
    for (Index y = 0; y < all.rows(); ++y) {
      double sum = 0;
      double square = 0;
      for (Index x = 0; x < pixels_.cols(); ++x) {
        const double value = pixels_(y, x);
        sums_(y + 1, x + 1) = sums_(y, x + 1) + (sum += value);
        squares_(y + 1, x + 1) = squares_(y, x + 1) + (square += value * value);
      }
    }
    // Below the first, a product in float is noise; below the second, a running sum is.
    flat_ = std::max(1e-6F, 1e-13F * static_cast<float>(all.size()));
  }

  RowMatrix<float> pixels_;
  RowMatrix<double> sums_, squares_;
  float flat_ = 0;
};

}  // namespace striate
