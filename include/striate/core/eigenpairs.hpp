#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "striate/core/error.hpp"
#include "striate/core/threads.hpp"
#include "striate/core/vectors.hpp"

namespace striate {

/// S = V diag(values) Vᵀ, with the largest value first.
struct Eigenpairs {
  Vector<double> values;
  Matrix<double> vectors;
};

/// The eigenpairs of a finite symmetric matrix, of which only the lower triangle is read.
///
/// Eigen reduces S to QTQᵀ and solves the tridiagonal T. Q is applied here, on all threads: left to
/// Eigen it runs on one, and takes longer to compile than any other part of a program.
inline Eigenpairs eigenpairs(Matrix<double> symmetric) {
  const Index n = symmetric.rows();
  double scale = std::numeric_limits<double>::min();  // Eigen's test of convergence expects about 1
  for (Index i = 0; i < n; ++i) scale = std::max(scale, std::abs(symmetric(i, i)));
  detail::scale(symmetric, 1 / scale);
  const Eigen::Tridiagonalization<Matrix<double>> reduced(symmetric);
  const Matrix<double>& packed = reduced.packedMatrix();
  Vector<double> diagonal(n);
  Vector<double> beside(n - 1);
  for (Index i = 0; i < n; ++i) diagonal(i) = packed(i, i);
  for (Index i = 0; i + 1 < n; ++i) beside(i) = packed(i + 1, i);
  Eigen::SelfAdjointEigenSolver<Matrix<double>> solver;
  solver.computeFromTridiagonal(diagonal, beside);
  detail::require(solver.info() == Eigen::Success, "the eigenvalues did not converge");

  // Q is the product of the reflections I − hᵢvvᵀ, where v is 1 and then column i of `packed`.
  const Vector<double> h = reduced.householderCoefficients();
  Eigenpairs pairs{std::move(diagonal), std::move(symmetric)};
  constexpr Index band = 32;
  detail::run_jobs((n + band - 1) / band, [&](Index job, int /*thread*/) {
    const Index end = std::min(n, (job + 1) * band);
    for (Index j = job * band; j < end; ++j) {
      pairs.values(j) = scale * solver.eigenvalues()(n - 1 - j);
      std::copy_n(&solver.eigenvectors()(0, n - 1 - j), n, &pairs.vectors(0, j));
    }
    for (Index i = n - 2; i >= 0; --i) {
      const double* v = &packed(i + 1, i);
      for (Index j = job * band; j < end; ++j) {
        detail::reflect(h(i), v, &pairs.vectors(i + 1, j), n - i - 1);
      }
    }
  });
  return pairs;
}

}  // namespace striate
