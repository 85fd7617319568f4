#pragma once

// Divisive normalisation (Schwartz & Simoncelli 2001). Each response yᵢ is taken to be Gaussian,
// with the variance vᵢ = σᵢ² + Σⱼ wᵢⱼ yⱼ² that the others predict.

#include <cmath>
#include <utility>
#include <vector>

#include "striate/core/product.hpp"
#include "striate/core/source.hpp"
#include "striate/core/tensor.hpp"

namespace striate {

struct Normalisation {
  Matrix<double> weights;    ///< k×k, at least 0, and 0 on the diagonal. Row i predicts unit i.
  Vector<double> constants;  ///< σ².
  bool converged = true;

  /// yᵢ/√vᵢ, N×k. Its square is the paper's normalised response R.
  [[nodiscard]] Matrix<float> operator()(const auto& table) const {
    const Matrix<float>& responses = detail::as_table(table);
    detail::require(responses.cols() == weights.rows(), "the normalisation is for ", weights.rows(),
                    " units, but there are ", responses.cols());
    detail::require(detail::all_finite(responses), "the responses must be finite");
    const Matrix<double> energies = responses.cast<double>().cwiseAbs2();
    Matrix<double> v = product(energies, weights.transpose());
    v.rowwise() += constants.transpose();
    return (responses.cast<double>().array() / v.array().sqrt()).cast<float>();
  }
};

namespace detail {

/// Minimises the mean of log v + e/v for one unit's energies e, by Fisher scoring within bounds.
/// All energies have a mean of 1, and θ(unit) stands for σ².
class VarianceFit {
 public:
  VarianceFit(const Matrix<float>& energies, Index unit)
      : energies_(&energies),
        unit_(unit),
        theta_(
            Vector<double>::Constant(energies.cols(), 1 / static_cast<double>(energies.cols()))) {
    cost_ = evaluate(theta_);
  }

  /// Returns whether the cost has stopped falling.
  bool run() {
    for (int step = 0; step < 200; ++step) {
      Vector<double> trial = scored();
      double cost = evaluate(trial);
      for (int halvings = 0; !(cost <= cost_); ++halvings) {
        if (halvings == 20) return true;
        trial = (trial + theta_) / 2;
        cost = evaluate(trial);
      }
      theta_ = trial;
      if (std::exchange(cost_, cost) - cost < 1e-6) return true;
    }
    return false;
  }

  [[nodiscard]] const Vector<double>& theta() const { return theta_; }

 private:
  // Responses that are all exactly zero, as in a flat sky, would pull σ² down without end.
  static constexpr double least_constant = 1e-6;

  /// Scales θ to its best size, at which e/v has a mean of 1, and leaves 1/v in `inverse_`.
  double evaluate(Vector<double>& theta) {
    const Matrix<float>& e = *energies_;
    inverse_.setConstant(e.rows(), static_cast<float>(theta(unit_)));
    for (Index j = 0; j < e.cols(); ++j) {
      if (j != unit_ && theta(j) > 0) add_scaled(theta(j), e.col(j), inverse_);
    }
    inverse_ = inverse_.cwiseInverse();
    const double size = e.col(unit_).cwiseProduct(inverse_).cast<double>().mean();
    theta *= size;
    scale(inverse_, 1 / size);
    return 1 - inverse_.array().log().cast<double>().mean();
  }

  /// The minimum of the quadratic model, over the weights that are positive or want to be.
  [[nodiscard]] Vector<double> scored() const {
    const Matrix<float>& e = *energies_;
    const Vector<float> pull =
        (e.col(unit_).array() * inverse_.array() - 1) * inverse_.array();  // −∂cost/∂v
    std::vector<Index> free;
    std::vector<double> slopes;
    for (Index j = 0; j < e.cols(); ++j) {
      const double slope = j == unit_ ? sum(pull) : dot(e.col(j), pull);
      if (theta_(j) == 0 && slope <= 0) continue;
      free.push_back(j);
      slopes.push_back(slope);
    }
    const Matrix<double> fisher = information(free);
    Vector<double> theta = theta_;
    for (int sweep = 0; sweep < 200; ++sweep) {
      for (Index i = 0; const Index j : free) {
        const double wanted = theta(j) + slopes.data()[i] / fisher(i, i);
        const double step = std::max(wanted, j == unit_ ? least_constant : 0) - theta(j);
        theta(j) += step;
        add_scaled(-step, fisher.col(i++).data(), slopes.data(), fisher.rows());
      }
    }
    return theta;
  }

  /// Σ (∂v/∂θ)(∂v/∂θ)ᵀ / v².
  [[nodiscard]] Matrix<double> information(const std::vector<Index>& free) const {
    Matrix<float> sums = Matrix<float>::Zero(std::ssize(free), std::ssize(free));
    Matrix<float> x;
    for (Index top = 0; top < inverse_.size(); top += 1024) {
      const auto inverse = inverse_.segment(top, std::min<Index>(1024, inverse_.size() - top));
      x.resize(inverse.size(), sums.cols());
      for (Index i = 0; const Index j : free) {
        x.col(i) = inverse;
        if (j != unit_) x.col(i).array() *= energies_->col(j).segment(top, x.rows()).array();
        ++i;
      }
      multiply_add(x.transpose(), x, sums);
    }
    return cast<double>(sums);
  }

  const Matrix<float>* energies_;
  Index unit_;
  Vector<double> theta_;
  Vector<float> inverse_;
  double cost_ = 0;
};

}  // namespace detail

/// The weights and constants of the greatest likelihood, for N×k responses with no mean.
Normalisation fit_normalisation(const auto& table) {
  const Matrix<float>& responses = detail::as_table(table);
  const Index k = responses.cols();
  detail::require(k >= 1 && responses.rows() > k, "normalising ", k,
                  " units needs more samples than that, but there are ", responses.rows());
  detail::require(detail::all_finite(responses), "the responses must be finite");
  Matrix<float> energies(responses.rows(), k);
  Vector<double> means(k);
  for (Index j = 0; j < k; ++j) {
    const Vector<double> squares = responses.col(j).cast<double>().cwiseAbs2();
    means(j) = squares.mean();
    detail::require(means(j) > 0, "unit ", j, " never responds");
    energies.col(j) = (squares / means(j)).cast<float>();
  }
  Normalisation result{Matrix<double>(k, k), Vector<double>(k)};
  const Index unfinished = detail::sum_jobs(k, [&](Index i) -> Index {
    detail::VarianceFit fit(energies, i);
    const bool converged = fit.run();
    result.weights.row(i) = means(i) * fit.theta().cwiseQuotient(means);
    result.weights(i, i) = 0;
    result.constants(i) = means(i) * fit.theta()(i);
    return converged ? 0 : 1;
  });
  result.converged = unfinished == 0;
  return result;
}

}  // namespace striate
