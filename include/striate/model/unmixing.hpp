#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "striate/core/algebra.hpp"
#include "striate/core/report.hpp"
#include "striate/model/average.hpp"
#include "striate/model/linear.hpp"
#include "striate/model/marginals.hpp"
#include "striate/model/whitened.hpp"
#include "striate/preprocess/principal_axes.hpp"

namespace striate {

/// Fitting a `Linear` model, as a solver sees it: find k filters W (k×m) for whitened samples of m
/// dimensions, so that the objective of the responses is least.
///
/// Functions that run once and leave their work to others are marked cold, which compiles faster.
template <class Model, class O>
class Unmixing {
 public:
  using Scalar = typename Model::Scalar;
  using Objective = O;

  static_assert(BlockObjective<Objective, Scalar>,
                "a Linear model needs an objective with `void operator()(Block<Scalar>&) const`");

  /// `start`, if there is one, holds k×d filters for the raw samples.
  template <SampleSource<Scalar> Source>
  [[gnu::cold]] Unmixing(const Source& source, const Objective& objective, const Setup& setup,
                         const typename Model::Options& options, const Matrix<Scalar>* start)
      : objective_(objective),
        setup_(sized_like(start, setup)),
        domain_(describe(source, options.shape)),
        axes_(find_axes(detail::items(domain_, source), start)),
        whitened_(detail::items(domain_, source), detail::run(domain_),
                  axes_.mean.template cast<Scalar>(), axes_.template filters<Scalar>(dimensions())),
        start_(start != nullptr ? whiten(*start)
                                : Random(setup.seed).normal<Scalar>(units(), dimensions())),
        warm_(start != nullptr) {}

  /// The filters of a model that is given as a warm start.
  static Matrix<Scalar> parameters(const Model& model) { return model.filters(); }

  [[nodiscard]] Index samples() const { return whitened_.count(); }
  [[nodiscard]] Index units() const { return setup_.components.value_or(dimensions()); }
  [[nodiscard]] Index dimensions() const { return dimensions(axes_.rank()); }

  /// k×m filters to begin with, which need not be orthogonal.
  [[nodiscard]] const Matrix<Scalar>& start() const { return start_; }
  [[nodiscard]] bool warm() const { return warm_; }

  /// One pass, which judges the first `units` rows of `w`.
  [[nodiscard]] Averages<Scalar> average(const Matrix<Scalar>& w, Index units,
                                         const Request& request) const {
    const auto z = whitened_.first(request.samples);
    if (request.samples == samples()) return detail::average(z, objective_, w, units, request);
    // A subsample is whitened again. Its chance correlations would hide a faint non-Gaussianity.
    if (rewhitened_ != request.samples) rewhitening_ = whitened_.rewhitening(request.samples);
    rewhitened_ = request.samples;
    auto averages = detail::average(z, objective_, product(w, rewhitening_), units, request);
    averages.gradient = product(averages.gradient, rewhitening_);
    return averages;
  }

  /// The model with these filters, in canonical form.
  [[gnu::cold]] Model finish(Matrix<Scalar> w, Report& report) const {
    detail::normalise_rows(w);  // unit-variance responses
    double log_volume = axes_.log_volume;
    Matrix<Scalar> dual = w;  // W⁻ᵀ
    if constexpr (Unconstrained<Objective>) dual = inverse_transpose(w, log_volume);
    const Matrix<Scalar> all_basis = detail::cast<Scalar>(axes_.basis);
    Matrix<Scalar> basis = product(all_basis.leftCols(dimensions()), dual.transpose());
    arrange(w, basis);

    Vector<Scalar> exponents(units());
    const auto items = whitened_.first(samples());
    Index unit = 0;
    for (const detail::Marginal& marginal : detail::marginals(items, w)) {
      exponents(unit) = static_cast<Scalar>(
          GeneralisedGaussian::with_mean_absolute(marginal.mean_absolute).exponent);
      if (marginal.looks_gaussian(items.count(), dimensions())) {
        report.gaussian_components.push_back(unit);
      }
      ++unit;
    }
    report.rank = axes_.rank();
    report.dimensions = dimensions();

    // The residual directions: those searched but not used, and then those never searched.
    const Index unused = dimensions() - units();
    Matrix<Scalar> rest = Matrix<Scalar>::Zero(axes_.rank() - units(), axes_.rank());
    const Matrix<Scalar> spare = complement(w);
    for (Index j = 0; j < dimensions() && unused > 0; ++j) {
      std::copy_n(&spare(0, j), unused, &rest(0, j));
    }
    for (Index i = unused; i < rest.rows(); ++i) rest(i, units() + i) = 1;
    const Matrix<Scalar> all_filters = axes_.template filters<Scalar>(axes_.rank());
    return Model({domain_, axes_.mean.template cast<Scalar>(),
                  product(w, all_filters.topRows(dimensions())), std::move(basis), exponents,
                  product(rest, all_filters), product(all_basis, rest.transpose()), log_volume,
                  detail::dot(axes_.basis, axes_.basis)});
  }

 private:
  using Domain = typename Model::Domain;

  static Setup sized_like(const Matrix<Scalar>* start, Setup setup) {
    if (start == nullptr) return setup;
    detail::require(start->rows() >= 1 && start->rows() == setup.components.value_or(start->rows()),
                    "the start has ", start->rows(), " filters, but components is ",
                    setup.components.value_or(1));
    setup.components = start->rows();
    return setup;
  }

  template <class Source>
  [[gnu::cold]] static Domain describe(const Source& source, const Shape& shape) {
    if (shape.empty()) return Domain::of(source, source.shape());
    detail::require(*std::min_element(shape.begin(), shape.end()) >= 1,
                    "the extents in options.model.shape must be positive");
    detail::require_width(source, volume(shape), "values to have the shape in options.model");
    return Domain::of(source, shape);
  }

  [[nodiscard]] Index dimensions(Index rank) const {
    return setup_.dimensions.value_or(setup_.one_by_one ? rank : setup_.components.value_or(rank));
  }

  /// Refuses what it can before the first pass, and the rest as soon as the rank is known.
  template <class Source>
  [[gnu::cold]] PrincipalAxes find_axes(const Source& items, const Matrix<Scalar>* start) const {
    const Index count = items.count();
    const Index width = volume(items.shape());
    detail::require(count >= 2, "a fit needs at least 2 samples, but there are ", count);
    const std::pair<const char*, Index> sizes[] = {{"components", setup_.components.value_or(1)},
                                                   {"dimensions", setup_.dimensions.value_or(1)}};
    for (const auto& [name, size] : sizes) {
      detail::require(size < count || count > width, name, " is ", size, ", but ", count,
                      " samples allow at most ", count - 1);
    }
    detail::require(!setup_.dimensions || sizes[0].second <= sizes[1].second, "components is ",
                    sizes[0].second, ", but dimensions is only ", sizes[1].second);
    if (start != nullptr) {
      detail::require(start->cols() == width, "the start's filters have ", start->cols(),
                      " values, but the samples have ", width);
      detail::require(detail::all_finite(*start), "the start's filters must be finite");
    }
    const Index most = std::min(dimensions(width), std::min(width, count - 1));
    detail::require_memory(static_cast<double>(count) * static_cast<double>(most) * sizeof(Scalar),
                           detail::text("holding ", count, " samples of ", most, " dimensions"));

    PrincipalAxes axes = principal_axes<Scalar>(items);
    for (const auto& [name, size] : sizes) axes.require_rank(size, name);
    const Index searched = dimensions(axes.rank());
    detail::require(!Unconstrained<Objective> || setup_.components.value_or(searched) == searched,
                    "a likelihood needs as many components as dimensions, but there are ",
                    setup_.components.value_or(searched), " and ", searched);
    return axes;
  }

  /// Filters for whitened samples that respond as these do to the raw ones, scaled to unit length.
  [[nodiscard, gnu::cold]] Matrix<Scalar> whiten(const Matrix<Scalar>& filters) const {
    const Matrix<Scalar> all = product(filters, detail::cast<Scalar>(axes_.basis));
    Matrix<Scalar> w(all.rows(), dimensions());
    std::copy_n(all.data(), w.size(), w.data());
    double kept = 0;  // the mean share of a response's variance
    for (Index i = 0; i < w.rows(); ++i) {
      const double length = detail::row_length(w, i);
      detail::require(length > 0 && std::isfinite(length), "filter ", i,
                      " of the start does not respond to the samples");
      kept += std::pow(length / detail::row_length(all, i), 2) / static_cast<double>(w.rows());
    }
    detail::require(setup_.dimensions || kept > 0.9, "only ", 100 * kept,
                    "% of the start lies in the ", dimensions(),
                    " principal directions searched by default: set dimensions");
    detail::normalise_rows(w);
    return w;
  }

  /// W⁻ᵀ = (WWᵀ)⁻¹W. Adds log|det W⁻¹| to `log_volume`.
  static Matrix<Scalar> inverse_transpose(const Matrix<Scalar>& filters, double& log_volume) {
    const Matrix<double> w = detail::cast<double>(filters);
    const auto [values, vectors] = eigenpairs(product(w, w.transpose()));
    log_volume -= values.array().log().sum() / 2;
    const Matrix<double> scaled = vectors * values.cwiseInverse().asDiagonal();
    return detail::cast<Scalar>(product(product(scaled, vectors.transpose()), w));
  }

  /// The objective owns the canonical form, but an order of recovery is kept.
  [[gnu::cold]] void arrange(Matrix<Scalar>& w, Matrix<Scalar>& basis) const {
    if constexpr (requires { objective_.arrange(basis); }) {
      const Arrangement form = objective_.arrange(basis);
      const Matrix<Scalar> found = w;
      const Matrix<Scalar> found_basis = basis;
      for (Index place = 0; place < w.rows(); ++place) {
        const Index unit = setup_.one_by_one ? place : form.order[static_cast<std::size_t>(place)];
        const auto sign = static_cast<Scalar>(form.signs[static_cast<std::size_t>(unit)]);
        for (Index j = 0; j < w.cols(); ++j) w(place, j) = sign * found(unit, j);
        for (Index j = 0; j < basis.rows(); ++j) basis(j, place) = sign * found_basis(j, unit);
      }
    }
  }

  Objective objective_;
  Setup setup_;
  Domain domain_;
  PrincipalAxes axes_;
  detail::Whitened<Scalar> whitened_;
  Matrix<Scalar> start_;
  bool warm_;
  mutable Matrix<Scalar> rewhitening_;  // of the last subsample
  mutable Index rewhitened_ = 0;        // its size
};

}  // namespace striate
