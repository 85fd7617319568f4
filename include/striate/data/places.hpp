#pragma once

#include <algorithm>
#include <cstdint>

#include "striate/core/random.hpp"

namespace striate::detail {

/// Where samples are cut. All positions are numbered and divided into `count` equal stretches, and
/// sample i lies at a random place in stretch i. So the samples cover the positions evenly, none
/// occurs twice, and each depends only on the seed and its number.
class Places {
 public:
  Places() = default;
  Places(Index positions, Index wanted, std::uint64_t seed)
      : positions_(positions), count_(std::min(wanted, positions)), seed_(seed) {}

  [[nodiscard]] Index count() const { return count_; }

  /// The position of a sample. It rises with the sample's number.
  Index operator[](Index sample) const {
    const auto stretch = [&](Index i) {  // ⌊i · positions / count⌋, whose product needs 128 bits
      return static_cast<Index>(static_cast<__int128_t>(i) * positions_ / count_);
    };
    const Index begin = stretch(sample);
    return begin +
           Random(seed_, static_cast<std::uint64_t>(sample)).below(stretch(sample + 1) - begin);
  }

  /// How many samples lie before a position.
  [[nodiscard]] Index before(Index position) const {
    Index low = 0;
    for (Index high = count_; low < high;) {
      const Index middle = low + (high - low) / 2;
      if ((*this)[middle] < position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  Index positions_ = 0;
  Index count_ = 0;
  std::uint64_t seed_ = 0;
};

/// The positions that a window has along one axis.
inline Index positions(Index extent, Index window) {
  return std::max<Index>(extent - window + 1, 0);
}

}  // namespace striate::detail
