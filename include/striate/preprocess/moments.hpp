#pragma once

#include "striate/core/memory.hpp"
#include "striate/core/pass.hpp"

namespace striate {

/// The mean and covariance of N samples, both divided by N.
struct Moments {
  RowVector<double> mean;
  Matrix<double> covariance;
};

/// One pass, summed in double whatever `Scalar` is. A covariance squares the range of the data's
/// amplitudes, so in float a weak direction could not be told from an absent one.
template <Real Scalar, SampleSource<Scalar> Source>
[[gnu::cold]] Moments moments(const Source& source) {
  const Index count = source.count();
  const Index width = volume(source.shape());
  detail::require(count >= 2, "a covariance needs at least 2 samples, but there are ", count);
  detail::require(width >= 1, "the samples hold no values");
  const double matrix_bytes = 8 * static_cast<double>(width) * static_cast<double>(width);
  detail::require_memory((4 + detail::thread_count()) * matrix_bytes,
                         detail::text("the covariance of ", width, " dimensions"));

  // Sums are taken about the first sample. Then a large offset cancels no digits, and a constant
  // column has a variance of exactly zero.
  RowMatrix<Scalar> buffer;
  RowVector<double> origin(width);
  std::copy_n(detail::read(source, 0, 1, buffer).data(), width, origin.data());

  struct Sums : Moments {
    void operator+=(const Sums& other) {
      detail::add_scaled(1, other.mean, mean);
      detail::add_scaled(1, other.covariance, covariance);
    }
  };
  const auto kernel = [&origin, width, x = Matrix<double>()](ConstTile<Scalar> tile,
                                                             Index /*first*/, Sums& sums) mutable {
    x.resize(width, tile.rows());
    for (Index i = 0; i < tile.rows(); ++i) {
      const Scalar* sample = tile.data() + i * width;
      double* shifted = x.data() + i * width;
      STRIATE_SIMD
      for (Index j = 0; j < width; ++j) {
        shifted[j] = static_cast<double>(sample[j]) - origin(j);
        sums.mean(j) += shifted[j];
      }
    }
    sums.covariance.template selfadjointView<Eigen::Lower>().rankUpdate(x);
  };
  Moments result = reduce<Scalar>(
      source, Sums{{RowVector<double>::Zero(width), Matrix<double>::Zero(width, width)}}, kernel);

  detail::scale(result.mean, 1 / static_cast<double>(count));
  for (Index j = 0; j < width; ++j) {
    for (Index i = j; i < width; ++i) {
      result.covariance(j, i) = result.covariance(i, j) =
          result.covariance(i, j) / static_cast<double>(count) - result.mean(i) * result.mean(j);
    }
  }
  detail::add_scaled(1, origin, result.mean);
  detail::require(detail::all_finite(result.covariance),
                  "the samples are too large to square: rescale them");
  return result;
}

}  // namespace striate
