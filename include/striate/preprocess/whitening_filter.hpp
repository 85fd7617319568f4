#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "striate/core/source.hpp"
#include "striate/core/tensor.hpp"

namespace striate {
namespace detail {

inline constexpr Index filter_reach = 16;
inline constexpr Index filter_taps = 2 * filter_reach + 1;

/// The pixel that shows at place i, when a line is mirrored at its ends again and again.
inline Index mirrored(Index i, Index extent) {
  if (i < 0) i = -1 - i;
  if (i >= 2 * extent) i %= 2 * extent;
  return std::min(i, 2 * extent - 1 - i);
}

/// The lower half of the kernel whose response is exact at the multiples of 1/33 cycle per pixel.
[[gnu::cold]] inline std::vector<float> whitening_kernel(double cutoff) {
  const auto wave = [](Index frequency, Index place) {
    return std::cos(2 * std::numbers::pi * static_cast<double>(frequency * place) / filter_taps);
  };
  std::vector<float> kernel((filter_reach + 1) * filter_taps);
  for (Index u = 0; u <= filter_reach; ++u) {
    for (Index x = 0; x < filter_taps; ++x) {
      double across = 0;
      for (Index v = -filter_reach; v <= filter_reach; ++v) {
        const double f = std::hypot(u, v) / filter_taps;
        across += f * std::exp(-std::pow(f / cutoff, 4)) * wave(v, x - filter_reach);
      }
      for (Index y = 0; y <= filter_reach; ++y) {
        kernel.data()[y * filter_taps + x] +=
            static_cast<float>((u == 0 ? 1 : 2) * wave(u, y) * across);
      }
    }
  }
  return kernel;
}

}  // namespace detail

/// Olshausen & Field's (1997) whitening, high-cut filter f · exp(−(f/cutoff)⁴), with f in cycles
/// per pixel. The image is mirrored at its edges. The result has unit variance, unless it is flat.
/// A row may hold several `channels` for each pixel.
[[gnu::cold]] inline Picture whitening_filter(Picture image, double cutoff = 0.39,
                                              Index channels = 1) {
  using detail::filter_reach;
  using detail::mirrored;
  detail::require(cutoff >= 0.05 && cutoff <= 100, "the cutoff must be from 0.05 to 100, but is ",
                  cutoff);
  if (image.size() == 0) return image;
  const Index rows = detail::extent(image, 0);
  const Index cols = detail::extent(image, 1);
  detail::require(channels >= 1 && cols % channels == 0, "a row of ", cols,
                  " values does not hold ", channels, " channels");
  detail::require_finite<float>({image.data(), rows, cols}, 0, "pixels");
  // Each channel loses its first value, so that a flat one gives exactly zero.
  const Index wide = cols + 2 * filter_reach * channels;
  std::vector<float> padded(static_cast<std::size_t>(rows * wide));
  for (Index x = 0; x < wide; ++x) {
    const Index from =
        mirrored(x / channels - filter_reach, cols / channels) * channels + x % channels;
    for (Index y = 0; y < rows; ++y) {
      padded.data()[y * wide + x] = image.data()[y * cols + from] - image.data()[x % channels];
    }
  }

  thread_local std::pair<double, std::vector<float>> kernel;  // kept for a clip's next frame
  if (kernel.first != cutoff) kernel = {cutoff, detail::whitening_kernel(cutoff)};
  std::vector<float> line(static_cast<std::size_t>(wide));
  double squares = 0;
  for (Index y = 0; y < rows; ++y) {
    float* out = image.data() + y * cols;
    std::fill_n(out, cols, 0.0F);
    const float* weight = kernel.second.data();
    for (Index dy = 0; dy <= filter_reach; ++dy) {
      std::copy_n(padded.data() + mirrored(y + dy, rows) * wide, wide, line.data());
      if (dy > 0) {
        detail::add_scaled(1.0F, padded.data() + mirrored(y - dy, rows) * wide, line.data(), wide);
      }
      for (Index dx = 0; dx < detail::filter_taps; ++dx) {
        detail::add_scaled(*weight++, line.data() + dx * channels, out, cols);
      }
    }
    for (Index x = 0; x < cols; ++x) squares += double{out[x]} * double{out[x]};
  }
  const double deviation = std::sqrt(squares / static_cast<double>(image.size()));
  if (deviation > 0) {
    detail::scale(image.data(), std::ssize(image), static_cast<float>(1 / deviation), 0.0F);
  }
  return image;
}

}  // namespace striate
