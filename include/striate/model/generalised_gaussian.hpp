#pragma once

#include <cmath>
#include <numbers>

#include "striate/core/random.hpp"

namespace striate {

/// The density of unit variance p(y) ∝ exp(−|y / scale|^exponent). The exponent is 2 for a
/// Gaussian, 1 for a Laplacian, and below 1 for responses to natural images.
struct GeneralisedGaussian {
  double exponent = 2;

  static constexpr double smallest_exponent = 0.1;
  /// Beyond this the density is nearly a box, and one sample outside it would swamp a likelihood.
  static constexpr double largest_exponent = 8;

  /// The one with this mean absolute value, which rises with the exponent (Mallat 1989).
  static GeneralisedGaussian with_mean_absolute(double mean_absolute) {
    double low = smallest_exponent;
    double high = largest_exponent;
    while (high - low > 1e-7) {
      const GeneralisedGaussian middle{(low + high) / 2};
      (middle.mean_absolute() < mean_absolute ? low : high) = middle.exponent;
    }
    return {(low + high) / 2};
  }

  [[nodiscard]] double scale() const { return std::sqrt(gamma(1) / gamma(3)); }
  [[nodiscard]] double mean_absolute() const { return scale() * gamma(2) / gamma(1); }

  /// E log|y|. The difference stands for the digamma function.
  [[nodiscard]] double mean_log() const {
    return std::log(scale()) + std::log(gamma(1 + 1e-5) / gamma(1 - 1e-5)) / 2e-5;
  }

  /// log p(0).
  [[nodiscard]] double log_peak() const { return std::log(exponent / (2 * scale() * gamma(1))); }

  /// A draw, in units of `scale()`. The density is a mixture of centred uniform ones, whose
  /// half-widths to the exponent have a gamma distribution.
  double draw(Random& random) const {
    if (exponent == 2) return random.normal() / std::numbers::sqrt2;
    const double half_width = std::pow(random.gamma(1 + 1 / exponent), 1 / exponent);
    return half_width * (2 * random.uniform() - 1);
  }

 private:
  [[nodiscard]] double gamma(double n) const { return std::tgamma(n / exponent); }
};

}  // namespace striate
