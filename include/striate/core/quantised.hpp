#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "striate/core/strided.hpp"
#include "striate/core/threads.hpp"

namespace striate::detail {

/// A matrix as whole numbers from −127 to 127, and for each row the step that they count.
class Quantised {
 public:
  [[gnu::noinline]] void assign(Strided<const float> x) {
    from_ = x;
    bytes_.resize(static_cast<std::size_t>(x.lines * x.length));
    steps_.setZero(x.rows());
    // Magnitudes are ordered as their bits are. So a maximum vectorises, and loses no NaN.
    const auto bits = [](float value) { return std::bit_cast<std::int32_t>(value) & 0x7fffffff; };
    // Adding 1.5 · 2²³ leaves the nearest whole number in the lowest bits.
    const auto nearest = [](float value) {
      return static_cast<std::int8_t>(std::bit_cast<std::int32_t>(value + 0x1.8p23F));
    };
    const Index length = x.length;
    float* steps = steps_.data();
    for (Index line = 0; line < x.lines; ++line) {
      const float* from = x.data + line * x.stride;
      if (x.by_rows) {
        std::int32_t most = 0;
        for (Index i = 0; i < length; ++i) most = std::max(most, bits(from[i]));
        steps[line] = std::bit_cast<float>(most);
      } else {
        STRIATE_SIMD
        for (Index i = 0; i < length; ++i) {
          const std::int32_t most = bits(steps[i]);
          steps[i] = std::bit_cast<float>(most < bits(from[i]) ? bits(from[i]) : most);
        }
      }
    }
    for (float& step : steps_) step = step / 127 + 1e-37F;
    for (Index line = 0; line < x.lines; ++line) {
      const float* from = x.data + line * x.stride;
      std::int8_t* to = bytes_.data() + line * length;
      if (x.by_rows) {
        const float scale = 1 / steps[line];
        STRIATE_SIMD
        for (Index i = 0; i < length; ++i) to[i] = nearest(from[i] * scale);
      } else {
        STRIATE_SIMD
        for (Index i = 0; i < length; ++i) to[i] = nearest(from[i] / steps[i]);
      }
    }
  }

  [[nodiscard]] Strided<const std::int8_t> whole() const {
    return {bytes_.data(), from_.lines, from_.length, from_.length, from_.by_rows};
  }
  [[nodiscard]] const float* steps() const { return steps_.data(); }

  /// What an entry has been rounded to.
  float operator()(Index row, Index col) const {
    const Index i = from_.by_rows ? row * from_.length + col : col * from_.length + row;
    return steps_(row) * static_cast<float>(bytes_[static_cast<std::size_t>(i)]);
  }

 private:
  Strided<const float> from_{};
  std::vector<std::int8_t> bytes_;
  Vector<float> steps_;
};

}  // namespace striate::detail
