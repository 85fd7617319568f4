#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "striate/core/report.hpp"
#include "striate/model/average.hpp"
#include "striate/model/linear.hpp"
#include "striate/model/marginals.hpp"
#include "striate/model/whitened.hpp"
#include "striate/preprocess/principal_axes.hpp"

namespace striate {

/// Fitting a `Linear` model, as a solver sees it: find k filters W (k×m) for whitened samples of m
/// dimensions, so that the objective of the responses is least.
template <class Model, class O>
class Unmixing {
 public:
  using Scalar = typename Model::Scalar;
  using Objective = O;

  static_assert(BlockObjective<Objective, Scalar>,
                "a Linear model needs an objective with `void operator()(Block<Scalar>&) const`");

  /// `start`, if there is one, holds k×d filters for the raw samples.
  template <SampleSource<Scalar> Source>
  Unmixing(const Source& source, const Objective& objective, const Setup& setup,
           const typename Model::Options& options, const Matrix<Scalar>* start)
      : objective_(objective),
        setup_(sized_like(start, setup)),
        domain_(describe(source, options.shape)),
        axes_(find_axes(detail::items(domain_, source), start)),
        whitened_(detail::items(domain_, source), detail::run(domain_),
                  axes_.mean.template cast<Scalar>(), whitener()),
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
    return detail::average(whitened_.first(request.samples), objective_, w, units, request);
  }

  /// The model with these filters, in canonical form.
  Model finish(Matrix<Scalar> w, Report& report) const {
    for (Index i = 0; i < w.rows(); ++i) w.row(i) /= w.row(i).norm();  // unit-variance responses
    double log_volume = axes_.log_volume;
    Matrix<Scalar> inverse = w.transpose();
    if constexpr (Unconstrained<Objective>) inverse = invert(w, log_volume);
    const Matrix<Scalar> all_basis = axes_.basis.template cast<Scalar>();
    Matrix<Scalar> basis = product(all_basis.leftCols(dimensions()), inverse);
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
    if (unused > 0) rest.topLeftCorner(unused, dimensions()) = complement(w);
    for (Index i = unused; i < rest.rows(); ++i) rest(i, units() + i) = 1;
    const Matrix<Scalar> all_filters = axes_.filters.template cast<Scalar>();
    return Model({domain_, axes_.mean.template cast<Scalar>(),
                  product(w, all_filters.topRows(dimensions())), std::move(basis), exponents,
                  product(rest, all_filters), product(all_basis, rest.transpose()), log_volume,
                  axes_.basis.squaredNorm()});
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
  static Domain describe(const Source& source, const Shape& shape) {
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
  PrincipalAxes find_axes(const Source& items, const Matrix<Scalar>* start) const {
    const Index count = items.count();
    const Index width = volume(items.shape());
    detail::require(count >= 2, "a fit needs at least 2 samples, but there are ", count);
    const std::pair<const char*, Index> sizes[] = {{"components", setup_.components.value_or(1)},
                                                   {"dimensions", setup_.dimensions.value_or(1)}};
    for (const auto& [name, size] : sizes) {
      detail::require(size < count || count > width, name, " is ", size, ", but ", count,
                      " samples allow at most ", count - 1);
    }
    if (start != nullptr) {
      detail::require(start->cols() == width, "the start's filters have ", start->cols(),
                      " values, but the samples have ", width);
      detail::require(detail::all_finite(*start), "the start's filters must be finite");
    }
    const Index most = std::min(dimensions(width), std::min(width, count - 1));
    detail::require_memory(static_cast<double>(count) * static_cast<double>(most) * sizeof(Scalar),
                           detail::text("holding ", count, " samples of ", most, " dimensions"));

    PrincipalAxes axes = principal_axes<Scalar>(moments<Scalar>(items));
    for (const auto& [name, size] : sizes) axes.require_rank(size, name);
    const Index searched = dimensions(axes.rank());
    detail::require(!Unconstrained<Objective> || setup_.components.value_or(searched) == searched,
                    "a likelihood needs as many components as dimensions, but there are ",
                    setup_.components.value_or(searched), " and ", searched);
    return axes;
  }

  [[nodiscard]] Matrix<Scalar> whitener() const {
    Matrix<Scalar> filters = axes_.filters.topRows(dimensions()).template cast<Scalar>();
    detail::require(detail::all_finite(filters),
                    "the samples are too small for the model's precision: rescale them");
    return filters;
  }

  /// Filters for whitened samples that respond as these do to the raw ones, scaled to unit length.
  [[nodiscard]] Matrix<Scalar> whiten(const Matrix<Scalar>& filters) const {
    Matrix<double> w = product(Matrix<double>(filters.template cast<double>()),
                               axes_.basis.leftCols(dimensions()));
    for (Index i = 0; i < w.rows(); ++i) {
      const double length = w.row(i).norm();
      detail::require(length > 0 && std::isfinite(length), "filter ", i,
                      " of the start does not respond to the samples");
      w.row(i) /= length;
    }
    return w.cast<Scalar>();
  }

  /// W⁻¹ = Wᵀ(WWᵀ)⁻¹. Adds log|det W⁻¹| to `log_volume`.
  static Matrix<Scalar> invert(const Matrix<Scalar>& filters, double& log_volume) {
    const Matrix<double> w = filters.template cast<double>();
    const auto [values, vectors] = eigenpairs(product(w, w.transpose()));
    log_volume -= values.array().log().sum() / 2;
    const Matrix<double> scaled = vectors * values.cwiseInverse().asDiagonal();
    return product(w.transpose(), product(scaled, vectors.transpose())).template cast<Scalar>();
  }

  /// The objective owns the canonical form, but an order of recovery is kept.
  void arrange(Matrix<Scalar>& w, Matrix<Scalar>& basis) const {
    if constexpr (requires { objective_.arrange(basis); }) {
      const Arrangement form = objective_.arrange(basis);
      const Matrix<Scalar> found = w;
      const Matrix<Scalar> found_basis = basis;
      for (Index place = 0; place < w.rows(); ++place) {
        const Index unit = setup_.one_by_one ? place : form.order[static_cast<std::size_t>(place)];
        const auto sign = static_cast<Scalar>(form.signs[static_cast<std::size_t>(unit)]);
        w.row(place) = sign * found.row(unit);
        basis.col(place) = sign * found_basis.col(unit);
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
};

}  // namespace striate
