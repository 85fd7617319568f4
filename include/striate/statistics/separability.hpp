#pragma once

// Dong & Atick's (1995) test. If video is a 1/f^m scene in motion, its spectrum is not a function
// of f times one of ω, but R = F(ω/f) / f^(m+1), where F reflects the distribution of speeds.

#include <cmath>
#include <vector>

#include "striate/statistics/covariation.hpp"
#include "striate/statistics/space_time_spectrum.hpp"

namespace striate {

struct Separability {
  /// The root mean square of the error in log₁₀ R, under the best a(f)·b(ω) and under the best law
  /// of the form above.
  double separable_error, scaling_error;
  double exponent;  ///< m.
  /// R·f^(m+1) against ω/f in pixels per frame, for each ω. Under the law they lie on one curve.
  std::vector<Curve> collapsed;
  /// The spatial exponent against ω. It is constant if R is separable.
  Curve slopes;
};

/// On the rings from the third on that are within a band, and the columns from the third on: the
/// window smears the others. log F is linear between 8 evenly spaced values of log ω/f.
inline Separability separability(const SpaceTimeSpectrum& spectrum, const Band& band = {0, 0.35}) {
  std::vector<Index> rings;
  for (Index r = 3; 2 * r < spectrum.side; ++r) {
    if (spectrum.spatial(r) >= band.low && spectrum.spatial(r) <= band.high) rings.push_back(r);
  }
  const Index rows = std::ssize(rings);
  const Index cols = spectrum.power.cols() - 2;
  detail::require(rows >= 4 && cols >= 4, "separability needs blocks of at least 10 frames, and ",
                  "4 rings in the band, which by default takes a side of 18; these have ",
                  spectrum.frames, " and ", rows);
  const Eigen::ArrayXd f = spectrum.spatial(rings);
  const Array<double> power = spectrum.power(rings, Eigen::seqN(2, cols));
  detail::require(power.minCoeff() > 1e-12 * spectrum.power.maxCoeff(),
                  "the video has no power at some frequencies: it is flat, or nothing in it moves");
  const Array<double> logs = power.log10();
  Array<double> residual = logs.colwise() - logs.rowwise().mean();
  residual.rowwise() -= residual.colwise().mean().eval();

  // Columns: log R, log f, and a ramp that starts at each knot.
  constexpr Index ramps = 7;
  const auto speed = [&](Index r, Index w) { return spectrum.temporal(w + 2) / f(r); };
  const double slowest = std::log(speed(rows - 1, 0));
  const double step = (std::log(speed(0, cols - 1)) - slowest) / ramps;
  Matrix<float> table(logs.size(), 2 + ramps);
  std::vector<Index> predictors{1};
  for (Index i = 0; i < logs.size(); ++i) {
    const double place = (std::log(speed(i % rows, i / rows)) - slowest) / step;
    table(i, 0) = static_cast<float>(logs(i));
    table(i, 1) = static_cast<float>(std::log10(f(i % rows)));
    for (Index j = 0; j < ramps; ++j) {
      table(i, 2 + j) = static_cast<float>(std::max(place - static_cast<double>(j), 0.0));
    }
  }
  for (Index j = 0; j < ramps; ++j) predictors.push_back(2 + j);
  const Covariation all = covariation(table);
  const Prediction law = all.predict(0, predictors);
  const double left = std::max(1 - all.explained(law).value_or(1), 0.0);

  Separability result{std::sqrt(residual.square().mean()),
                      std::sqrt(left * all.moments.covariance(0, 0)),
                      -law.weights(1) - 1,
                      {},
                      {}};
  for (Index w = 0; w < cols; ++w) {
    Curve& scaled = result.collapsed.emplace_back();
    Curve plain;
    for (Index r = 0; r < rows; ++r) {
      scaled.add(speed(r, w), power(r, w) * std::pow(f(r), result.exponent + 1));
      plain.add(f(r), power(r, w));
    }
    result.slopes.add(spectrum.temporal(w + 2),
                      detail::power_law(plain, std::vector(rings.size(), 1.0))->exponent);
  }
  return result;
}

}  // namespace striate
