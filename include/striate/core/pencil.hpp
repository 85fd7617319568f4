#pragma once

// The generalised eigenproblem Aw = λBw, for matrices that share a null space.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "striate/core/lanczos.hpp"

namespace striate::detail {

/// Exchanges the variables j < p of a symmetric matrix that is kept in its lower triangle.
template <Real Scalar>
void exchange_variables(Matrix<Scalar>& m, Index j, Index p) {
  std::swap(m(j, j), m(p, p));
  for (Index i = 0; i < j; ++i) std::swap(m(j, i), m(p, i));
  for (Index i = j + 1; i < p; ++i) std::swap(m(i, j), m(p, i));
  for (Index i = p + 1; i < m.rows(); ++i) std::swap(m(i, j), m(i, p));
}

/// Cholesky's factor L of a positive semi-definite M, in its lower triangle. Each step takes the
/// variable of which most is left, until no more than `least` is. Returns those taken, in order.
/// Eigen's LLT fails on a null space, and its LDLT neither reveals one nor works in blocks.
template <Real Scalar>
std::vector<Index> pivoted_cholesky(Matrix<Scalar>& m, double least) {
  constexpr Index band = 128;
  const Index n = m.rows();
  std::vector<Index> order(static_cast<std::size_t>(n));
  std::iota(order.begin(), order.end(), 0);
  Vector<Scalar> left = m.diagonal();
  for (Index first = 0; first < n; first += band) {
    const Index end = std::min(first + band, n);
    for (Index j = first; j < end; ++j) {
      const Index p = std::max_element(&left(j), left.data() + n) - left.data();
      if (!(left(p) > least)) return {order.begin(), order.begin() + j};
      exchange_variables(m, j, p);
      std::swap(left(j), left(p));
      std::swap(order.data()[j], order.data()[p]);
      for (Index i = first; i < j; ++i) add_scaled(-m(j, i), &m(j, i), &m(j, j), n - j);
      m(j, j) = left(j);
      scale(&m(j, j), n - j, 1 / std::sqrt(left(j)), Scalar{0});
      for (Index i = j; i < n; ++i) left(i) -= m(i, j) * m(i, j);
    }
    const RowMatrix<Scalar> minus = -m.block(end, first, n - end, end - first);
    run_jobs((n - end + band - 1) / band, [&](Index job, int /*thread*/) {
      const Index top = end + job * band;
      const Index width = std::min(band, n - top);
      multiply_add(minus.bottomRows(n - top), m.block(top, first, width, band).transpose(),
                   m.block(top, top, n - top, width));
    });
  }
  return order;
}

/// Aw = λBw for positive semi-definite A and B, among the directions in which B is not null.
///
/// With A + σB = LLᵀ, the matrix L⁻¹BL⁻ᵀ has the eigenvalues 1/(λ + σ). So the smallest λ become
/// its largest, and stand well apart. The shift σ changes no solution; it is a hundredth of a
/// typical λ.
template <Real Scalar>
class Pencil {
 public:
  /// Once each variable is multiplied by its `unit`, a direction counts as null if it has less than
  /// `weakest` of their mean variance.
  Pencil(Matrix<Scalar> a, Matrix<Scalar> b, Vector<Scalar> unit, double weakest)
      : l_(std::move(a)), b_(std::move(b)), unit_(std::move(unit)) {
    const Vector<Scalar> squares = unit_.cwiseAbs2();
    const double typical = squares.dot(l_.diagonal()) / squares.dot(b_.diagonal());
    shift_ = typical > 0 ? typical / 100 : 1;
    add_scaled(shift_, b_, l_);
    for (Index j = 0; j < l_.cols(); ++j) l_.col(j).array() *= unit_(j) * unit_.array();
    taken_ = pivoted_cholesky(l_, weakest * l_.diagonal().mean());
  }

  [[nodiscard]] Index rank() const { return std::ssize(taken_); }

  /// The smallest λ first, with wᵀBw = 1.
  [[nodiscard]] LeadingEigenpairs smallest(Index count, double tolerance) const {
    const auto times = [&](const Matrix<Scalar>& x) {
      const Matrix<Scalar> all = b_times(filters_of(x));
      Matrix<Scalar> y(x.rows(), x.cols());
      for (Index i = 0; const Index variable : taken_) {
        y.row(i++) = unit_(variable) * all.row(variable);
      }
      l_.topLeftCorner(rank(), rank()).template triangularView<Eigen::Lower>().solveInPlace(y);
      return y;
    };
    // An error in μ = 1/(λ + σ) that is small beside this is one in λ that is small beside λ.
    const auto size = [&](double mu) { return mu * std::max(1 - shift_ * mu, 1e-7); };
    auto pairs = leading_eigenpairs(rank(), count, tolerance, times, size);
    pairs.vectors = filters_of(pairs.vectors);
    for (Index j = 0; j < count; ++j) {
      scale(pairs.vectors.col(j), 1 / std::sqrt(pairs.values(j)));
      pairs.values(j) = std::max(1 / pairs.values(j) - shift_, 0.0);
    }
    return pairs;
  }

  /// BW.
  [[nodiscard]] Matrix<Scalar> b_times(const Matrix<Scalar>& w) const {
    return symmetric_times(b_, w);
  }

 private:
  /// L⁻ᵀX, in the variables as they were given.
  [[nodiscard]] Matrix<Scalar> filters_of(Matrix<Scalar> x) const {
    l_.topLeftCorner(rank(), rank())
        .transpose()
        .template triangularView<Eigen::Upper>()
        .solveInPlace(x);
    Matrix<Scalar> w = Matrix<Scalar>::Zero(b_.rows(), x.cols());
    for (Index i = 0; const Index variable : taken_) w.row(variable) = unit_(variable) * x.row(i++);
    return w;
  }

  Matrix<Scalar> l_, b_;
  Vector<Scalar> unit_;
  double shift_ = 0;
  std::vector<Index> taken_;
};

}  // namespace striate::detail
