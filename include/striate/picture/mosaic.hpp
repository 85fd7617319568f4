#pragma once

#include <algorithm>
#include <cmath>

#include "striate/core/tensor.hpp"
#include "striate/model/linear.hpp"

namespace striate {
namespace detail {

template <Real Scalar>
xt::xtensor<Scalar, 3> as_pictures(const Matrix<Scalar>& columns, const Shape& shape) {
  auto pictures = make_tensor<Scalar>(columns.cols(), shape[0], shape[1]);
  std::copy_n(columns.data(), columns.size(), pictures.data());
  return pictures;
}

}  // namespace detail

/// The filters, k × height × width.
template <Real Scalar>
xt::xtensor<Scalar, 3> filter_pictures(const Linear<Scalar, Image>& model) {
  return detail::as_pictures<Scalar>(model.filters().transpose(), model.shape());
}

/// The basis functions, k × height × width.
template <Real Scalar>
xt::xtensor<Scalar, 3> basis_pictures(const Linear<Scalar, Image>& model) {
  return detail::as_pictures(model.basis(), model.shape());
}

struct MosaicOptions {
  std::optional<Index> columns{};  ///< By default, about as many as rows.
  Index zoom = 3;                  ///< Each value becomes a square of this many pixels a side.
};

/// k × height × width values as a grid in reading order, with black lines between. Zero is mid
/// grey, and each picture is scaled so that its largest magnitude is black or white.
template <Tensor T>
Picture mosaic(const T& pictures, const MosaicOptions& options = {}) {
  detail::require(pictures.dimension() == 3 && pictures.size() > 0,
                  "a mosaic needs k × height × width values");
  const auto all = detail::row_major_values(pictures);
  const Index count = detail::extent(pictures, 0);
  const Index area = std::ssize(all) / count;
  const Index columns = options.columns.value_or(std::lround(std::ceil(std::sqrt(count))));
  const Index zoom = options.zoom;
  detail::require(columns >= 1 && columns <= 4096 && zoom >= 1 && zoom <= 64,
                  "a mosaic needs 1 to 4096 columns and a zoom from 1 to 64");
  const Index height = zoom * detail::extent(pictures, 1);
  const Index width = zoom * detail::extent(pictures, 2);
  const Index line = (zoom + 1) / 2;

  Picture result = detail::make_tensor<float>(
      (count + columns - 1) / columns * (height + line) + line, columns * (width + line) + line);
  auto canvas = detail::pixels(result);
  std::fill_n(result.data(), result.size(), 0.0F);
  for (Index i = 0; i < count; ++i) {
    const auto* values = all.data() + i * area;
    double peak = std::numeric_limits<double>::min();
    for (Index j = 0; j < area; ++j) {
      detail::require(std::isfinite(values[j]), "picture ", i, " of the mosaic is not finite");
      peak = std::max(peak, std::abs(static_cast<double>(values[j])));
    }
    const Index top = i / columns * (height + line) + line;
    const Index left = i % columns * (width + line) + line;
    for (Index y = 0; y < height; ++y) {
      for (Index x = 0; x < width; ++x) {
        const auto value = static_cast<double>(values[y / zoom * (width / zoom) + x / zoom]);
        canvas(top + y, left + x) = static_cast<float>((1 + value / peak) / 2);
      }
    }
  }
  return result;
}

/// The model's basis functions.
template <Real Scalar>
Picture mosaic(const Linear<Scalar, Image>& model, const MosaicOptions& options = {}) {
  return mosaic(basis_pictures(model), options);
}

}  // namespace striate
