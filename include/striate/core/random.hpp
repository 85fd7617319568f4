#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "striate/core/types.hpp"

namespace striate {

/// Seeded random numbers (SplitMix64; Steele, Lea & Flood 2014). The standard distributions differ
/// between standard libraries, and the standard engines are too slow to seed once for each patch.
class Random {
 public:
  /// Each `stream` of one seed is a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15U); }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  /// Uniform on 0 … count − 1.
  Index below(Index count) {
    return static_cast<Index>(bits() % static_cast<std::uint64_t>(count));
  }

  double sign() { return (bits() >> 63U) != 0 ? 1 : -1; }

  /// Standard normal, by Box and Muller's transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Gamma with unit scale: Marsaglia & Tsang's (2000) rejection method draws one of shape + 1,
  /// and a power of a uniform number lowers the shape by one.
  double gamma(double shape) {
    const double d = shape + 2.0 / 3;
    while (true) {
      const double x = normal();
      const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
      if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) {
        return d * v * std::pow(uniform(), 1 / shape);
      }
    }
  }

  template <Real Scalar>
  Matrix<Scalar> normal(Index rows, Index cols) {
    Matrix<Scalar> values(rows, cols);
    for (Index i = 0; i < values.size(); ++i) values(i) = static_cast<Scalar>(normal());
    return values;
  }

 private:
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace striate
