#pragma once

#include <cmath>
#include <numbers>

#include "striate/core/error.hpp"
#include "striate/core/random.hpp"

namespace striate {

/// Movement in any direction, at a speed v whose density is proportional to 1/(v + v₀)², like that
/// of natural scenes (van Hateren & Ruderman 1998). It has no mean unless it is cut off.
struct Speeds {
  double v0 = 0.5;  ///< In pixels per frame.
  double fastest = 4;

  [[nodiscard]] Velocity draw(Random& random) const {
    detail::require(v0 > 0 && v0 <= 1e6 && fastest >= 0 && fastest <= 1e6,
                    "speeds need a positive v0, and a fastest of at least 0");
    const double speed = 1 / std::lerp(1 / v0, 1 / (fastest + v0), random.uniform()) - v0;
    const double angle = 2 * std::numbers::pi * random.uniform();
    return {speed * std::cos(angle), speed * std::sin(angle)};
  }
};

}  // namespace striate
