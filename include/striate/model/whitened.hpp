#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "striate/core/eigenpairs.hpp"
#include "striate/preprocess/projection.hpp"

namespace striate::detail {

/// The whitened samples: the only copy of the data that a fit holds.
///
/// Sample i is kept in place i·a mod N, where a/N is near the golden ratio. So the first n places,
/// for any n, are a subsample spread evenly over the source, even one that is sorted or periodic.
template <Real Scalar>
class Whitened {
 public:
  /// Each `run` consecutive items of the source are one sample, and stay together.
  template <class Source>
  [[gnu::cold]] Whitened(const Source& items, Index run, const RowVector<Scalar>& mean,
                         const Matrix<Scalar>& filters)
      : z_(allocate<RowMatrix<Scalar>>(items.count(), filters.rows())), run_(run) {
    const Index samples = count();
    Index stride = std::lround(static_cast<double>(samples) / std::numbers::phi);
    while (std::gcd(stride, samples) != 1) ++stride;
    const Index width = z_.cols();
    for_each_tile<Scalar>(
        items, [&, project = Projector<Scalar>(mean, filters), z = RowMatrix<Scalar>()](
                   ConstTile<Scalar> tile, Index first) mutable {
          z.resize(tile.rows(), width);
          project(tile, z);
          auto place = static_cast<Index>(static_cast<__int128_t>(first / run) * stride % samples);
          for (Index i = 0, item = first % run; i < z.rows(); ++i) {
            std::copy_n(z.data() + i * width, width, z_.data() + (place * run + item) * width);
            if (++item < run) continue;
            item = 0;
            place += place + stride < samples ? stride : stride - samples;
          }
        });
  }

  [[nodiscard]] Index count() const { return z_.rows() / run_; }
  [[nodiscard]] Index dimensions() const { return z_.cols(); }

  /// The items of a subsample, as a source.
  [[nodiscard]] HeldSamples<Scalar> first(Index samples) const {
    return {{z_.data(), samples * run_, z_.cols()}, run_};
  }

  /// C^(-1/2), for the second moments C of a subsample. It makes that exactly white too, except in
  /// directions that it has nearly missed.
  [[nodiscard, gnu::cold]] Matrix<Scalar> rewhitening(Index samples) const {
    const Matrix<Scalar> zero = Matrix<Scalar>::Zero(dimensions(), dimensions());
    const Matrix<Scalar> sums = reduce<Scalar>(
        first(samples), zero, [](ConstTile<Scalar> z, Index /*first*/, Matrix<Scalar>& c) {
          multiply_add(z.transpose(), z, c, Precision::bfloat16);
        });
    const Eigenpairs pairs = eigenpairs(cast<double>(sums));
    Matrix<Scalar> half = cast<Scalar>(pairs.vectors);
    for (Index j = 0; j < dimensions(); ++j) {
      const double variance = pairs.values(j) / static_cast<double>(samples * run_);
      scale(half.col(j), std::pow(std::max(variance, 0.25), -0.25));
    }
    return product(half, half.transpose());
  }

 private:
  RowMatrix<Scalar> z_;
  Index run_;
};

}  // namespace striate::detail
