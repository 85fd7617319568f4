#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "striate/core/tensor.hpp"

namespace striate::detail {

/// A row of pixels. While all are levels of an 8-bit picture they are kept as bytes, with a table
/// of their values: a quarter of the memory, and the same bits.
class PixelStore {
 public:
  explicit PixelStore(Index capacity = 0) : capacity_(capacity) {}

  void append(const float* pixels, Index count) {
    if (size_ == 0) start();
    if (!bytes_.empty() && !pack(pixels, count)) {
      Picture values = make_tensor<float>(Index{1}, capacity_);
      copy(0, size_, values.data());
      values_ = std::move(values);
      bytes_ = std::vector<std::uint8_t>();
    }
    if (bytes_.empty()) std::copy_n(pixels, count, values_.data() + size_);
    size_ += count;
  }

  /// Applies a function of each pixel alone, once the store is full.
  void transform(const std::function<Picture(Picture)>& f) { values_ = f(std::move(values_)); }

  template <Real Scalar>
  void copy(Index first, Index count, Scalar* out) const {
    const float* values = values_.data();
    if (bytes_.empty()) {
      for (Index i = 0; i < count; ++i) out[i] = values[first + i];
    } else {
      for (Index i = 0; i < count; ++i) {
        out[i] = values[bytes_[static_cast<std::size_t>(first + i)]];
      }
    }
  }

 private:
  void start() {
    bytes_.resize(static_cast<std::size_t>(capacity_));
    values_ = make_tensor<float>(Index{1}, Index{256});
    for (int level = 0; level < 256; ++level) {
      values_.data()[level] = static_cast<float>(level) / 255;
    }
  }

  bool pack(const float* pixels, Index count) {
    std::uint8_t* to = bytes_.data() + size_;
    int inexact = 0;
    for (Index i = 0; i < count; ++i) {
      const int level = static_cast<int>(std::min(std::max(0.0F, pixels[i]), 1.0F) * 255.5F);
      to[i] = static_cast<std::uint8_t>(level);
      inexact |= static_cast<float>(level) / 255 != pixels[i] ? 1 : 0;
    }
    return inexact == 0;
  }

  Index capacity_;
  Index size_ = 0;
  std::vector<std::uint8_t> bytes_;
  Picture values_;  // the table if there are bytes, and otherwise the pixels
};

}  // namespace striate::detail
