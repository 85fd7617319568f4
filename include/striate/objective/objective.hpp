#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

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
  Vector<double> value;            ///< k: each unit's terms.
  Matrix<Scalar> gradient;         ///< k×d: E[ψᵢ z].
  Vector<Scalar> curvature;        ///< k: E[ψ′ᵢ].
  Matrix<Scalar> pair_curvature;   ///< E[ψ′ᵢ yⱼ²], or empty if it was not asked for.
  Vector<Scalar> signs;            ///< k: −1 for the units whose rows above have been negated.

  void operator+=(const Averages& other) {
    value += other.value;
    gradient += other.gradient;
    curvature += other.curvature;
    pair_curvature += other.pair_curvature;
  }

  /// Turns a unit's minimisation into maximisation.
  void negate(Index unit) {
    value(unit) *= -1;
    gradient.row(unit) *= -1;
    curvature(unit) *= -1;
    if (pair_curvature.size() > 0) pair_curvature.row(unit) *= -1;
    signs(unit) *= -1;
  }
};

/// An objective that is content with a minimum or a maximum of each unit's terms. After each pass,
/// `orient(averages, filters)` negates the units that it wants to maximise.
template <class O, class Scalar>
concept TwoSided =
    Separable<O> && requires(const O& objective, Averages<Scalar>& averages, Matrix<Scalar> w) {
      objective.orient(averages, w);
    };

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
  std::vector<double> variance;
  for (Index unit = 0; unit < basis.cols(); ++unit) {
    variance.push_back(basis.col(unit).template cast<double>().squaredNorm());
    if (signs_are_free && basis.col(unit).maxCoeff() < -basis.col(unit).minCoeff()) {
      form.signs[static_cast<std::size_t>(unit)] = -1;
    }
  }
  std::sort(form.order.begin(), form.order.end(), [&](Index a, Index b) {
    return std::pair(variance[static_cast<std::size_t>(a)], b) >
           std::pair(variance[static_cast<std::size_t>(b)], a);
  });
  return form;
}

}  // namespace striate
