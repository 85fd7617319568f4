#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "striate/core/tensor.hpp"
#include "striate/core/vectors.hpp"

namespace striate {

/// A filter, a basis function or a receptive field: height × width, or frames × height × width.
/// Any xtensor array converts to one.
class Field {
 public:
  static constexpr Index most_values = 1 << 21;

  template <Tensor T>
  Field(const T& values)  // NOLINT(google-explicit-constructor)
      : Field(Shape(values.shape().begin(), values.shape().end()),
              detail::row_major_values(values).data()) {}

  /// From values in reading order.
  Field(const Shape& shape, const auto* values) {
    detail::require(shape.size() == 2 || shape.size() == 3,
                    "a field has 2 axes, or 3 with time first, but this one has ", shape.size());
    detail::require(volume(shape) >= 1 && volume(shape) <= most_values &&
                        *std::max_element(shape.begin(), shape.end()) <= 1024,
                    "a field must have from 1 to ", most_values,
                    " values, and at most 1024 along an axis");
    std::copy_backward(shape.begin(), shape.end(), size_.end());
    values_.resize(volume(shape));
    for (Index i = 0; i < values_.size(); ++i) values_(i) = static_cast<double>(values[i]);
    detail::require(detail::all_finite(values_), "a field's values must be finite");
    // No measure depends on the scale, and at this one no square leaves double's range.
    largest_ = std::abs(detail::peak(values_));
    if (largest_ > 0) values_ /= largest_;
  }

  [[nodiscard]] const Extents& size() const { return size_; }
  [[nodiscard]] bool has_time() const { return size_[0] > 1; }
  /// The longer spatial side.
  [[nodiscard]] double side() const { return static_cast<double>(std::max(size_[1], size_[2])); }

  /// The values in reading order, divided by `largest()`, the largest of their magnitudes.
  [[nodiscard]] const Vector<double>& values() const { return values_; }
  [[nodiscard]] double largest() const { return largest_; }

 private:
  Extents size_{1, 1, 1};
  Vector<double> values_;
  double largest_ = 0;
};

/// A place or a frequency, along the axes of the array: time, then down, then right.
using Coordinates = Eigen::Array3d;

namespace detail {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

/// One pixel in a direction, which is in degrees anticlockwise from rightwards as a picture is
/// seen.
inline Coordinates towards(double degrees) {
  return {0, -std::sin(degrees * radians_per_degree), std::cos(degrees * radians_per_degree)};
}

/// An angle in [0, period).
inline double wrapped(double angle, double period) {
  const double rest = angle - period * std::floor(angle / period);
  return rest < period * (1 - 1e-7) ? rest : 0;
}

inline double direction_of(const Coordinates& vector) {
  return wrapped(std::atan2(-vector[1], vector[2]) / radians_per_degree, 360);
}

inline double spatial_length(const Coordinates& vector) { return std::hypot(vector[1], vector[2]); }

/// Calls `visit(i, place)` for each entry of an array, in reading order.
void for_each_place(const Extents& size, const auto& visit) {
  Index i = 0;
  for (Index t = 0; t < size[0]; ++t) {
    for (Index y = 0; y < size[1]; ++y) {
      for (Index x = 0; x < size[2]; ++x) {
        visit(i++,
              Coordinates(static_cast<double>(t), static_cast<double>(y), static_cast<double>(x)));
      }
    }
  }
}

}  // namespace detail
}  // namespace striate
