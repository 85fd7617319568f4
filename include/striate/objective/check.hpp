#pragma once

#include <cmath>

#include "striate/core/error.hpp"
#include "striate/core/random.hpp"
#include "striate/objective/objective.hpp"

namespace striate {

/// The random block of responses on which derivatives are checked.
struct CheckOptions {
  Index units = 12;
  Index samples = 8;
  Index run = 1;  ///< Items in a sample.
  std::uint64_t seed = 0;
};

/// The largest mismatches with central differences, each relative to 1 + the derivative's size.
struct DerivativeCheck {
  double slope_error = 0;
  double curvature_error = 0;

  [[nodiscard]] bool passed(double tolerance = 1e-6) const {
    return slope_error <= tolerance && curvature_error <= tolerance;
  }
};

/// Checks an objective's slope against its value, and its curvature against its slope, in double.
template <BlockObjective<double> Objective>
DerivativeCheck check_objective(const Objective& objective, const CheckOptions& options = {}) {
  detail::require(options.units > 0 && options.samples > 0 && options.run > 0,
                  "units, samples and run must all be positive");
  const auto judge = detail::sized(objective, options.units, options.run);
  const auto evaluate = [&](const Array<double>& y) {
    const Array<double> unset = y * std::numeric_limits<double>::quiet_NaN();
    Derivatives<Array<double>> f{unset, unset, unset};
    const auto map = [](auto& x) { return Array<double>::Map(x.data(), x.rows(), x.cols()); };
    Block<double> block{map(y), options.run, map(f.value), map(f.slope), map(f.curvature)};
    judge(block);
    return f;
  };
  const auto note = [](double& worst, double claimed, double measured) {
    const double error = std::abs(claimed - measured) / (1 + std::abs(measured));
    worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
  };

  constexpr double step = 1e-5;
  const Array<double> y =
      2 * Random(options.seed).normal<double>(options.samples * options.run, options.units);
  const auto claimed = evaluate(y);
  DerivativeCheck check;
  for (Index i = 0; i < y.size(); ++i) {
    Array<double> moved = y;
    moved(i) = y(i) + step;
    const auto above = evaluate(moved);
    moved(i) = y(i) - step;
    const auto below = evaluate(moved);
    note(check.slope_error, claimed.slope(i), (above.value - below.value).sum() / (2 * step));
    note(check.curvature_error, claimed.curvature(i),
         (above.slope(i) - below.slope(i)) / (2 * step));
  }
  return check;
}

/// Checks g against G, and g′ against g.
DerivativeCheck check_nonlinearity(const Nonlinearity auto& g) {
  return check_objective([&g](Block<double>& block) { block.apply(g); });
}

}  // namespace striate
