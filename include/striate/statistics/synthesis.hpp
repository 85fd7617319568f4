#pragma once

// Images and movies that share some statistics with natural ones, and are otherwise random.

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <utility>

#include "striate/core/fourier_volume.hpp"
#include "striate/core/random.hpp"
#include "striate/data/clips.hpp"
#include "striate/statistics/space_time_spectrum.hpp"

namespace striate {
namespace detail {

inline void require_size(const Extents& size) {
  require(std::ranges::min(size) >= 1 && std::ranges::max(size) <= 1 << 20,
          "each extent must be from 1 to 1048576, but they are ", size[0], " × ", size[1], " × ",
          size[2]);
  require_memory(12 * static_cast<double>(size[0] * size[1]) * static_cast<double>(size[2]),
                 "the synthesis");
}

/// Standard normal values. Each row has a stream of its own.
inline void fill_white(float* values, const Extents& size, std::uint64_t seed) {
  run_jobs(size[0] * size[1], [&](Index row, int /*thread*/) {
    Random random(seed, static_cast<std::uint64_t>(row));
    for (Index x = 0; x < size[2]; ++x) {
      values[row * size[2] + x] = static_cast<float>(random.normal());
    }
  });
}

/// Gaussian noise with no mean, and the density `power(f, ω)`.
inline void fill_coloured(float* values, const Extents& size, std::uint64_t seed,
                          const std::function<double(double, double)>& power) {
  fill_white(values, size, seed);
  auto waves = FourierVolume::of(values, size);
  waves.for_each([&](Index t, Index ky, Index kx) {
    const double f = std::hypot(frequency_of(ky, size[1]), frequency_of(kx, size[2]));
    const double omega = std::abs(frequency_of(t, size[0]));
    double density = t + ky + kx == 0 ? 0 : power(f, omega);
    if ((f == 0 || omega == 0) && !std::isfinite(density)) density = 0;  // the pole of a power law
    require(density >= 0 && density <= 1e50, "the power must be from 0 to 1e50, but is ", density,
            " at f = ", f, " and ω = ", omega);
    waves.set(t, ky, kx, waves.get(t, ky, kx) * std::sqrt(density));
  });
  waves.invert(values);
}

}  // namespace detail

/// First order: the same pixels, in random places.
inline Picture shuffled(Picture image, std::uint64_t seed = 0) {
  Random(seed).shuffle(image);
  return image;
}

struct NoiseOptions {
  Index height = 256, width = height;
  double exponent = 2;  ///< Of the power, so amplitudes fall as 1/f^(exponent/2). 0 is white.
  std::uint64_t seed = 0;
};

/// Second order: Gaussian noise of power 1/f^exponent, with no mean and unit variance.
inline Picture power_law_noise(const NoiseOptions& options = {}) {
  detail::require(std::abs(options.exponent) <= 8, "the exponent must be from −8 to 8, but is ",
                  options.exponent);
  const Extents size{1, options.height, options.width};
  detail::require_size(size);
  Picture image = detail::make_tensor<float>(size[1], size[2]);
  detail::fill_coloured(image.data(), size, options.seed,
                        [&](double f, double /*omega*/) { return std::pow(f, -options.exponent); });
  return standardised(image);
}

/// A Gaussian movie with no mean and the density `power(f, ω)`, such as a `SpaceTimeSpectrum`. It
/// wraps round in space and time.
inline Clip noise_movie(const std::function<double(double, double)>& power, const Extents& size,
                        std::uint64_t seed = 0) {
  detail::require_size(size);
  Clip clip = detail::make_tensor<float>(size[0], size[1], size[2]);
  detail::fill_coloured(clip.data(), size, seed, power);
  return clip;
}

/// The mean and the Fourier amplitudes of one, with the phases of `other`. It looks like `other`
/// (Oppenheim & Lim 1981). Both are images, or both clips.
template <class T, std::size_t axes>
  requires(axes == 2 || axes == 3)
xt::xtensor<float, axes> with_phases_of(
    const xt::xtensor<T, axes>& amplitudes,
    const std::type_identity_t<xt::xtensor<float, axes>>& other) {
  xt::xtensor<float, axes> x = amplitudes;
  detail::require(x.shape() == other.shape(), "phases can be swapped only between equal shapes");
  const Extents size = detail::extents(x);
  const auto mean = static_cast<float>(summary(x).mean);
  auto waves = detail::FourierVolume::of(x.data(), size, mean);
  const auto phases =
      detail::FourierVolume::of(other.data(), size, static_cast<float>(summary(other).mean));
  waves.for_each([&](Index t, Index ky, Index kx) {
    const std::complex<double> theirs = phases.get(t, ky, kx);
    const double power = std::norm(waves.get(t, ky, kx));
    if (t + ky + kx == 0) return;
    // Where `other` has nothing, its phase counts as 0.
    waves.set(t, ky, kx,
              theirs == 0.0 ? std::sqrt(power) : theirs * std::sqrt(power / std::norm(theirs)));
  });
  waves.invert(x.data());
  detail::scale(x.data(), std::ssize(x), 1.0F, mean);
  detail::require_finite_power(detail::all_finite(x.data(), std::ssize(x)));
  return x;
}

/// The same spectrum with random phases, which leaves no edges.
template <class T, std::size_t axes>
xt::xtensor<float, axes> phase_scrambled(const xt::xtensor<T, axes>& x, std::uint64_t seed = 0) {
  xt::xtensor<float, axes> noise(x.shape());
  detail::fill_white(noise.data(), detail::extents(x), seed);
  return with_phases_of(x, noise);
}

/// Higher order: an image from a model of patches, such as ICA's or sparse coding's. Samples are
/// laid half a side apart under sine windows, whose squares add to 1, so it has no seams.
/// It has nothing that the patches lack, such as a mean or larger structures.
template <class Model>
Picture synthesise(const Model& model, Index height, Index width, std::uint64_t seed = 0)
  requires requires { model.sample(height, seed); }
{
  const Shape& shape = model.shape();
  detail::require(shape.size() == 2 && std::min(shape[0], shape[1]) >= 2,
                  "an image needs a model of grey patches of at least 2 × 2");
  detail::require_size({1, height, width});
  const auto window = [](Index i, Index n) {
    return std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(n));
  };
  const Index down = shape[0] / 2;
  const Index right = shape[1] / 2;
  Picture image = xt::zeros<float>({height, width});
  const Index across = (width - 1) / right + 2;
  Random seeds(seed);
  for (Index top = -down; top < height; top += down) {
    const auto patches = model.sample(across, seeds.bits());
    for (Index i = 0; i < across * 4 * down * right; ++i) {
      const Index patch = i / (4 * down * right);
      const Index y = i / (2 * right) % (2 * down);
      const Index x = i % (2 * right);
      const Index column = (patch - 1) * right + x;
      if (top + y < 0 || top + y >= height || column < 0 || column >= width) continue;
      image(top + y, column) += static_cast<float>(window(y, 2 * down) * window(x, 2 * right) *
                                                   double{patches(patch, y * shape[1] + x)});
    }
  }
  return image;
}

}  // namespace striate
