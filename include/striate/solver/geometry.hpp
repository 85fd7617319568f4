#pragma once

// The two spaces in which filters move. In both, a step D (k×m) takes W to exp(D) W, and the
// relative gradient is Gᵢⱼ = E[ψᵢ yⱼ]. With Hᵢⱼ = E[ψ′ᵢ yⱼ²], the Hessian of independent responses
// couples only Dᵢⱼ with Dⱼᵢ. H itself is measured: the usual shortcut Hᵢⱼ = E[ψ′ᵢ] overstates the
// curvature for image components, whose energies are correlated, and halves the steps.

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/core/algebra.hpp"
#include "striate/core/eigenpairs.hpp"
#include "striate/objective/objective.hpp"

namespace striate::detail {

/// The least curvature that a step is divided by.
inline constexpr double flattest = 0.02;

/// The largest magnitude, or infinity if an entry is not finite.
template <Real Scalar>
double largest_entry(const Matrix<Scalar>& x) {
  return all_finite(x) ? double{std::abs(peak(x))} : std::numeric_limits<double>::infinity();
}

/// The most that a unit may turn in one step. The objective repeats after a quarter turn.
inline constexpr double longest_turn = 0.5;

/// Holds back only the units that would turn too far. Among thousands a few always would, and to
/// shorten the whole step for them would stall the rest.
template <Real Scalar>
Matrix<Scalar> reined_in(Matrix<Scalar> step) {
  std::vector<Scalar> share(static_cast<std::size_t>(step.cols()), 1);
  for (Index i = 0; i < step.rows(); ++i) {
    share.data()[i] = static_cast<Scalar>(std::min(longest_turn / row_length(step, i), 1.0));
  }
  for (Index j = 0; j < step.cols(); ++j) {
    for (Index i = 0; i < step.rows(); ++i) {
      step(i, j) *= std::min(share.data()[i], share.data()[j]);
    }
  }
  return step;
}

/// Orthonormal filters. W is a whole m×m frame whose first k rows are the units, so that a partial
/// set also turns out of its span. D holds the first k rows of a skew-symmetric matrix; an angle
/// between two units appears in it twice, and so gets half of its gradient and curvature each time.
template <Real Scalar>
struct Rotations {
  using Step = Matrix<Scalar>;

  /// The orthonormal filters nearest to these, with spare directions below them.
  static Matrix<Scalar> frame(const Matrix<Scalar>& filters) {
    const Matrix<Scalar> units = orthonormalised(filters);
    const Matrix<Scalar> spare = complement(units);
    Matrix<Scalar> all(units.cols(), units.cols());
    for (Index j = 0; j < all.cols(); ++j) {
      for (Index i = 0; i < all.rows(); ++i) {
        all(i, j) = i < units.rows() ? units(i, j) : spare(i - units.rows(), j);
      }
    }
    return all;
  }

  static Matrix<Scalar> place(const Matrix<Scalar>& start, double& /*log_determinant*/) {
    return frame(start);
  }

  static Matrix<Scalar> move(const Matrix<Scalar>& w, const Step& step,
                             double& /*log_determinant*/) {
    Matrix<Scalar> skew = Matrix<Scalar>::Zero(w.rows(), w.rows());
    for (Index j = 0; j < step.cols(); ++j) {
      for (Index i = 0; i < std::min(j, step.rows()); ++i) {
        skew(i, j) = step(i, j);
        skew(j, i) = -step(i, j);
      }
    }
    return orthonormalised(product(matrix_exp(skew), w));
  }

  static Step gradient(Step g) {
    for (Index j = 0; j < g.rows(); ++j) {
      for (Index i = 0; i <= j; ++i) {
        g(i, j) = (g(i, j) - g(j, i)) / 2;
        g(j, i) = -g(i, j);
      }
    }
    return g;
  }

  /// The largest entry of (G − Gᵀ)/2 or, if it is greater, the length of a unit's gradient out of
  /// the units' span. A length does not depend on how the spare directions were chosen.
  static double size(const Step& gradient) {
    double size = largest_entry(gradient);
    for (Index i = 0; i < gradient.rows(); ++i) {
      size = std::max(size, row_length(gradient, i, gradient.rows()));
    }
    return size;
  }

  /// (Hᵢⱼ − Gᵢᵢ + Hⱼᵢ − Gⱼⱼ)/2 for two units, and Hᵢⱼ − Gᵢᵢ for a unit and a spare direction.
  static Step curvature(const Step& h, const Step& g) {
    Step c(h.rows(), h.cols());
    for (Index j = 0; j < h.cols(); ++j) {
      for (Index i = 0; i < h.rows(); ++i) {
        const Scalar own = h(i, j) - g(i, i);
        const Scalar both = j < h.rows() ? (own + (h(j, i) - g(j, j))) / 2 : own;
        c(i, j) = std::max(std::abs(both), static_cast<Scalar>(flattest));
      }
    }
    return c;
  }

  static Step precondition(const Step& gradient, const Step& curvature) {
    return gradient.cwiseQuotient(curvature);
  }
};

/// Any invertible filters, with −log|det W| added to the objective (Ablin, Cardoso & Gramfort
/// 2018).
template <Real Scalar>
struct Invertible {
  using Step = Matrix<Scalar>;

  static Matrix<Scalar> place(const Matrix<Scalar>& start, double& log_determinant) {
    const Matrix<double> w = cast<double>(start);
    const Vector<double> squares = eigenpairs(product(w, w.transpose())).values;
    // Filters that nearly coincide, as random ones do, are a worse start than orthogonal ones.
    if (squares.minCoeff() < 0.1 * squares.mean()) return orthonormalised(start);
    log_determinant = squares.array().log().sum() / 2;
    return start;
  }

  static Matrix<Scalar> move(const Matrix<Scalar>& w, const Step& step, double& log_determinant) {
    log_determinant += step.diagonal().template cast<double>().sum();  // det exp(D) = exp(trace D)
    return product(matrix_exp(step), w);
  }

  static Step gradient(Step g) {
    add_to_diagonal(g, -1);
    return g;
  }

  static double size(const Step& gradient) { return largest_entry(gradient); }

  /// Each pair has the Hessian [Hᵢⱼ 1; 1 Hⱼᵢ]. Its diagonal is raised until it is positive
  /// definite.
  static Step curvature(Step h, const Step& /*g*/) {
    const auto floor = static_cast<Scalar>(flattest);
    for (Index j = 0; j < h.rows(); ++j) {
      for (Index i = 0; i < j; ++i) {
        const Scalar least = (h(i, j) + h(j, i) - std::hypot(h(i, j) - h(j, i), Scalar(2))) / 2;
        const Scalar lift = std::max<Scalar>(floor - least, 0);
        h(i, j) += lift;
        h(j, i) += lift;
      }
      h(j, j) = std::max(h(j, j) + 1, floor);
    }
    return h;
  }

  static Step precondition(const Step& g, const Step& h) {
    Step step(g.rows(), g.cols());
    for (Index j = 0; j < g.cols(); ++j) {
      for (Index i = 0; i < g.rows(); ++i) {
        step(i, j) =
            i == j ? g(i, i) / h(i, i) : (h(j, i) * g(i, j) - g(j, i)) / (h(i, j) * h(j, i) - 1);
      }
    }
    return step;
  }
};

}  // namespace striate::detail
