#pragma once

// The Fourier transform of a real image, as lines for the one FFT. Its callers' steps are fused
// into the reading and writing of those lines.

#include <cstring>
#include <memory>

#include "striate/core/fft.hpp"
#include "striate/core/memory.hpp"
#include "striate/core/threads.hpp"

namespace striate::detail {

/// Two lines of n waves that belong to the calling thread, until it asks again.
template <Real Scalar>
std::array<Wave<Scalar>*, 2> scratch_lines(Index n) {
  thread_local std::vector<Wave<Scalar>> both;
  if (std::ssize(both) < 2 * n + 5) both.resize(static_cast<std::size_t>(2 * n + 5));
  return {both.data(), both.data() + n + 5};  // the gap keeps them in different cache sets
}

/// The coefficients F(ky, kx) of a real height × width array, for ky from 0 to height/2. The others
/// are their conjugates. A band has consecutive ky in its lanes, and a wave for each kx.
template <Real Scalar>
class HalfPlane {
 public:
  using Line = Wave<Scalar>*;
  static constexpr Index lanes = Pack<Scalar>::width;

  HalfPlane(Index height, Index width) : height_(height), width_(width) {
    require_memory(static_cast<double>(bands()) * static_cast<double>(stride()) * 2 * pack_bytes,
                   "a Fourier transform");
    keep_scratch_memory();
    waves_ = std::make_unique_for_overwrite<Wave<Scalar>[]>(
        static_cast<std::size_t>(bands() * stride()));
  }

  [[nodiscard]] Index height() const { return height_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index rows() const { return height_ / 2 + 1; }
  [[nodiscard]] Index bands() const { return (rows() + lanes - 1) / lanes; }
  [[nodiscard]] Line band(Index b) const { return waves_.get() + b * stride(); }

  /// Transforms `pixel(y, x)`, which has `high` × `wide` values and zeros beyond. Each band's
  /// coefficients go to `take(b, line)`, on any thread, and are not kept.
  void analyse(Index high, Index wide, const auto& pixel, const auto& take) {
    share(strips(), [&](Index strip) {
      const auto [in, out] = scratch_lines<Scalar>(height_);
      const Index left = 2 * lanes * strip;
      const Index count = std::clamp<Index>(wide - left, 0, 2 * lanes);
      std::fill(in + (count == 2 * lanes ? high : 0), in + height_, Wave<Scalar>{0, 0});
      const auto read = [&, pixel, lines = in](auto columns) {
        for (Index y = 0; y < high; ++y) {
          auto* to = reinterpret_cast<Scalar*>(lines + y);
          STRIATE_SIMD
          for (Index j = 0; j < Index{columns}; ++j) to[j] = pixel(y, left + j);
        }
      };
      count == 2 * lanes ? read(std::integral_constant<Index, 2 * lanes>{}) : read(count);
      fft<Scalar>(in, out, height_);
      separate(out, left);
    });
    share(bands(), [&](Index b) {
      const Line out = scratch_lines<Scalar>(width_)[0];
      fft<Scalar>(band(b), out, width_);
      take(b, out);
    });
  }

  /// The same, but the coefficients are kept.
  void analyse(Index high, Index wide, const auto& pixel) {
    analyse(high, wide, pixel, [&](Index b, Line line) { std::copy_n(line, width_, band(b)); });
  }

  /// Writes the first `high` × `wide` values of Σ coefficient(b, kx) exp(2πi f·p), which is height
  /// × width times the inverse transform. What this plane held is lost, but `coefficient` may read
  /// it.
  void synthesise(const auto& coefficient, Index high, Index wide, Scalar* values) {
    share(bands(), [&](Index b) { invert_band(b, coefficient); });
    invert_columns(high, wide, values);
  }

  /// The two halves of that. `take` may call the first, while its line is still in the cache.
  void invert_band(Index b, const auto& coefficient) {
    const Line in = scratch_lines<Scalar>(width_)[1];
    for (Index k = 0; k < width_; ++k) in[k] = conj(coefficient(b, k));
    fft<Scalar>(in, band(b), width_);
    std::fill(band(b) + width_, band(b) + stride(), Wave<Scalar>{0, 0});
  }

  void invert_columns(Index high, Index wide, Scalar* values) const {
    share((wide + 2 * lanes - 1) / (2 * lanes), [&](Index strip) {
      const auto [in, out] = scratch_lines<Scalar>(height_);
      const Index left = 2 * lanes * strip;
      combine(left, in);
      fft<Scalar>(in, out, height_);
      const auto write = [&, from = out](auto bytes) {
        for (Index y = 0; y < high; ++y) std::memcpy(values + y * wide + left, from + y, bytes);
      };
      left + 2 * lanes <= wide ? write(std::integral_constant<std::size_t, 2 * pack_bytes>{})
                               : write(static_cast<std::size_t>(wide - left) * sizeof(Scalar));
    });
  }

 private:
  /// A small plane is done before another thread could wake.
  void share(Index count, const auto& work) const {
    if (height_ * width_ >= 1 << 17) {
      return run_jobs(count, [&](Index job, int /*thread*/) { work(job); });
    }
    for (Index job = 0; job < count; ++job) work(job);
  }

  // Columns are transformed in strips. Half of a strip is the real part a of a line, and the other
  // half its imaginary part b, so the line's transform is Z = A + iB.
  [[nodiscard]] Index strips() const { return (width_ + 2 * lanes - 1) / (2 * lanes); }
  [[nodiscard]] Index stride() const { return 2 * lanes * strips() + 1; }

  /// Re A, Im A, Re B and Im B, for the columns of one strip and the frequencies of one band.
  using Squares = Pack<Scalar>[4][lanes];

  /// A(k) = (Z(k) + Z*(−k))/2 and B(k) = (Z(k) − Z*(−k))/2i, into the bands.
  [[gnu::noinline]] void separate(const Wave<Scalar>* z, Index left) {
    for (Index b = 0; b < bands(); ++b) {
      Squares s;
      for (Index i = 0; i < lanes; ++i) {
        const Index k = std::min(b * lanes + i, rows() - 1);
        const Wave<Scalar>& mirror = z[k == 0 ? 0 : height_ - k];
        s[0][i] = (z[k].re + mirror.re) * 0.5;
        s[1][i] = (z[k].im - mirror.im) * 0.5;
        s[2][i] = (z[k].im + mirror.im) * 0.5;
        s[3][i] = (mirror.re - z[k].re) * 0.5;
      }
      for (auto& square : s) transpose(square);
      const Line to = band(b) + left;
      for (Index i = 0; i < lanes; ++i) {
        to[i] = {s[0][i], s[1][i]};
        to[lanes + i] = {s[2][i], s[3][i]};
      }
    }
  }

  /// Z(k) = A(k) + iB(k) and Z(−k) = A*(k) + iB*(k), from the bands.
  [[gnu::noinline]] void combine(Index left, Line z) const {
    for (Index b = 0; b < bands(); ++b) {
      Squares s;
      const Wave<Scalar>* from = band(b) + left;
      for (Index i = 0; i < lanes; ++i) {
        s[0][i] = from[i].re;
        s[1][i] = from[i].im;
        s[2][i] = from[lanes + i].re;
        s[3][i] = from[lanes + i].im;
      }
      for (auto& square : s) transpose(square);
      for (Index i = 0, k = b * lanes; i < lanes && k < rows(); ++i, ++k) {
        if (k == 0 || 2 * k == height_) {
          z[k] = {s[0][i], s[2][i]};
        } else {
          z[k] = {s[0][i] - s[3][i], s[1][i] + s[2][i]};
          z[height_ - k] = {s[0][i] + s[3][i], s[2][i] - s[1][i]};
        }
      }
    }
  }

  Index height_, width_;
  std::unique_ptr<Wave<Scalar>[]> waves_;
};

}  // namespace striate::detail
