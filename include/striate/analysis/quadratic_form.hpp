#pragma once

#include <algorithm>
#include <cmath>

#include "striate/core/eigenpairs.hpp"
#include "striate/model/quadratic.hpp"

namespace striate {

/// s(x) = xᵀHx + lᵀx + c, with H symmetric.
struct QuadraticForm {
  Matrix<double> h;
  Vector<double> linear = Vector<double>::Zero(h.rows());
  double constant = 0;

  double operator()(const Vector<double>& x) const {
    check();
    detail::require(x.size() == h.rows(), "the form takes ", h.rows(), " values, not ", x.size());
    return x.dot(h * x + linear) + constant;
  }

  void check() const {
    detail::require(h.rows() >= 1 && h.cols() == h.rows() && linear.size() == h.rows(),
                    "a form needs a square matrix and a linear term of the same size, but has ",
                    h.rows(), " × ", h.cols(), " and ", linear.size());
    detail::require(detail::all_finite(h) && detail::all_finite(linear), "a form must be finite");
    detail::require(h.isApprox(h.transpose(), 1e-5), "a form's matrix must be symmetric");
  }
};

/// What a form takes.
enum class Space {
  samples,   ///< The samples themselves: pixels.
  whitened,  ///< Those, whitened by ZCA if the domain whitens. They are still pictures.
};

/// The form that gives a unit's response.
template <Real Scalar, class Inner>
QuadraticForm quadratic_form(const Linear<Scalar, Quadratic<Inner>>& model, Index unit,
                             Space space = Space::samples) {
  detail::require(unit >= 0 && unit < model.components(), "there is no unit ", unit, " among ",
                  model.components());
  const Monomials terms = model.domain().monomials();
  const RowVector<double> weights = model.filters().row(unit).template cast<double>();
  QuadraticForm form{terms.matrix(weights.data())};
  if (terms.linear_terms) form.linear = weights.head(terms.values).transpose();
  form.constant = -weights.dot(model.mean().template cast<double>());
  const auto& whitening = model.domain().whitening;
  if (!whitening) return form;

  // z = F(x − m), or z = Vᵀu for ZCA's u, with V the principal directions.
  Matrix<double> f = whitening->filters;
  if (space == Space::whitened) f = whitening->basis.colwise().normalized().transpose();
  const Matrix<double> h = product(f.transpose(), product(form.h, f));
  form = {(h + h.transpose()) / 2, f.transpose() * form.linear, form.constant};
  if (space == Space::whitened) return form;
  const Vector<double> m = whitening->mean.transpose();
  return {form.h, form.linear - 2 * (form.h * m), form(-m)};
}

/// xᵀHx ≈ (plusᵀx)(minusᵀx), from H's most positive and most negative eigenpairs:
/// plus, minus = √α₁ v₁ ± √−αₙ vₙ (Lindgren 2008, §5.2.1). If H has one sign, they are parallel.
struct ProductApproximation {
  Vector<double> eigenvalues;  ///< Of H, the largest first.
  Vector<double> plus, minus;
  double share;  ///< Of the squared eigenvalues that it keeps.
  double error;  ///< ‖H − its matrix‖/‖H‖, which is √(1 − share).
  /// The weaker of the two eigenvalues over the stronger: 1 for a product of orthogonal filters,
  /// and 0 for a square.
  double balance;
};

inline ProductApproximation product_approximation(const QuadraticForm& form) {
  form.check();
  const auto [values, vectors] = eigenpairs(form.h);
  const double norm = values.stableNorm();
  detail::require(norm > 0, "the form has no quadratic part");
  const double top = std::max(values(0), 0.0);
  const double bottom = std::max(-values(values.size() - 1), 0.0);
  const Vector<double> a = std::sqrt(top) * vectors.col(0);
  const Vector<double> b = std::sqrt(bottom) * vectors.col(values.size() - 1);
  const double share = std::min(std::pow(std::hypot(top, bottom) / norm, 2), 1.0);
  return {values,
          a + b,
          a - b,
          share,
          std::sqrt(1 - share),
          std::min(top, bottom) / std::max(top, bottom)};
}

/// Of the stimuli of one length, those with the highest and the lowest response.
struct ExtremeStimuli {
  Vector<double> best, worst;
};

namespace detail {

/// The x of this length that maximises Σ αᵢxᵢ² + bᵢxᵢ. It is xᵢ = bᵢ/2(μ − αᵢ) for some μ above
/// every α. If b has nothing along the top axis, that axis takes whatever length is left.
inline Vector<double> highest_on_sphere(const Vector<double>& alpha, const Vector<double>& b,
                                        double length) {
  Index top = 0;
  const double largest = alpha.maxCoeff(&top);
  const auto at = [&](double above) -> Vector<double> {
    return b.array() / (2 * (above + (largest - alpha.array())));
  };
  double low = 0;
  double high = b.norm() / length + std::numeric_limits<double>::min();
  for (int round = 0; round < 100; ++round) {
    const double middle = (low + high) / 2;
    (at(middle).norm() > length ? low : high) = middle;
  }
  Vector<double> x = high > 0 ? at(high) : Vector<double>::Zero(b.size());
  x(top) = 0;
  x(top) = std::copysign(std::sqrt(std::max(length * length - x.squaredNorm(), 0.0)), b(top));
  return x;
}

}  // namespace detail

/// Berkes & Wiskott's (2005) optimal stimuli.
inline ExtremeStimuli extreme_stimuli(const QuadraticForm& form, double length) {
  form.check();
  detail::require(length > 0 && std::isfinite(length), "the length must be positive, but is ",
                  length);
  const auto [values, vectors] = eigenpairs(form.h);
  const Vector<double> b = vectors.transpose() * form.linear;
  return {vectors * detail::highest_on_sphere(values, b, length),
          vectors * detail::highest_on_sphere(-values, -b, length)};
}

}  // namespace striate
