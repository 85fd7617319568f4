#pragma once

// Which unit goes where. Descent cannot carry a unit from one pool to another, so wrong groupings
// are local minima, and a good start has to be found by exchanges.

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "striate/core/random.hpp"
#include "striate/objective/pooling.hpp"

namespace striate::detail {

/// The permutation matrix P that maximises Σ Aᵢⱼ (PDPᵀ)ᵢⱼ, for the affinity A of two places and the
/// dependence D of two units, by simulated annealing. Both are symmetric; their diagonals are not
/// read.
inline Matrix<double> seating(const Matrix<double>& affinity, const Matrix<double>& dependence) {
  const Index k = affinity.rows();
  std::vector<Terms> neighbours(static_cast<std::size_t>(k));
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < k; ++j) {
      if (j != i && affinity(j, i) != 0) neighbours.data()[i].push_back({j, affinity(j, i)});
    }
  }
  std::vector<Index> seated(neighbours.size());
  std::iota(seated.begin(), seated.end(), 0);
  Index* unit = seated.data();
  const auto gain_at = [&](Index place, Index other) {  // if it had the other's unit
    const double* now = &dependence.coeffRef(0, unit[place]);
    const double* then = &dependence.coeffRef(0, unit[other]);
    double gain = 0;
    for (const auto& [near, weight] : neighbours.data()[place]) {
      if (near != other) gain += weight * (then[unit[near]] - now[unit[near]]);
    }
    return gain;
  };

  Random random(0);
  double temperature = 0;  // at first, the mean size of a gain
  for (Index i = 0; i < k; ++i) {
    const Index j = random.below(k);
    temperature += std::abs(gain_at(i, j) + gain_at(j, i)) / static_cast<double>(k);
  }
  const Index rounds = 60 * k + 200;
  for (Index round = 0; round < rounds; ++round) {
    for (Index i = 0; i < k; ++i) {
      const Index j = random.below(k);
      const double gain = gain_at(i, j) + gain_at(j, i);
      if (gain > -8 * temperature && gain > temperature * std::log(random.uniform())) {
        std::swap(unit[i], unit[j]);
      }
    }
    temperature *= std::pow(0.02, 1 / static_cast<double>(rounds));
  }
  Matrix<double> p = Matrix<double>::Zero(k, k);
  for (Index place = 0; place < k; ++place) p(place, unit[place]) = 1;
  return p;
}

}  // namespace striate::detail
