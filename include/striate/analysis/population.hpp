#pragma once

// Statistics over the units of a bank. A unit without a value is left out, and each result says
// how many were not.

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "striate/analysis/measures.hpp"
#include "striate/core/quantile.hpp"

namespace striate {

/// One property of each unit, where it has it.
using Column = std::vector<std::optional<double>>;

inline Column column(const std::vector<Measures>& bank,
                     const std::function<std::optional<double>(const Measures&)>& property) {
  Column values(bank.size());
  std::transform(bank.begin(), bank.end(), values.begin(), property);
  return values;
}

/// f(a, b) for each unit that has both, where that is finite.
inline Column combined(const Column& a, const Column& b,
                       const std::function<double(double, double)>& f) {
  detail::require(a.size() == b.size(), "the columns have ", a.size(), " and ", b.size(), " units");
  Column values(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] && b[i] && std::isfinite(f(*a[i], *b[i]))) values[i] = f(*a[i], *b[i]);
  }
  return values;
}

inline Column logarithms(const Column& x) {
  return combined(x, x, [](double value, double /*same*/) { return std::log(value); });
}

/// The values that there are.
inline std::vector<double> defined(const Column& x) {
  std::vector<double> values;
  for (const auto& value : x) {
    if (value) values.push_back(*value);
  }
  return values;
}

struct Statistic {
  std::optional<double> value{};
  Index count = 0;  ///< The units that it rests on.
};

/// Interpolated between the two nearest values.
inline Statistic quantile(const Column& x, double share) {
  detail::require(share >= 0 && share <= 1, "the share must be from 0 to 1, but is ", share);
  std::vector<double> values = defined(x);
  if (values.empty()) return {};
  return {detail::quantile(values, share), std::ssize(values)};
}

inline Statistic median(const Column& x) { return quantile(x, 0.5); }

/// Pearson's r, and the least-squares slope of y on x.
struct Regression {
  Statistic r, slope;
};

inline Regression regression(const Column& x, const Column& y) {
  const auto centred = [](const Column& own, const Column& other) -> Vector<double> {
    const auto values = defined(combined(own, other, [](double a, double /*b*/) { return a; }));
    const auto all = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
    if (values.empty() || all.minCoeff() == all.maxCoeff()) return all * 0;
    return all - all.mean();
  };
  const Vector<double> dx = centred(x, y);
  const Vector<double> dy = centred(y, x);
  Regression line{{.count = dx.size()}, {.count = dx.size()}};
  if (dx.size() < 3 || dx.norm() == 0) return line;
  line.slope.value = dx.dot(dy) / dx.squaredNorm();
  if (dy.norm() > 0) line.r.value = dx.dot(dy) / (dx.norm() * dy.norm());
  return line;
}

/// The statistics of van Hateren & Ruderman (1998), for basis functions and their filters.
struct MotionStatistics {
  struct Bank {
    Regression frequencies;  ///< Temporal on spatial frequency.
    Regression velocity;     ///< The logarithm of velocity on that of spatial frequency.
    Statistic selectivity;   ///< The median direction selectivity.
    Statistic drift;         ///< The median of group over phase velocity, among directional units.
  };
  Bank basis, filters;
  Statistic spatial_ratio, temporal_ratio;  ///< Medians of the filter's over the basis function's.
  /// r between the two orientations, with the filter's taken within 90° of the basis function's.
  /// Unrelated orientations give 0.71.
  Statistic orientation;
  Statistic orientation_gap;  ///< The median angle between them, in degrees.
  Statistic velocity;         ///< r between the logarithms of the two velocities.
};

/// The columns that most statistics are about.
struct PeakColumns {
  Column spatial, temporal, orientation, velocity;

  explicit PeakColumns(const std::vector<Measures>& bank)
      : spatial(column(bank, [](const Measures& m) { return m.peak.spatial_frequency; })),
        temporal(column(bank, [](const Measures& m) { return m.peak.temporal_frequency; })),
        orientation(column(bank, [](const Measures& m) { return m.peak.orientation; })),
        velocity(column(bank, [](const Measures& m) { return m.peak.velocity; })) {}
};

inline MotionStatistics motion_statistics(const std::vector<Measures>& basis,
                                          const std::vector<Measures>& filters) {
  const auto within = [](const std::vector<Measures>& bank) -> MotionStatistics::Bank {
    const PeakColumns peaks(bank);
    const Column group = column(bank, [](const Measures& m) {
      return m.peak.directional() ? m.group_velocity : std::nullopt;
    });
    return {regression(peaks.spatial, peaks.temporal),
            regression(logarithms(peaks.spatial), logarithms(peaks.velocity)),
            median(column(bank, [](const Measures& m) { return m.peak.direction_selectivity; })),
            median(combined(group, peaks.velocity, std::divides<>()))};
  };
  const PeakColumns a(basis);
  const PeakColumns w(filters);
  const Column turn = combined(w.orientation, a.orientation, [](double to, double from) {
    return std::remainder(to - from, 180);
  });
  return {
      within(basis),
      within(filters),
      median(combined(w.spatial, a.spatial, std::divides<>())),
      median(combined(w.temporal, a.temporal, std::divides<>())),
      regression(a.orientation, combined(a.orientation, turn, std::plus<>())).r,
      median(combined(turn, turn, [](double angle, double /*same*/) { return std::abs(angle); })),
      regression(logarithms(a.velocity), logarithms(w.velocity)).r};
}

/// The one velocity that best accounts for the movement of all units. Stripes show only the part
/// of a movement that crosses them, so it takes several orientations.
inline std::optional<Velocity> common_velocity(const std::vector<Measures>& bank) {
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();  // least squares for f_t + v·f = 0
  for (const Measures& unit : bank) {
    if (!unit.peak.direction && unit.peak.velocity != 0.0) continue;
    sums += unit.peak.frequency.matrix() * unit.peak.frequency.matrix().transpose();
  }
  const double determinant = sums(1, 1) * sums(2, 2) - sums(1, 2) * sums(1, 2);
  if (!(determinant > 1e-6 * std::pow(sums(1, 1) + sums(2, 2), 2))) return std::nullopt;
  return Velocity{(sums(1, 2) * sums(0, 1) - sums(1, 1) * sums(0, 2)) / determinant,
                  (sums(2, 2) * sums(0, 1) - sums(1, 2) * sums(0, 2)) / determinant};
}

}  // namespace striate
