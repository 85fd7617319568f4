#pragma once

// Cropping and block averaging, a row at a time, so that a decoder need not make a whole picture.

#include <functional>

#include "striate/core/tensor.hpp"
#include "striate/core/vectors.hpp"

namespace striate {

/// `border` pixels are cut from each side, and the rest averaged in blocks of factor × factor.
/// Pixels that do not fill a block are dropped at the bottom and the right.
struct Reduction {
  Index factor = 1;
  Index border = 0;

  /// The pixels that are left of a row or a column.
  [[nodiscard]] Index left_of(Index extent) const {
    detail::require(factor >= 1, "the downsampling factor must be at least 1, but is ", factor);
    detail::require(border >= 0, "the border must be at least 0, but is ", border);
    return border > extent / 2 ? 0 : (extent - 2 * border) / factor;
  }
};

namespace detail {

/// Adds `count` pixels of row y, from column x on, to `sums`.
using RowAdder = std::function<void(Index y, Index x, Index count, float* sums)>;

/// The means of rows × cols blocks, of which the first begins at (top, left).
inline Picture block_means(Index top, Index left, Index rows, Index cols, Index factor,
                           const RowAdder& add_row) {
  Picture result = make_tensor<float>(rows, cols);
  if (result.size() == 0) return result;
  RowVector<float> sums(cols * factor);
  const auto area = static_cast<float>(factor * factor);
  for (Index y = 0; y < rows; ++y) {
    sums.setZero();
    for (Index i = 0; i < factor; ++i) {
      add_row(top + y * factor + i, left, sums.size(), sums.data());
    }
    float* to = result.data() + y * cols;
    for (Index x = 0; x < cols; ++x) {
      float sum = 0;
      for (Index i = 0; i < factor; ++i) sum += sums(x * factor + i);
      to[x] = sum / area;
    }
  }
  return result;
}

}  // namespace detail

/// The means of factor × factor blocks, after `border` pixels are cut from each side.
inline Picture block_average(const Picture& image, Index factor, Index border = 0) {
  const Reduction how{factor, border};
  const auto from = detail::pixels(image);
  return detail::block_means(border, border, how.left_of(from.rows()), how.left_of(from.cols()),
                             factor, [&](Index y, Index x, Index count, float* sums) {
                               detail::add_scaled(1.0F, from.data() + y * from.cols() + x, sums,
                                                  count);
                             });
}

}  // namespace striate
