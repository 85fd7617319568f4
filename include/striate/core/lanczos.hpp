#pragma once

// A few eigenpairs of a matrix that is too large to decompose whole.

#include <algorithm>
#include <functional>
#include <utility>

#include "striate/core/eigenpairs.hpp"
#include "striate/core/product.hpp"
#include "striate/core/random.hpp"

namespace striate::detail {

/// SX for a symmetric S, formed as (XᵀS)ᵀ because a wide result is made on all threads.
template <Real Scalar>
Matrix<Scalar> symmetric_times(const Matrix<Scalar>& s, const Matrix<Scalar>& x) {
  return product(x.transpose(), s.transpose()).transpose();
}

/// Makes the columns of X orthonormal, and orthogonal to those of Q. A trace of noise stands in for
/// any direction that X lacks, and the second round removes the rounding of the first.
void extend_basis(const auto& q, Matrix<double>& x, Random& random) {
  add_scaled(1e-13 * std::abs(peak(x)) + 1e-150, random.normal<double>(x.rows(), x.cols()), x);
  for (int round = 0; round < 2; ++round) {
    x -= product(product(x.transpose(), q), q.transpose()).transpose();
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < j; ++i) add_scaled(-dot(x.col(i), x.col(j)), x.col(i), x.col(j));
      scale(x.col(j), 1 / norm(x.col(j)));
    }
  }
}

struct LeadingEigenpairs : Eigenpairs {
  double residual = 0;  ///< The largest ‖Sv − λv‖ over the size of its λ.
};

/// The `count` largest eigenpairs of a positive semi-definite n×n matrix S, where `times(X)` is SX.
///
/// Block Lanczos: Q spans X, SX, S²X, …, and grows until the eigenpairs of QᵀSQ are those of S
/// within the tolerance, or until it is the whole space. The tolerance is relative to `size(λ)`.
LeadingEigenpairs leading_eigenpairs(Index n, Index count, double tolerance, const auto& times,
                                     const auto& size) {
  constexpr Index band = 32;
  Random random(0);
  Matrix<double> q(n, 0);
  Matrix<double> sq(n, 0);
  Matrix<double> next = random.normal<double>(n, band);
  for (Index bands = 3 * count / band + 6;; bands += bands / 2) {
    Index done = q.cols();
    q.conservativeResize(n, std::min(n, bands * band));
    sq.conservativeResize(n, q.cols());
    for (; done < q.cols(); done += next.cols()) {
      next.conservativeResize(n, std::min(band, n - done));
      extend_basis(q.leftCols(done), next, random);
      q.middleCols(done, next.cols()) = next;
      next = times(next);
      sq.middleCols(done, next.cols()) = next;
    }
    const Eigenpairs small = eigenpairs(product(q.transpose(), sq));
    LeadingEigenpairs found{{small.values.head(count), product(q, small.vectors.leftCols(count))}};
    Matrix<double> misses = product(sq, small.vectors.leftCols(count));
    for (Index j = 0; j < count; ++j) {
      add_scaled(-found.values(j), found.vectors.col(j), misses.col(j));
      const double measure = std::max(size(found.values(j)), 1e-9 * found.values(0));
      found.residual = std::max(found.residual, norm(misses.col(j)) / measure);
    }
    if (found.residual <= tolerance || q.cols() == n) return found;
  }
}

}  // namespace striate::detail
