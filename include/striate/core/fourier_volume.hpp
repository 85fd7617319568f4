#pragma once

#include <vector>

#include "striate/core/half_plane.hpp"

namespace striate::detail {

/// The Fourier coefficients of a clip, or of an image as a clip of one frame.
class FourierVolume {
 public:
  /// The transform of the frames `pixels(t)`, which are functions of y and x.
  FourierVolume(const Extents& size, const auto& pixels) : size_(size) {
    require_memory(8 * static_cast<double>(size[0]) * static_cast<double>(size[1] + 32) *
                       static_cast<double>(size[2] + 32),
                   "a Fourier transform");
    for (Index t = 0; t < size[0]; ++t) frames_.emplace_back(size[1], size[2]);
    run_jobs(size[0],
             [&](Index t, int /*thread*/) { frame(t).analyse(size[1], size[2], pixels(t)); });
    transform_time(false);
  }

  /// Of values in reading order, less a constant.
  static FourierVolume of(const float* values, const Extents& size, float less = 0) {
    return {size, [=](Index t) {
              return [first = values + t * size[1] * size[2], width = size[2], less](
                         Index y, Index x) { return first[y * width + x] - less; };
            }};
  }

  /// Calls `visit(t, ky, kx)` for the coefficients that are held, which are those with ky from 0 to
  /// height/2.
  void for_each(const auto& visit) const {
    for (Index t = 0; t < size_[0]; ++t) {
      for (Index top = 0; top <= size_[1] / 2; top += lanes) {
        const Index end = std::min(top + lanes, size_[1] / 2 + 1);
        for (Index kx = 0; kx < size_[2]; ++kx) {
          for (Index ky = top; ky < end; ++ky) visit(t, ky, kx);
        }
      }
    }
  }

  /// The coefficients of one temporal frequency.
  [[nodiscard]] const HalfPlane<float>& plane(Index t) const { return frames_.data()[t]; }

  [[nodiscard]] std::complex<double> get(Index t, Index ky, Index kx) const {
    const Wave<float>& wave = plane(t).band(ky / lanes)[kx];
    return {wave.re.lanes[ky % lanes], wave.im.lanes[ky % lanes]};
  }

  void set(Index t, Index ky, Index kx, std::complex<double> value) {
    Wave<float>& wave = frame(t).band(ky / lanes)[kx];
    wave.re.lanes[ky % lanes] = static_cast<float>(value.real());
    wave.im.lanes[ky % lanes] = static_cast<float>(value.imag());
  }

  /// Writes the inverse transform in reading order. The coefficients are lost.
  void invert(float* values) {
    transform_time(true);
    const Pack<float> scale = 1 / static_cast<double>(size_[0] * size_[1] * size_[2]);
    run_jobs(size_[0], [&](Index t, int /*thread*/) {
      frame(t).synthesise([&](Index b, Index kx) { return frame(t).band(b)[kx] *= scale; },
                          size_[1], size_[2], values + t * size_[1] * size_[2]);
    });
  }

 private:
  static constexpr Index lanes = HalfPlane<float>::lanes;

  HalfPlane<float>& frame(Index t) { return frames_.data()[t]; }

  /// The inverse is the same sum, read at negative times.
  void transform_time(bool inverse) {
    const Index n = size_[0];
    if (n == 1) return;
    run_jobs(frame(0).bands(), [&](Index b, int /*thread*/) {
      const auto [in, out] = scratch_lines<float>(n);
      for (Index kx = 0; kx < size_[2]; ++kx) {
        for (Index t = 0; t < n; ++t) in[t] = frame(t).band(b)[kx];
        fft<float>(in, out, n);
        for (Index t = 0; t < n; ++t) frame(t).band(b)[kx] = out[inverse && t > 0 ? n - t : t];
      }
    });
  }

  Extents size_;
  std::vector<HalfPlane<float>> frames_;
};

}  // namespace striate::detail
