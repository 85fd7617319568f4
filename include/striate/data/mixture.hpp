#pragma once

// Mixtures whose truth is known, to test and compare estimators on.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "striate/core/algebra.hpp"

namespace striate {

/// Distributions of zero mean and unit variance.
enum class Distribution {
  gaussian,
  laplace,      ///< Super-Gaussian.
  uniform,      ///< Sub-Gaussian.
  exponential,  ///< Skewed.
};

inline double draw(Distribution distribution, Random& random) {
  switch (distribution) {
    case Distribution::laplace: {
      const double magnitude = -std::log(random.uniform()) / std::numbers::sqrt2;
      return random.sign() * magnitude;
    }
    case Distribution::uniform: return std::numbers::sqrt3 * (2 * random.uniform() - 1);
    case Distribution::exponential: return -std::log(random.uniform()) - 1;
    case Distribution::gaussian: break;
  }
  return random.normal();
}

/// samples = sources · basisᵀ.
template <Real Scalar>
struct Mixture {
  Matrix<Scalar> samples;  ///< N×k
  Matrix<Scalar> sources;  ///< N×k
  Matrix<Scalar> basis;    ///< k×k
};

/// Independent sources under a random basis whose singular values run evenly from 1 to 3.
template <Real Scalar>
Mixture<Scalar> mixture(const std::vector<Distribution>& distributions, Index count,
                        std::uint64_t seed = 0) {
  const Index k = std::ssize(distributions);
  detail::require(k >= 1 && count >= 1, "a mixture needs at least one source and one sample");
  Random random(seed, 1);
  const Matrix<Scalar> left = orthonormalised(random.normal<Scalar>(k, k));
  const Matrix<Scalar> right = Vector<Scalar>::LinSpaced(k, 1, 3).asDiagonal() *
                               orthonormalised(random.normal<Scalar>(k, k));
  const Matrix<Scalar> basis = product(left, right);
  Matrix<Scalar> sources(count, k);
  for (Index i = 0; i < sources.size(); ++i) {
    sources(i) =
        static_cast<Scalar>(draw(distributions[static_cast<std::size_t>(i / count)], random));
  }
  return {product(sources, basis.transpose()), sources, basis};
}

/// How far filters (k×d) are from unmixing a basis (d×k), up to order, sign and scale: from 0 for
/// perfect to 1 (Amari, Cichocki & Yang 1996, divided by 2k(k − 1)).
template <Real Scalar>
double amari_distance(const Matrix<Scalar>& filters, const Matrix<Scalar>& basis) {
  const Index k = filters.rows();
  detail::require(k >= 2 && basis.cols() == k && basis.rows() == filters.cols(),
                  "the Amari distance needs k×d filters and a d×k basis, with k at least 2");
  const Matrix<double> p = product(filters, basis).cwiseAbs().template cast<double>();
  double sum = 0;
  for (Index i = 0; i < k; ++i) {
    sum += p.row(i).sum() / p.row(i).maxCoeff() + p.col(i).sum() / p.col(i).maxCoeff() - 2;
  }
  return sum / static_cast<double>(2 * k * (k - 1));
}

}  // namespace striate
