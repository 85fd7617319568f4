#pragma once

// Functions of small matrices. All but the eigensolver are made of products, so that they run at
// the product's speed and add little to a program's compile time.

#include <Eigen/Eigenvalues>
#include <cmath>

#include "striate/core/product.hpp"
#include "striate/core/random.hpp"

namespace striate {

/// S = V diag(values) Vᵀ, with the largest value first.
struct Eigenpairs {
  Vector<double> values;
  Matrix<double> vectors;
};

/// The eigenpairs of a symmetric matrix, of which only the lower triangle is read.
inline Eigenpairs eigenpairs(const Matrix<double>& symmetric) {
  const detail::OneThread alone;
  const Eigen::SelfAdjointEigenSolver<Matrix<double>> solver(symmetric);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

namespace detail {

template <Real Scalar>
Scalar inner(const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  return a.cwiseProduct(b).sum();
}

/// The largest absolute column sum, which bounds every eigenvalue.
template <Real Scalar>
Scalar column_norm(const Matrix<Scalar>& x) {
  Scalar largest = 0;
  for (Index j = 0; j < x.cols(); ++j) largest = std::max(largest, x.col(j).cwiseAbs().sum());
  return largest;
}

}  // namespace detail

/// (WWᵀ)^(-1/2) W: the orthonormal rows nearest to those of a finite W, which has no more rows than
/// columns. Newton and Schulz's iteration W ← W + (I − WWᵀ)W/2 takes one round for a W that is
/// nearly there. Directions that W lacks are filled in with noise.
template <Real Scalar>
Matrix<Scalar> orthonormalised(Matrix<Scalar> w) {
  const Scalar largest = w.cwiseAbs().maxCoeff();
  if (largest > 0 && !(largest > Scalar(1e-3) && largest < 2)) w /= largest;  // WWᵀ stays in range
  Random random(0);
  for (int round = 1; round < 1000; ++round) {
    // A singular value grows by half in each round, so one that is still missing is zero.
    if (round % 60 == 0) w += Scalar(1e-3) * random.normal<Scalar>(w.rows(), w.cols());
    Matrix<Scalar> defect = product(w, w.transpose());
    if (const Scalar bound = detail::column_norm(defect); bound > 2) {  // it converges below 3
      w *= std::sqrt(2 / bound);
      defect *= 2 / bound;
    }
    defect.diagonal().array() -= 1;
    w -= Scalar(0.5) * product(defect, w);
    if (detail::column_norm(defect) < std::sqrt(epsilon<Scalar>)) break;
  }
  return w;
}

/// Orthonormal rows that complete the orthonormal rows of W (k×d) to a basis: (d − k)×d.
template <Real Scalar>
Matrix<Scalar> complement(const Matrix<Scalar>& w) {
  Matrix<Scalar> rest = Random(0, 1).normal<Scalar>(w.cols() - w.rows(), w.cols());
  for (int round = 0; round < 2 && rest.size() > 0; ++round) {  // the second removes rounding
    rest = orthonormalised<Scalar>(rest - product(product(rest, w.transpose()), w));
  }
  return rest;
}

/// exp(X) of a finite square matrix: the Taylor series of X/2ⁿ, squared n times.
template <Real Scalar>
Matrix<Scalar> exponential(Matrix<Scalar> x) {
  int squarings = 0;
  for (; x.norm() > 1; ++squarings) x /= 2;
  Matrix<Scalar> term = x;
  Matrix<Scalar> sum = x;
  sum.diagonal().array() += 1;
  for (int n = 2; term.norm() * x.norm() > epsilon<Scalar>; ++n) {
    term = product(term, x) / static_cast<Scalar>(n);
    sum += term;
  }
  for (; squarings > 0; --squarings) sum = product(sum, sum);
  return sum;
}

}  // namespace striate
