#pragma once

// Cutting and resizing pictures.

#include <algorithm>
#include <cmath>

#include "striate/core/tensor.hpp"
#include "striate/core/vectors.hpp"

namespace striate {

inline Picture cropped(const Picture& image, Index top, Index left, Index height, Index width) {
  const auto all = detail::pixels(image);
  detail::require(std::min({top, left, height, width}) >= 0 && height <= all.rows() - top &&
                      width <= all.cols() - left,
                  "a part of ", height, " × ", width, " at (", top, ", ", left,
                  ") does not lie within an image of ", all.rows(), " × ", all.cols());
  Picture part = detail::make_tensor<float>(height, width);
  detail::pixels(part) = all.block(top, left, height, width);
  return part;
}

/// Each new pixel is the mean of the area that it covers.
inline Picture resized(const Picture& image, Index height, Index width) {
  detail::require(
      image.size() > 0 && std::min(height, width) >= 1 && std::max(height, width) <= 1 << 15,
      "resizing needs an image with pixels, and new sides from 1 to 32768");
  // Resizes down the columns, and transposes.
  const auto turned = [](const RowMatrix<float>& from, Index rows) -> RowMatrix<float> {
    RowMatrix<float> to = RowMatrix<float>::Zero(rows, from.cols());
    const Index n = from.rows();
    for (Index y = 0; y < rows; ++y) {
      for (Index i = y * n / rows; i * rows < (y + 1) * n; ++i) {
        const Index overlap = std::min((i + 1) * rows, (y + 1) * n) - std::max(i * rows, y * n);
        detail::add_scaled(static_cast<double>(overlap) / static_cast<double>(n), from.row(i),
                           to.row(y));
      }
    }
    return to.transpose();
  };
  // About one pixel, so that flat stays flat.
  Picture result = detail::make_tensor<float>(height, width);
  detail::pixels(result) =
      turned(turned(detail::pixels(image).array() - image(0, 0), height), width).array() +
      image(0, 0);
  return result;
}

}  // namespace striate
