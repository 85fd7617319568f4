#pragma once

// xtensor 0.26 moved every header.
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xtensor.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "striate/core/error.hpp"
#include "striate/core/types.hpp"

namespace striate {

/// Any xtensor container, view or expression.
template <class T>
concept Tensor = xt::is_xexpression<T>::value;

/// Any dense Eigen matrix, array, map or expression.
template <class T>
concept Dense = requires(const T& x) { []<class D>(const Eigen::DenseBase<D>&) {}(x); };

/// A grey image, height × width, top row first. Files are read as 0 (black) to 1 (white).
using Picture = xt::xtensor<float, 2>;

/// The same in colour: height × width × 3, for red, green and blue.
using ColourPicture = xt::xtensor<float, 3>;

namespace detail {

/// An uninitialised row-major tensor.
template <class Scalar, std::same_as<Index>... Extents>
auto make_tensor(Extents... extents) {
  using Result = xt::xtensor<Scalar, sizeof...(Extents)>;
  return Result(typename Result::shape_type{static_cast<std::size_t>(extents)...});
}

inline Index extent(const Tensor auto& tensor, std::size_t axis) {
  return static_cast<Index>(tensor.shape()[axis]);
}

/// A tensor's values in reading order, whatever its layout.
template <Tensor T>
auto row_major_values(const T& x) {
  constexpr auto order = xt::layout_type::row_major;
  xt::uvector<std::remove_cv_t<typename T::value_type>> values(x.size());
  if (x.size() > 0) std::copy_n(x.template cbegin<order>(), x.size(), values.data());
  return values;
}

/// The frames, height and width of a clip, or of an image as one frame.
Extents extents(const Tensor auto& x) {
  const std::size_t axes = x.dimension();
  return {axes == 3 ? extent(x, 0) : 1, extent(x, axes - 2), extent(x, axes - 1)};
}

/// An array's values in reading order as floats, with `data()` and `size()`. They are copied only
/// if they do not lie so.
template <std::size_t axes>
const auto& as_floats(const xt::xtensor<float, axes>& x) {
  return x.storage();
}
auto as_floats(const Tensor auto& x) { return row_major_values(xt::cast<float>(x)); }
template <Real Scalar>
std::vector<float> as_floats(const std::vector<Scalar>& x) {
  return {x.begin(), x.end()};
}
RowMatrix<float> as_floats(const Dense auto& x) { return x.template cast<float>(); }

/// A table with a row for each sample.
inline const Matrix<float>& as_table(const Matrix<float>& x) { return x; }
Matrix<float> as_table(const Dense auto& x) { return x.template cast<float>(); }
Matrix<float> as_table(const Tensor auto& x) {
  require(x.dimension() == 2, "a table has 2 axes, but this one has ", x.dimension());
  return RowMatrix<float>::Map(as_floats(x).data(), extent(x, 0), extent(x, 1));
}

/// A picture's pixels as an Eigen matrix, without a copy.
inline Eigen::Map<RowMatrix<float>> pixels(Picture& image) {
  return {image.data(), extent(image, 0), extent(image, 1)};
}
inline Eigen::Map<const RowMatrix<float>> pixels(const Picture& image) {
  return {image.data(), extent(image, 0), extent(image, 1)};
}

/// The three grey pictures `channel(0)` to `channel(2)` as one in colour.
ColourPicture interleaved(const auto& channel) {
  ColourPicture all;
  for (int c = 0; c < 3; ++c) {
    const Picture plane = channel(c);
    if (c == 0) all = make_tensor<float>(extent(plane, 0), extent(plane, 1), Index{3});
    for (Index i = 0; i < std::ssize(plane); ++i) all.data()[3 * i + c] = plane.data()[i];
  }
  return all;
}

/// The image itself if it is a `Picture`, and a converted copy if it is another tensor.
template <Tensor T>
decltype(auto) as_picture(const T& image) {
  if constexpr (std::same_as<T, Picture>) {
    return (image);
  } else {
    require(image.dimension() == 2, "a grey image has 2 axes, but this one has ",
            image.dimension());
    return Picture(xt::cast<float>(image));
  }
}

}  // namespace detail
}  // namespace striate
