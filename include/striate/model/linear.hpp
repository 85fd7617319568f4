#pragma once

#include <utility>

#include "striate/core/matrix_source.hpp"
#include "striate/model/domain.hpp"
#include "striate/model/generalised_gaussian.hpp"
#include "striate/objective/objective.hpp"
#include "striate/preprocess/projection.hpp"

namespace striate {

template <class Model, class Objective>
class Unmixing;
template <class Model, class Objective>
class Eigenproblem;

/// x = As + mean, with no more causes s than dimensions, so that filters recover them:
/// s = W(x − mean).
///
/// As a density, each of the k causes is an independent generalised Gaussian. What they leave of
/// the r directions in which the data varied is Gaussian. So models of the same data share a
/// support, and their likelihoods compare whatever their k.
template <Real S, SampleDomain D = Signals>
class Linear {
 public:
  using Scalar = S;
  using Domain = D;

  /// What is solved to fit this model: see unmixing.hpp and eigenproblem.hpp.
  template <class Objective>
  using Problem = std::conditional_t<SecondOrder<Objective>, Eigenproblem<Linear, Objective>,
                                     Unmixing<Linear, Objective>>;

  using Options = detail::OptionsOf<Domain>;

  /// Everything that a model consists of.
  struct Parts {
    Domain domain;
    RowVector<Scalar> mean;    ///< d
    Matrix<Scalar> filters;    ///< k×d
    Matrix<Scalar> basis;      ///< d×k
    Vector<Scalar> exponents;  ///< k: of each cause's generalised Gaussian.
    /// (r − k)×d: they whiten what the causes leave.
    Matrix<Scalar> residual_filters = Matrix<Scalar>(0, mean.size());
    Matrix<Scalar> residual_basis = Matrix<Scalar>(mean.size(), 0);  ///< d×(r − k)
    double log_volume = 0;  ///< log|det| of both bases together, within their span.
    double variance = 0;    ///< Of the samples, summed over dimensions.
  };

  [[gnu::cold]] explicit Linear(Parts parts) : parts_(std::move(parts)) {
    const Index d = parts_.mean.size();
    const Index k = components();
    const auto is = [](const Matrix<Scalar>& x, Index rows, Index cols) {
      return x.rows() == rows && x.cols() == cols;
    };
    const Index rest = parts_.residual_filters.rows();
    detail::require(k >= 1 && volume(shape()) == d && is(filters(), k, d) && is(basis(), d, k) &&
                        parts_.exponents.size() == k && is(parts_.residual_filters, rest, d) &&
                        is(parts_.residual_basis, d, rest),
                    "the sizes of the model's parts do not agree");
    using detail::all_finite;
    detail::require(all_finite(mean()) && all_finite(filters()) && all_finite(basis()) &&
                        all_finite(parts_.exponents) && all_finite(parts_.residual_filters) &&
                        all_finite(parts_.residual_basis) && std::isfinite(parts_.log_volume) &&
                        std::isfinite(parts_.variance),
                    "the model has values that are not finite in its precision");
    detail::require(
        *std::min_element(parts_.exponents.data(), parts_.exponents.data() + k) >= Scalar(0.05) &&
            parts_.variance > 0,
        "the model's exponents must be at least 0.05, and its variance positive");
  }

  /// Prepares the options of a fit that starts from this model.
  void resume(Options& options) const { detail::resume(domain(), options); }

  [[nodiscard]] const Parts& parts() const { return parts_; }
  [[nodiscard]] const Domain& domain() const { return parts_.domain; }
  [[nodiscard]] const Shape& shape() const { return parts_.domain.shape; }
  [[nodiscard]] Index components() const { return parts_.filters.rows(); }
  [[nodiscard]] const RowVector<Scalar>& mean() const { return parts_.mean; }

  /// W, k×d. The responses (x − mean) Wᵀ have unit variance on the training samples.
  [[nodiscard]] const Matrix<Scalar>& filters() const { return parts_.filters; }

  /// A, d×k, with WA = I. For a partial set it is covariance × Wᵀ, not the pseudo-inverse of W.
  [[nodiscard]] const Matrix<Scalar>& basis() const { return parts_.basis; }

  /// The share of the samples' total variance that each component carries.
  [[nodiscard]] Vector<double> variance_shares() const {
    return basis().template cast<double>().colwise().squaredNorm().transpose() / parts_.variance;
  }

  /// The responses, N×k. A `Sequence` has a row for each item of each run.
  [[nodiscard]] Matrix<Scalar> encode(const Samples<Scalar> auto& samples) const {
    return detail::project(detail::items(domain(), as_source(samples)), mean(), filters());
  }

  /// The samples, N×d, that these responses stand for.
  [[nodiscard]] Matrix<Scalar> decode(const Samples<Scalar> auto& responses) const {
    return detail::superpose(as_source(responses), mean(), basis());
  }

  /// log p(x) = Σᵢ log pᵢ(sᵢ) − log|det A| for each sample, in nats.
  [[nodiscard]] Vector<double> log_density(const Samples<Scalar> auto& samples) const
    requires HasDensity<Domain>
  {
    const auto& source = as_source(samples);
    const auto& items = detail::items(domain(), source);
    detail::require_width(items, mean().size(), "values");
    Matrix<Scalar> scaled(rank(), mean().size());  // gives each cause in units of its scale
    scaled << filters(), parts_.residual_filters;
    double peak = -parts_.log_volume;
    for (Index i = 0; i < rank(); ++i) {
      scaled.row(i) /= static_cast<Scalar>(marginal(i).scale());
      peak += marginal(i).log_peak();
    }
    Vector<double> result = Vector<double>::Constant(items.count(), peak);
    for_each_tile<Scalar>(items, [&, project = detail::Projector<Scalar>(mean(), scaled),
                                  s = Matrix<Scalar>()](ConstTile<Scalar> x, Index first) mutable {
      s.resize(x.rows(), rank());
      project(x, s);
      for (Index i = 0; i < rank(); ++i) {
        s.col(i) = (static_cast<Scalar>(marginal(i).exponent) * s.col(i).array().abs().log()).exp();
        result.segment(first, x.rows()) -= s.col(i).template cast<double>();
      }
    });
    return result;
  }

  /// New samples from the density, count × d.
  [[nodiscard]] Matrix<Scalar> sample(Index count, std::uint64_t seed = 0) const
    requires HasDensity<Domain>
  {
    detail::require(count >= 0, "the count must be at least 0, but is ", count);
    Matrix<Scalar> scaled(mean().size(), rank());
    scaled << basis(), parts_.residual_basis;
    for (Index i = 0; i < rank(); ++i) scaled.col(i) *= static_cast<Scalar>(marginal(i).scale());
    return detail::superpose(Causes{*this, count, seed}, mean(), scaled);
  }

 private:
  [[nodiscard]] Index rank() const { return components() + parts_.residual_filters.rows(); }

  [[nodiscard]] GeneralisedGaussian marginal(Index i) const {
    return {i < components() ? static_cast<double>(parts_.exponents(i)) : 2.0};
  }

  /// Random causes, as a source.
  struct Causes {
    const Linear& model;
    Index samples;
    std::uint64_t seed;

    [[nodiscard]] Index count() const { return samples; }
    [[nodiscard]] Shape shape() const { return {model.rank()}; }
    void write(Index first, Tile<Scalar> tile) const {
      for (Index i = 0; i < tile.rows(); ++i) {
        Random random(seed, static_cast<std::uint64_t>(first + i));
        for (Index j = 0; j < tile.cols(); ++j) {
          tile(i, j) = static_cast<Scalar>(model.marginal(j).draw(random));
        }
      }
    }
  };

  Parts parts_;
};

}  // namespace striate
