#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "striate/core/types.hpp"

namespace striate {

/// How a product treats its factors. Sums are kept in float or better either way.
enum class Precision {
  full,
  bfloat16,  ///< Rounded to 8 significant bits, where `has_bfloat16` says that this is faster.
  /// Whole numbers up to 127, times a step for each row of the left factor and column of the right.
  /// It is twice as fast again, in the same places. For `double` it means `bfloat16`.
  int8,
};

namespace detail {

/// A matrix as BLAS sees it: `lines` runs of `length` contiguous values, `stride` apart. The lines
/// are its rows if `by_rows`, and its columns otherwise.
template <class Element>
struct Strided {
  Element* data;
  Index lines, length, stride;
  bool by_rows;

  [[nodiscard]] Index rows() const { return by_rows ? lines : length; }
  [[nodiscard]] Index cols() const { return by_rows ? length : lines; }
  [[nodiscard]] Strided transposed() const { return {data, lines, length, stride, !by_rows}; }
  [[nodiscard]] Strided columns(Index first, Index count) const {
    if (by_rows) return {data + first, lines, count, stride, true};
    return {data + first * stride, count, length, stride, false};
  }
};

template <class Element, class Expression>
Strided<Element> strided(Expression&& x) {
  using Type = std::remove_cvref_t<Expression>;
  static_assert(Type::InnerStrideAtCompileTime == 1 && !Type::IsVectorAtCompileTime,
                "a product takes matrices, their blocks and their transposes");
  return {x.data(), x.outerSize(), x.innerSize(), x.outerStride(), Type::IsRowMajor != 0};
}

/// The upper half of a float's bits, rounded to nearest.
inline std::uint16_t to_bfloat16(float x) {
  return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(x) + 0x8000U) >> 16U);
}

inline float from_bfloat16(std::uint16_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
}

}  // namespace detail
}  // namespace striate
