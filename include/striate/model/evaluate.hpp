#pragma once

#include "striate/model/average.hpp"
#include "striate/model/linear.hpp"

namespace striate {

/// An objective on any samples, such as held-out ones: each unit's terms, as a mean over items. On
/// the training samples their mean is the report's objective. For `Slowness` they are the Δ values.
template <class Objective, Real Scalar, class Domain>
Vector<double> evaluate(const Objective& objective, const Linear<Scalar, Domain>& model,
                        const Samples<Scalar> auto& samples) {
  static_assert(!Unconstrained<Objective>, "a likelihood is measured by the model's log_density");
  const auto& source = as_source(samples);
  const auto& items = detail::items(model.domain(), source);
  detail::require(source.count() >= 1, "there are no samples");
  const Index k = model.components();
  const Index run = items.count() / source.count();
  const auto judge = detail::sized(objective, k, run);
  auto y = detail::allocate<RowMatrix<Scalar>>(items.count(), k);
  detail::project(items, model.mean(), model.filters(), y);
  return detail::average<Scalar>({{y.data(), y.rows(), k}, run}, judge,
                                 Matrix<Scalar>::Identity(k, k), k, {source.count()})
      .value;
}

}  // namespace striate
