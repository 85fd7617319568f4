#pragma once

#include <functional>
#include <map>
#include <numeric>
#include <vector>

#include "striate/core/vectors.hpp"
#include "striate/nonlinearity/nonlinearity.hpp"

namespace striate {

/// A block of responses, and the three arrays of the same size that an objective fills in. With f
/// the objective summed over the block:
template <Real Scalar>
struct Block {
  Eigen::Map<const Array<Scalar>> y;    ///< Items down, units across.
  Index run;                            ///< Consecutive rows that make one sample; usually 1.
  Eigen::Map<Array<Scalar>> value;      ///< Any terms that add up to f.
  Eigen::Map<Array<Scalar>> slope;      ///< ∂f/∂y.
  Eigen::Map<Array<Scalar>> curvature;  ///< ∂²f/∂y², entry by entry. It only scales the steps.

  /// Fills the block for f = ΣG(y).
  void apply(const Nonlinearity auto& g) {
    detail::apply(g, y.data(), y.size(), {value.data(), slope.data(), curvature.data()});
  }
};

/// What good responses look like: a function of a block of them, to be minimised. It is called from
/// several threads at once.
///
///     struct Sparse {  // f = Σ√(1 + y²)
///       static constexpr bool separable = true;
///       void operator()(auto& block) const {
///         block.value = (1 + block.y.square()).sqrt();
///         block.slope = block.y / block.value;
///         block.curvature = block.value.cube().inverse();
///       }
///     };
template <class O, class Scalar>
concept BlockObjective = std::invocable<const O&, Block<Scalar>&>;

/// Declared by `separable = true`: each unit is judged alone and alike, so the pass may hand over
/// one column at a time, which stays in the fastest cache.
template <class O>
concept Separable = requires { requires O::separable; };

/// Declared by `orthogonal = false`: the filters are free, and −log|det W| keeps them apart.
template <class O>
concept Unconstrained = requires { requires !O::orthogonal; };

/// What a pass learns about the objective at filters W, as means over whitened samples z. Below,
/// ψ is the slope, ψ′ the curvature, and y = Wz.
template <Real Scalar>
struct Averages {
  Vector<double> value;           ///< k: each unit's terms.
  Matrix<Scalar> gradient;        ///< k×d: E[ψᵢ z].
  Vector<Scalar> curvature;       ///< k: E[ψ′ᵢ].
  Matrix<Scalar> pair_curvature;  ///< E[ψ′ᵢ yⱼ²], or empty if it was not asked for.
  Vector<Scalar> signs;           ///< k: −1 for the units whose rows above have been negated.

  void operator+=(const Averages& other) {
    detail::add_scaled(1, other.value, value);
    detail::add_scaled(1, other.gradient, gradient);
    detail::add_scaled(1, other.curvature, curvature);
    detail::add_scaled(1, other.pair_curvature, pair_curvature);
  }

  /// Turns a unit's minimisation into maximisation.
  void negate(Index unit) {
    value(unit) *= -1;
    detail::scale_row(gradient, unit, -1);
    curvature(unit) *= -1;
    detail::scale_row(pair_curvature, unit, -1);
    signs(unit) *= -1;
  }
};

/// An objective that is content with a minimum or a maximum of each unit's terms. After each pass,
/// `orient(averages, filters)` negates the units that it wants to maximise.
template <class O, class Scalar>
concept TwoSided = Separable<O> && requires(const O& objective, Averages<Scalar>& averages,
                                            Matrix<Scalar> w) { objective.orient(averages, w); };

/// A canonical form: place i gets unit `order[i]`, times that unit's entry in `signs`. An objective
/// that has one returns it from `arrange(basis)`. It must not change the objective's value.
struct Arrangement {
  std::vector<Index> order;
  std::vector<int> signs;

  explicit Arrangement(Index units)
      : order(static_cast<std::size_t>(units)), signs(order.size(), 1) {
    std::iota(order.begin(), order.end(), 0);
  }
};

/// The canonical form of ICA: units by falling share of the variance and, if signs are free, with
/// the largest entry of each basis function positive.
template <Real Scalar>
Arrangement by_variance(const Matrix<Scalar>& basis, bool signs_are_free) {
  Arrangement form(basis.cols());
  std::multimap<double, Index, std::greater<>> by_share;
  for (Index unit = 0; unit < basis.cols(); ++unit) {
    double variance = 0;
    for (const double entry : basis.col(unit)) variance += entry * entry;
    by_share.emplace(variance, unit);
    if (signs_are_free && detail::peak(basis.col(unit)) < 0) {
      form.signs[static_cast<std::size_t>(unit)] = -1;
    }
  }
  auto place = form.order.begin();
  for (const auto& entry : by_share) *place++ = entry.second;
  return form;
}

}  // namespace striate
