#pragma once

#include <Eigen/Core>
#include <array>
#include <concepts>
#include <limits>
#include <vector>

namespace striate {

using Index = Eigen::Index;

/// The precisions that a model can have.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

template <class Scalar>
inline constexpr Scalar epsilon = std::numeric_limits<Scalar>::epsilon();

template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
template <class Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
template <class Scalar>
using RowVector = Eigen::Matrix<Scalar, 1, Eigen::Dynamic>;
template <class Scalar>
using Array = Eigen::Array<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// The extents of one sample, slowest first: {channels}, {height, width} or {frames, height,
/// width}.
using Shape = std::vector<Index>;

/// Frames, height and width.
using Extents = std::array<Index, 3>;

/// In pixels per frame, as it is seen: rows are numbered downwards.
struct Velocity {
  double right = 0, up = 0;
};

/// The number of values in a sample of this shape.
inline Index volume(const Shape& shape) {
  Index values = 1;
  for (const Index extent : shape) values *= extent;
  return values;
}

}  // namespace striate
