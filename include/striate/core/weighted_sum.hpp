#pragma once

#include <algorithm>
#include <vector>

#include "striate/core/types.hpp"

namespace striate::detail {

/// One term of a weighted sum.
template <Real Weight>
struct Weighted {
  Index index;
  Weight weight;
};

/// out[i] = Σ weight · x[index · stride + i], for `count` values of i.
template <Real Scalar, Real Weight>
[[gnu::noinline]] void weighted_sum(const std::vector<Weighted<Weight>>& terms, const Scalar* x,
                                    Index stride, Index count, Scalar* out) {
  const auto in_pieces = [&]<int size>(Index i) {  // whose sums stay in registers
    using Piece = Eigen::Array<Scalar, size, 1>;
    for (; i + size <= count; i += size) {
      Piece sum = Piece::Zero();
      for (const auto& [index, weight] : terms) {
        sum += static_cast<Scalar>(weight) * Piece::Map(x + index * stride + i);
      }
      Piece::Map(out + i) = sum;
    }
    return i;
  };
  constexpr int lanes = std::max(EIGEN_MAX_ALIGN_BYTES, 16) / sizeof(Scalar);
  Index done = in_pieces.template operator()<8 * lanes>(0);
  done = in_pieces.template operator()<2 * lanes>(done);
  in_pieces.template operator()<1>(in_pieces.template operator()<lanes / 2>(done));
}

}  // namespace striate::detail
