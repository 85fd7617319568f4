#pragma once

#include <algorithm>
#include <cmath>

#include "striate/core/tensor.hpp"
#include "striate/data/clips.hpp"
#include "striate/model/linear.hpp"

namespace striate {

/// A domain whose samples can be looked at.
template <class D>
concept Visual = std::same_as<D, Image> || std::same_as<D, ColourImage> || std::same_as<D, Video>;

namespace detail {

template <Visual Domain, Real Scalar>
auto as_pictures(const Matrix<Scalar>& columns, const Shape& shape) {
  auto pictures = [&] {
    if constexpr (!std::same_as<Domain, Image>) {
      return make_tensor<Scalar>(columns.cols(), shape[0], shape[1], shape[2]);
    } else {
      return make_tensor<Scalar>(columns.cols(), shape[0], shape[1]);
    }
  }();
  std::copy_n(columns.data(), columns.size(), pictures.data());
  return pictures;
}

}  // namespace detail

/// The filters: k × the shape of a sample.
template <Real Scalar, Visual Domain>
auto filter_pictures(const Linear<Scalar, Domain>& model) {
  return detail::as_pictures<Domain, Scalar>(model.filters().transpose(), model.shape());
}

/// A model of any kind whose basis functions can be looked at.
template <class M>
concept VisualModel = Visual<typename M::Domain> && requires(const M& model) { model.basis(); };

/// The basis functions, in the same shape. Those of a bilinear model of images are k × styles ×
/// height × width.
template <VisualModel Model>
auto basis_pictures(const Model& model) {
  if constexpr (requires { model.styles(); }) {
    static_assert(std::same_as<typename Model::Domain, Image>, "draw one style: in_style(y)");
    return detail::as_pictures<Video>(model.basis(),
                                      {model.styles().cols(), model.shape()[0], model.shape()[1]});
  } else {
    return detail::as_pictures<typename Model::Domain>(model.basis(), model.shape());
  }
}

struct MosaicOptions {
  /// Units in a row. By default, as many as make the mosaic about square.
  std::optional<Index> columns{};
  Index zoom = 3;  ///< Each value becomes a square of this many pixels a side.
};

namespace detail {

/// Cells in reading order, with black lines between.
struct Grid {
  Index height, width, zoom, columns, rows;

  /// For `units` that each take `cells` of height × width values.
  Grid(Index units, Index cells, Index values_down, Index values_across,
       const MosaicOptions& options)
      : height(values_down),
        width(values_across),
        zoom(options.zoom),
        columns(
            options.columns.value_or(std::lround(std::ceil(std::sqrt(units) / std::sqrt(cells))))) {
    require(columns >= 1 && columns <= 4096 && zoom >= 1 && zoom <= 64,
            "a mosaic needs 1 to 4096 columns and a zoom from 1 to 64");
    rows = (units + columns - 1) / columns;
    columns *= cells;
  }

  [[nodiscard]] Index line() const { return (zoom + 1) / 2; }
  [[nodiscard]] Index top(Index row) const { return row * (zoom * height + line()) + line(); }
  [[nodiscard]] Index left(Index column) const { return column * (zoom * width + line()) + line(); }

  /// Zero is mid grey, and ±`peak` white and black. Both arrays have pixels `step` apart.
  void draw(Index cell, const auto* values, double peak, float* canvas, Index step = 1) const {
    canvas += step * (top(cell / columns) * left(columns) + left(cell % columns));
    for (Index y = 0; y < zoom * height; ++y) {
      for (Index x = 0; x < zoom * width; ++x) {
        const auto value = static_cast<double>(values[step * (y / zoom * width + x / zoom)]);
        canvas[step * (y * left(columns) + x)] = static_cast<float>((1 + value / peak) / 2);
      }
    }
  }
};

/// Blackens a canvas, and calls `draw(unit, its values, their largest magnitude)` for each unit.
void paint(const Tensor auto& pictures, auto& canvas, const auto& draw) {
  std::fill_n(canvas.data(), canvas.size(), 0.0F);
  const auto all = row_major_values(pictures);
  const Index count = std::ssize(all) / extent(pictures, 0);
  for (Index unit = 0; unit < extent(pictures, 0); ++unit) {
    const auto* values = all.data() + unit * count;
    double peak = std::numeric_limits<double>::min();
    for (Index i = 0; i < count; ++i) {
      require(std::isfinite(values[i]), "picture ", unit, " of the mosaic is not finite");
      peak = std::max(peak, std::abs(static_cast<double>(values[i])));
    }
    draw(unit, values, peak);
  }
}

}  // namespace detail

/// k × height × width values as a grid, or k × frames × height × width with each unit's frames
/// from left to right. Zero is mid grey, and each unit's largest magnitude is black or white.
template <Tensor T>
Picture mosaic(const T& pictures, const MosaicOptions& options = {}) {
  const std::size_t axes = pictures.dimension();
  detail::require((axes == 3 || axes == 4) && pictures.size() > 0,
                  "a mosaic needs k × height × width, or k × frames × height × width values");
  const Index units = detail::extent(pictures, 0);
  const Index frames = axes == 4 ? detail::extent(pictures, 1) : 1;
  const detail::Grid grid(units, frames, detail::extent(pictures, axes - 2),
                          detail::extent(pictures, axes - 1), options);
  const Index area = grid.height * grid.width;
  Picture result = detail::make_tensor<float>(grid.top(grid.rows), grid.left(grid.columns));
  detail::paint(pictures, result, [&](Index i, const auto* values, double peak) {
    for (Index t = 0; t < frames; ++t) {
      grid.draw(i * frames + t, values + t * area, peak, result.data());
    }
  });
  return result;
}

/// k × frames × height × width values as a clip of grids, shaded in the same way.
template <Tensor T>
Clip moving_mosaic(const T& blocks, const MosaicOptions& options = {}) {
  detail::require(blocks.dimension() == 4 && blocks.size() > 0,
                  "a moving mosaic needs k × frames × height × width values");
  const Index units = detail::extent(blocks, 0);
  const Index frames = detail::extent(blocks, 1);
  const detail::Grid grid(units, 1, detail::extent(blocks, 2), detail::extent(blocks, 3), options);
  const Index area = grid.height * grid.width;
  Clip result = detail::make_tensor<float>(frames, grid.top(grid.rows), grid.left(grid.columns));
  detail::paint(blocks, result, [&](Index i, const auto* values, double peak) {
    for (Index t = 0; t < frames; ++t) grid.draw(i, values + t * area, peak, &result(t, 0, 0));
  });
  return result;
}

/// k × height × width × 3 values as a grid in colour, shaded in the same way.
template <Tensor T>
ColourPicture colour_mosaic(const T& pictures, const MosaicOptions& options = {}) {
  detail::require(
      pictures.dimension() == 4 && pictures.size() > 0 && detail::extent(pictures, 3) == 3,
      "a colour mosaic needs k × height × width × 3 values");
  const Index units = detail::extent(pictures, 0);
  const detail::Grid grid(units, 1, detail::extent(pictures, 1), detail::extent(pictures, 2),
                          options);
  auto result = detail::make_tensor<float>(grid.top(grid.rows), grid.left(grid.columns), Index{3});
  detail::paint(pictures, result, [&](Index i, const auto* values, double peak) {
    for (Index c = 0; c < 3; ++c) grid.draw(i, values + c, peak, result.data() + c, 3);
  });
  return result;
}

/// The model's basis functions.
template <VisualModel Model>
auto mosaic(const Model& model, const MosaicOptions& options = {}) {
  if constexpr (std::same_as<typename Model::Domain, ColourImage>) {
    return colour_mosaic(basis_pictures(model), options);
  } else {
    return mosaic(basis_pictures(model), options);
  }
}

}  // namespace striate
