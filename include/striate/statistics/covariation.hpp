#pragma once

// Linear relations between a few variables, gathered image by image.

#include <Eigen/Cholesky>
#include <algorithm>
#include <optional>
#include <vector>

#include "striate/core/matrix_source.hpp"
#include "striate/preprocess/moments.hpp"

namespace striate {

/// Variable `target` ≈ offset + Σⱼ weights(j) · variable j.
struct Prediction {
  Index target = 0;
  Vector<double> weights;
  double offset = 0;
};

struct Covariation {
  double count = 0;
  Moments moments{};

  void operator+=(const Covariation& other) {
    if (count == 0) return void(*this = other);
    if (other.count == 0) return;
    detail::require(moments.mean.size() == other.moments.mean.size(),
                    "the two have different numbers of variables");
    count += other.count;
    const double share = other.count / count;
    const RowVector<double> step = other.moments.mean - moments.mean;
    moments.covariance =
        (1 - share) * (moments.covariance + share * step.transpose().lazyProduct(step)) +
        share * other.moments.covariance;
    moments.mean += share * step;
  }

  /// Pearson's r. Empty unless both variables vary.
  [[nodiscard]] std::optional<double> correlation(Index i, Index j) const {
    if (count < 2) return std::nullopt;
    const Matrix<double>& c = moments.covariance;
    if (std::min(c(checked(i), i), c(checked(j), j)) <= 0) return std::nullopt;
    return std::clamp(c(i, j) / std::sqrt(c(i, i)) / std::sqrt(c(j, j)), -1.0, 1.0);
  }

  /// The least-squares prediction of one variable from some others.
  [[nodiscard]] Prediction predict(Index target, const std::vector<Index>& from) const {
    detail::require(count > static_cast<double>(from.size()) + 1, "a prediction from ", from.size(),
                    " variables needs more than ", count, " samples");
    Matrix<double> gram(std::ssize(from), std::ssize(from));
    Vector<double> overlap(gram.rows());
    for (Index i = 0; i < gram.rows(); ++i) {
      const auto row = moments.covariance.row(checked(from.data()[i]));
      for (Index j = 0; j <= i; ++j) gram(i, j) = row(from.data()[j]);
      gram(i, i) *= 1 + 1e-10;  // a variable may repeat others
      overlap(i) = row(checked(target));
    }
    const Vector<double> solved = gram.ldlt().solve(overlap);
    Prediction line{checked(target), Vector<double>::Zero(moments.mean.size())};
    for (Index i = 0; i < solved.size(); ++i) line.weights(from.data()[i]) += solved(i);
    line.offset = moments.mean(target) - detail::dot(moments.mean, line.weights);
    return line;
  }

  /// R² of a prediction, which other samples may have made: 1 − its mean square error over the
  /// variance of its target. Empty unless that varies.
  [[nodiscard]] std::optional<double> explained(const Prediction& line) const {
    if (!correlation(line.target, line.target)) return std::nullopt;
    detail::require(line.weights.size() == moments.mean.size(),
                    "the prediction is for another number of variables");
    Vector<double> error = line.weights;
    error(line.target) -= 1;
    const double bias = line.offset + detail::dot(moments.mean, error);
    return 1 - (error.dot(moments.covariance.lazyProduct(error)) + bias * bias) /
                   moments.covariance(line.target, line.target);
  }

 private:
  [[nodiscard]] Index checked(Index i) const {
    detail::require(i >= 0 && i < moments.mean.size(), "there is no variable ", i, " among ",
                    moments.mean.size());
    return i;
  }
};

/// Of the columns of a matrix. Fewer than 2 rows count as none.
Covariation covariation(const auto& table) {
  const Matrix<float>& samples = detail::as_table(table);
  if (samples.rows() < 2) return {};
  return {static_cast<double>(samples.rows()), moments<float>(as_source(samples))};
}

/// Of the squares of responses. These correlate in natural images, where the responses do not.
Covariation energy_covariation(const auto& responses) {
  return covariation(detail::as_table(responses).cwiseAbs2());
}

}  // namespace striate
