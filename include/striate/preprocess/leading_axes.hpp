#pragma once

#include <cmath>

#include "striate/core/lanczos.hpp"
#include "striate/preprocess/principal_axes.hpp"

namespace striate {

/// Only the first `count` principal axes, which for wide samples is far quicker than all. The
/// covariance is summed in the samples' own precision if that resolves the weakest of them.
template <Real Scalar, SampleSource<Scalar> Source>
[[gnu::cold]] PrincipalAxes leading_axes(const Source& source, Index count,
                                         bool rough = std::same_as<Scalar, float>) {
  Moments all = rough ? detail::rough_moments<Scalar>(source) : moments<Scalar>(source);
  const auto start_again = [&] {
    all = {};
    return rough ? leading_axes<Scalar>(source, count, false) : principal_axes<Scalar>(source);
  };
  if (!detail::all_finite(all.covariance)) return start_again();
  const Eigenpairs pairs = detail::leading_eigenpairs(
      all.mean.size(), count, 1e-3,
      [&](const Matrix<double>& x) { return detail::symmetric_times(all.covariance, x); },
      std::identity());
  const double least = rough ? std::max(1e-4 * (pairs.values(0) + all.mean.squaredNorm()), 1e-30)
                             : 1e-9 * pairs.values(0);
  if (!(pairs.values(count - 1) > least)) return start_again();

  PrincipalAxes axes{all.mean, pairs.vectors, pairs.vectors, 0, all.covariance.trace(), false};
  for (Index i = 0; i < count; ++i) {
    const double deviation =
        std::copysign(std::sqrt(pairs.values(i)), detail::peak(pairs.vectors.col(i)));
    detail::scale(axes.dual.col(i), 1 / deviation);
    detail::scale(axes.basis.col(i), deviation);
    axes.log_volume += std::log(std::abs(deviation));
  }
  return axes;
}

}  // namespace striate
