#pragma once

// The power of video, by spatial and temporal frequency.

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>
#include <vector>

#include "striate/core/pass.hpp"
#include "striate/statistics/power_spectrum.hpp"

namespace striate {

/// R(f, ω), averaged over directions. It is a density, like the spectra of images.
struct SpaceTimeSpectrum {
  Index side = 1, frames = 1;  ///< Of the blocks. Ring r is about r/side, and column w is w/frames.
  Matrix<double> power;        ///< Rings × (frames/2 + 1).
  Vector<double> spatial;      ///< Each ring's mean frequency, in cycles per pixel.
  Vector<double> shares;       ///< Of the spatial frequencies that are in each ring.

  /// In cycles per frame.
  [[nodiscard]] double temporal(Index w) const { return detail::frequency_of(w, frames); }

  /// Against spatial frequency, up to ½, at one temporal frequency.
  [[nodiscard]] Curve across_space(Index w) const {
    detail::require(w >= 0 && w < power.cols(), "there is no temporal frequency ", w);
    Curve curve;
    for (Index r = 1; 2 * r < side; ++r) curve.add(spatial(r), power(r, w));
    return curve;
  }

  /// Against temporal frequency, in one ring or, by default, for single pixels.
  [[nodiscard]] Curve across_time(std::optional<Index> ring = {}) const {
    detail::require(!ring || (ring >= 0 && ring < power.rows()), "there is no such ring");
    Curve curve;
    for (Index w = 0; w < power.cols(); ++w) {
      curve.add(temporal(w), ring ? power(*ring, w) : shares.dot(power.col(w)));
    }
    return curve;
  }

  /// At any frequencies, between the nearest that were measured.
  double operator()(double f, double omega) const {
    const auto place = [](double x, Index count) {
      const double within = std::min(std::abs(x), static_cast<double>(count - 1));
      return std::tuple(static_cast<Index>(within), static_cast<Index>(std::ceil(within)),
                        within - std::floor(within));
    };
    const auto [r0, r1, r] = place(f * static_cast<double>(side), power.rows());
    const auto [w0, w1, w] = place(omega * static_cast<double>(frames), power.cols());
    const auto between = [](double a, double b, double t) {
      return std::pow(a, 1 - t) * std::pow(b, t);
    };
    return between(between(power(r0, w0), power(r0, w1), w),
                   between(power(r1, w0), power(r1, w1), w), r);
  }
};

namespace detail {

/// Sums of |F|² over blocks, with a column for each positive temporal frequency. Down a column they
/// lie as the lanes of a `HalfPlane` do, and they are put into rings only at the end.
class BlockPowers {
 public:
  BlockPowers(const Extents& size, double taper) : size_(size), taper_(taper) {
    require(std::ranges::min(size) >= 1, "there are no pixels to measure");
  }

  [[nodiscard]] Matrix<float> zero() const {
    return Matrix<float>::Zero((size_[1] / 2 / lanes + 1) * size_[2] * lanes, size_[0] / 2 + 1);
  }

  void add(const float* block, Matrix<float>& sums) const {
    const Windowed windowed(block, size_, taper_);
    const FourierVolume waves(size_, [&](Index t) { return windowed.frame(t); });
    for (Index t = 0; t < size_[0]; ++t) {
      float* to = sums.col(std::min(t, size_[0] - t)).data();
      for (Index b = 0; b < waves.plane(t).bands(); ++b) {
        for (Index kx = 0; kx < size_[2]; ++kx, to += lanes) {
          const Pack<float> power = norm(waves.plane(t).band(b)[kx]);
          for (Index i = 0; i < lanes; ++i) to[i] += power.lanes[i];
        }
      }
    }
  }

  [[nodiscard]] SpaceTimeSpectrum mean(const Matrix<float>& sums, Index blocks) const {
    require_finite_power(all_finite(sums));
    const Index side = std::min(size_[1], size_[2]);
    const auto ring_of = [&](double f) { return std::lround(f * static_cast<double>(side)); };
    const Index rings = 1 + ring_of(std::hypot(frequency_of(size_[1] / 2, size_[1]),
                                               frequency_of(size_[2] / 2, size_[2])));
    Matrix<double> power = Matrix<double>::Zero(rings, sums.cols());
    Vector<double> counts = Vector<double>::Zero(rings);
    Vector<double> spatial = counts;
    for (Index i = 0; i < sums.rows(); ++i) {
      const Index ky = i / lanes / size_[2] * lanes + i % lanes;
      if (2 * ky > size_[1]) continue;
      const double f =
          std::hypot(frequency_of(ky, size_[1]), frequency_of(i / lanes % size_[2], size_[2]));
      const double weight = twins(ky, size_[1]);
      power.row(ring_of(f)) += weight * sums.row(i).cast<double>();
      counts(ring_of(f)) += weight;
      spatial(ring_of(f)) += weight * f;
    }
    const Eigen::ArrayXd divisors = counts.array().max(1);
    for (Index w = 0; w < power.cols(); ++w) {
      power.col(w).array() /= divisors * (twins(w, size_[0]) * static_cast<double>(blocks));
    }
    return {side, size_[0], power, spatial.array() / divisors, counts / counts.sum()};
  }

  /// How many of n coefficients the kth stands for: itself, and that of −k if it is another.
  static double twins(Index k, Index n) { return k == 0 || 2 * k == n ? 1 : 2; }

 private:
  static constexpr Index lanes = HalfPlane<float>::lanes;
  Extents size_;
  double taper_;
};

}  // namespace detail

/// The mean over `blocks(clips, {.size = 64, .frames = 32})`, or any source of such samples. The
/// window in time is Hann's, so what stands still has power in the first two columns alone.
template <SampleSource<float> Source>
SpaceTimeSpectrum space_time_spectrum(const Source& blocks,
                                      const SpectrumOptions& options = {.taper = 1}) {
  const Shape shape = blocks.shape();
  detail::require(shape.size() == 3 && blocks.count() > 0,
                  "a space-time spectrum needs blocks of frames × height × width");
  const detail::BlockPowers powers({shape[0], shape[1], shape[2]}, options.taper);
  const auto kernel = [&](ConstTile<float> block, Index /*first*/, Matrix<float>& sums) {
    powers.add(block.data(), sums);
  };
  return powers.mean(reduce<float>(blocks, powers.zero(), kernel, 1), blocks.count());
}

/// Of a whole clip as one block. One frame gives its spatial spectrum.
SpaceTimeSpectrum space_time_spectrum(const Tensor auto& clip,
                                      const SpectrumOptions& options = {.taper = 1}) {
  detail::require(clip.dimension() == 3, "a grey clip has 3 axes, but this one has ",
                  clip.dimension());
  const detail::BlockPowers powers(detail::extents(clip), options.taper);
  Matrix<float> sums = powers.zero();
  powers.add(detail::as_floats(clip).data(), sums);
  return powers.mean(sums, 1);
}

/// The temporal filter that whitens single pixels of video with this spectrum: each frame less its
/// least-squares prediction from the `taps` − 1 before it (after Dong & Atick 1995).
inline std::vector<double> temporal_whitening(const SpaceTimeSpectrum& spectrum, Index taps = 4) {
  detail::require(taps >= 1 && 2 * taps <= spectrum.frames, "a filter of ", taps,
                  " taps needs blocks of twice as many frames, but they had ", spectrum.frames);
  const Curve power = spectrum.across_time();
  Matrix<double> covariance = Matrix<double>::Zero(taps, taps);
  for (Index i = 0; i < covariance.size(); ++i) {
    const Index lag = i % taps - i / taps;
    for (Index w = 0; w < std::ssize(power.y); ++w) {
      covariance(i) +=
          detail::BlockPowers::twins(w, spectrum.frames) * power.y.data()[w] *
          std::cos(2 * std::numbers::pi * spectrum.temporal(w) * static_cast<double>(lag));
    }
  }
  detail::require(covariance(0, 0) > 0, "video that does not vary cannot be whitened");
  covariance.diagonal() *= 1 + 1e-6;
  Vector<double> weights = covariance.ldlt().solve(Vector<double>(Vector<double>::Unit(taps, 0)));
  weights /= double{weights(0)};
  return {weights.begin(), weights.end()};
}

}  // namespace striate
