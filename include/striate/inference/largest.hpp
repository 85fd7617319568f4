#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "striate/core/threads.hpp"

namespace striate::detail {

/// The i < count whose `score(i)` is largest, or −1 if none is above 0.
///
/// Positive floats are ordered as their bits are. So with i written over the last bits of its
/// score, one vectorised maximum finds both, and scores that differ only there count as equal.
template <Real Scalar>
Index largest(Index count, auto score) {
  using Bits = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;
  const auto end = static_cast<Bits>(count);
  const auto low = static_cast<Bits>(std::bit_ceil(static_cast<std::size_t>(count)) - 1);
  Bits best = 0;
#ifndef __clang__
  STRIATE_OMP("omp simd reduction(max : best)")
#endif
  for (Bits i = 0; i < end; ++i) {
    const Bits key = (__builtin_bit_cast(Bits, score(i)) & ~low) | i;
    best = key > best ? key : best;
  }
  return best > low ? best & low : -1;
}

}  // namespace striate::detail
