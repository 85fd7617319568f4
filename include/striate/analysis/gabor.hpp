#pragma once

#include <cmath>
#include <numbers>

#include "striate/analysis/field.hpp"

namespace striate {

/// A grating under a Gaussian envelope. With u and v the distances from the centre along
/// `direction` and along the stripes, and τ the time from `time`:
///
///     amplitude · exp(−(u − drift·τ)²/2σ²_across − v²/2σ²_along − τ²/2σ²_time)
///               · cos(2π(spatial_frequency·u − temporal_frequency·τ) + phase)
struct Gabor {
  double amplitude = 1;
  double row = 0, column = 0;       ///< Of the centre, in pixels from the top left one.
  double direction = 0;             ///< Degrees: 0 is rightwards, and 90 upwards.
  double spatial_frequency = 0.25;  ///< Cycles per pixel.
  double phase = 0;                 ///< Degrees.
  double sigma_across = 2, sigma_along = 2;
  double time = 0, sigma_time = 2;  ///< In frames.
  double temporal_frequency = 0;    ///< Cycles per frame.
  double drift = 0;                 ///< The envelope's velocity, in pixels per frame.

  /// Its values, height × width, at time 0.
  [[nodiscard]] xt::xtensor<double, 2> picture(Index height, Index width) const {
    return filled(detail::make_tensor<double>(height, width), {1, height, width});
  }

  /// Its values, frames × height × width.
  [[nodiscard]] xt::xtensor<double, 3> block(Index frames, Index height, Index width) const {
    return filled(detail::make_tensor<double>(frames, height, width), {frames, height, width});
  }

 private:
  template <class Values>
  Values filled(Values values, const Extents& size) const;
};

namespace detail {

/// Gives a Gabor's value at each place and, if they are wanted, its derivatives by the fields of
/// `Gabor` in their order.
class GaborSampler {
 public:
  using Slopes = Eigen::Array<double, 12, 1>;

  explicit GaborSampler(const Gabor& gabor) : g_(gabor) {}

  double operator()(const Coordinates& place, Slopes* slopes = nullptr) const {
    const Coordinates offset = place - Coordinates(g_.time, g_.row, g_.column);
    const double t = offset[0];
    const double u = (offset * across_).sum();
    const double v = (offset * along_).sum();
    // Distances within the envelope, in deviations.
    const double a = (u - g_.drift * t) / g_.sigma_across;
    const double b = v / g_.sigma_along;
    const double c = t / g_.sigma_time;
    const double exponent = (a * a + b * b + c * c) / 2;
    if (exponent > 30) {
      if (slopes != nullptr) slopes->setZero();
      return 0;
    }
    const double envelope = std::exp(-exponent);
    const double angle = turn * (g_.spatial_frequency * u - g_.temporal_frequency * t) +
                         g_.phase * radians_per_degree;
    const double shape = envelope * std::cos(angle);
    const double value = g_.amplitude * shape;
    if (slopes == nullptr) return value;

    const double by_angle = -g_.amplitude * envelope * std::sin(angle);
    const double pull = value * a / g_.sigma_across;
    const double by_u = by_angle * turn * g_.spatial_frequency - pull;
    const double by_v = -value * b / g_.sigma_along;
    const double by_t =
        pull * g_.drift - value * c / g_.sigma_time - by_angle * turn * g_.temporal_frequency;
    const Coordinates by_place = by_u * across_ + by_v * along_;
    *slopes << shape, -by_place[1], -by_place[2], (by_u * v - by_v * u) * radians_per_degree,
        by_angle * turn * u, by_angle * radians_per_degree, pull * a, -by_v * b, -by_t,
        value * c * c / g_.sigma_time, -by_angle * turn * t, pull * t;
    return value;
  }

 private:
  static constexpr double turn = 2 * std::numbers::pi;

  Gabor g_;
  Coordinates across_ = towards(g_.direction);
  Coordinates along_ = towards(g_.direction + 90);
};

}  // namespace detail

template <class Values>
Values Gabor::filled(Values values, const Extents& size) const {
  detail::require(sigma_across > 0 && sigma_along > 0 && sigma_time > 0,
                  "a Gabor's deviations must be positive");
  const detail::GaborSampler sample(*this);
  detail::for_each_place(
      size, [&](Index i, const Coordinates& place) { values.data()[i] = sample(place); });
  return values;
}

}  // namespace striate
