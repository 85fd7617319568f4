#pragma once

// Functions of small matrices. They are made of products, so that they run at the product's speed
// and add little to a program's compile time.

#include <cmath>

#include "striate/core/product.hpp"
#include "striate/core/random.hpp"
#include "striate/core/vectors.hpp"

namespace striate {

namespace detail {

/// The largest absolute column sum, which bounds every eigenvalue.
template <Real Scalar>
Scalar column_norm(const Matrix<Scalar>& x) {
  Scalar largest = 0;
  for (Index j = 0; j < x.cols(); ++j) largest = std::max(largest, x.col(j).cwiseAbs().sum());
  return largest;
}

template <Real Scalar>
void add_to_diagonal(Matrix<Scalar>& x, int amount) {
  for (Index i = 0; i < x.rows(); ++i) x(i, i) += static_cast<Scalar>(amount);
}

/// The rows of x without their parts along some orthonormal rows.
template <Real Scalar>
Matrix<Scalar> without(Matrix<Scalar> x, const Matrix<Scalar>& rows) {
  add_scaled(-1, product(product(x, rows.transpose()), rows), x);
  return x;
}

}  // namespace detail

/// (WWᵀ)^(-1/2) W: the orthonormal rows nearest to those of a finite W, which has no more rows than
/// columns. Newton and Schulz's iteration W ← W + (I − WWᵀ)W/2 takes one round for a W that is
/// nearly there. Directions that W lacks are filled in with noise.
template <Real Scalar>
Matrix<Scalar> orthonormalised(Matrix<Scalar> w) {
  // Filters of any other scale are brought to this one, so that WWᵀ stays in range.
  const double largest = std::abs(detail::peak(w));
  if (largest > 2 || (largest < 1e-3 && largest > 1e-30)) detail::scale(w, 1 / largest);
  Random random(0);
  for (int round = 1; round < 1000; ++round) {
    // A singular value grows by half in each round, so one that is still missing is zero.
    if (round % 60 == 0) detail::add_scaled(1e-3, random.normal<Scalar>(w.rows(), w.cols()), w);
    Matrix<Scalar> defect = product(w, w.transpose());
    if (const double bound = detail::column_norm(defect); bound > 2) {  // it converges below 3
      detail::scale(w, std::sqrt(2 / bound));
      detail::scale(defect, 2 / bound);
    }
    detail::add_to_diagonal(defect, -1);
    detail::add_scaled(-0.5, product(defect, w), w);
    if (detail::column_norm(defect) < std::sqrt(epsilon<Scalar>)) break;
  }
  return w;
}

/// Orthonormal rows that complete the orthonormal rows of W (k×d) to a basis: (d − k)×d.
template <Real Scalar>
[[gnu::cold]] Matrix<Scalar> complement(const Matrix<Scalar>& w) {
  Matrix<Scalar> rest = Random(0, 1).normal<Scalar>(w.cols() - w.rows(), w.cols());
  for (int round = 0; round < 2 && rest.size() > 0; ++round) {  // the second removes rounding
    rest = orthonormalised(detail::without(std::move(rest), w));
  }
  return rest;
}

/// exp(X) of a finite square matrix: the Taylor series of X/2ⁿ, squared n times.
template <Real Scalar>
Matrix<Scalar> matrix_exp(Matrix<Scalar> x) {
  int squarings = 0;
  for (; detail::norm(x) > 1; ++squarings) detail::scale(x, 0.5);
  Matrix<Scalar> term = x;
  Matrix<Scalar> sum = x;
  detail::add_to_diagonal(sum, 1);
  for (int n = 2; detail::norm(term) * detail::norm(x) > epsilon<Scalar>; ++n) {
    term = product(term, x);
    detail::scale(term, 1.0 / n);
    detail::add_scaled(1, term, sum);
  }
  for (; squarings > 0; --squarings) sum = product(sum, sum);
  return sum;
}

}  // namespace striate
