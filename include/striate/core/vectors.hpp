#pragma once

// Operations on contiguous values. Eigen compiles a loop of its own for every type of expression,
// which is slow, so the library's many rows, columns and matrices share these few.

#include <algorithm>
#include <cmath>

#include "striate/core/types.hpp"

namespace striate::detail {

template <Real Scalar>
using Values = Eigen::Map<Vector<Scalar>>;
template <Real Scalar>
using ConstValues = Eigen::Map<const Vector<Scalar>>;

/// The negations hide the address from Eigen, which would let its alignment order the sum.
template <Real Scalar>
[[gnu::noinline]] Scalar sum(const Scalar* x, Index count) {
  return -(-ConstValues<Scalar>(x, count)).sum();
}

template <Real Scalar>
[[gnu::noinline]] Scalar dot(const Scalar* x, const Scalar* y, Index count) {
  return ConstValues<Scalar>(x, count).cwiseProduct(ConstValues<Scalar>(y, count)).sum();
}

/// y += ax.
template <Real Scalar>
[[gnu::noinline]] void add_scaled(Scalar a, const Scalar* x, Scalar* y, Index count) {
  Values<Scalar>(y, count) += a * ConstValues<Scalar>(x, count);
}

/// x ← (I − hvvᵀ)x, for a reflection as Eigen packs it: the first entry of v stands for 1.
inline void reflect(double h, const double* v, double* x, Index count) {
  const double along = h * (x[0] + dot(v + 1, x + 1, count - 1));
  x[0] -= along;
  add_scaled(-along, v + 1, x + 1, count - 1);
}

/// x ← ax + b.
template <Real Scalar>
[[gnu::noinline]] void scale(Scalar* x, Index count, Scalar a, Scalar b) {
  Values<Scalar>(x, count).array() = a * Values<Scalar>(x, count).array() + b;
}

/// x − x is 0 for finite values only. Unlike Eigen's `allFinite`, this is vectorised.
template <Real Scalar>
[[gnu::noinline]] bool all_finite(const Scalar* values, Index count) {
  const ConstValues<Scalar> x(values, count);
  return (x - x).sum() == 0;  // NOLINT(misc-redundant-expression)
}

/// A whole matrix, or a row or column that lies in one piece.
template <class T>
concept Contiguous = Real<typename T::Scalar> && T::InnerStrideAtCompileTime == 1 &&
                     (T::IsVectorAtCompileTime != 0 || !requires(T block) { block.startRow(); });

auto sum(const Contiguous auto& x) { return sum(x.data(), x.size()); }
auto dot(const Contiguous auto& x, const Contiguous auto& y) {
  return dot(x.data(), y.data(), x.size());
}
auto norm(const Contiguous auto& x) { return std::sqrt(dot(x, x)); }
bool all_finite(const Contiguous auto& x) { return all_finite(x.data(), x.size()); }

template <Contiguous X>
void add_scaled(double a, const X& x, auto&& y) {
  add_scaled(static_cast<typename X::Scalar>(a), x.data(), y.data(), x.size());
}

template <class X, class Scalar = typename std::remove_cvref_t<X>::Scalar>
  requires Contiguous<std::remove_cvref_t<X>>
void scale(X&& x, double a, double b = 0) {
  scale(x.data(), x.size(), static_cast<Scalar>(a), static_cast<Scalar>(b));
}

/// The length of a row, from a column on. It is summed in double, so that a float cannot overflow.
template <Real Scalar>
double row_length(const Matrix<Scalar>& x, Index row, Index from = 0) {
  double squares = 0;
  for (Index j = from; j < x.cols(); ++j) squares += double{x(row, j)} * double{x(row, j)};
  return std::sqrt(squares);
}

template <Real Scalar>
void scale_row(Matrix<Scalar>& x, Index row, double factor) {
  for (Index j = 0; j < x.cols(); ++j) x(row, j) = static_cast<Scalar>(double{x(row, j)} * factor);
}

template <Real Scalar>
void normalise_rows(Matrix<Scalar>& x) {
  for (Index i = 0; i < x.rows(); ++i) scale_row(x, i, 1 / row_length(x, i));
}

/// The entry of the largest magnitude, with its sign. Of equals, the first.
template <Contiguous X>
auto peak(const X& x) {
  typename X::Scalar found = 0;
  for (const auto* value = x.data(); value < x.data() + x.size(); ++value) {
    if (std::abs(*value) > std::abs(found)) found = *value;
  }
  return found;
}

/// The first `count` rows, in any precision.
template <Real To, Real From>
Matrix<To> top_rows(const Matrix<From>& x, Index count) {
  Matrix<To> rows(count, x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < count; ++i) rows(i, j) = static_cast<To>(x(i, j));
  }
  return rows;
}

template <Real To, Real From>
Matrix<To> cast(const Matrix<From>& x) {
  return top_rows<To>(x, x.rows());
}

}  // namespace striate::detail
