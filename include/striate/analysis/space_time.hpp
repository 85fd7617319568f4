#pragma once

#include <optional>

#include "striate/analysis/envelope.hpp"

namespace striate {

/// Each frame of a field summed along its stripes (Adelson & Bergen 1985), as frames × positions.
/// Positions advance in the direction that was asked for, and the middle one is the field's centre.
struct SpaceTime {
  xt::xtensor<double, 2> diagram;
  xt::xtensor<double, 2> envelope;  ///< The magnitude of each row and its Hilbert transform.
  double spacing;                   ///< Of the positions, in pixels.

  /// The envelope's velocity in that direction, in pixels per frame: the slope of position on time,
  /// with the envelope's fourth power as the weight, which follows its ridge and not its skirts.
  /// Empty if all of that lies in one frame.
  [[nodiscard]] std::optional<double> group_velocity() const {
    const Extents size{1, detail::extent(envelope, 0), detail::extent(envelope, 1)};
    const double largest = *std::max_element(envelope.data(), envelope.data() + envelope.size());
    Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();  // of (1, t, x) times itself
    detail::for_each_place(size, [&](Index i, const Coordinates& place) {
      const Eigen::Vector3d weighted =
          std::pow(envelope.data()[i] / largest, 2) * Eigen::Vector3d(1, place[1], place[2]);
      sums += weighted * weighted.transpose();
    });
    sums /= sums(0, 0);
    const double spread = sums(1, 1) - sums(0, 1) * sums(0, 1);
    if (!(spread > 1e-6)) return std::nullopt;
    return spacing * (sums(1, 2) - sums(0, 1) * sums(0, 2)) / spread;
  }
};

/// A projection's spectrum is a line through the frame's spectrum. Taking it there needs no
/// interpolation between pixels, and gives the Hilbert transform too.
inline SpaceTime space_time(const Field& field, double direction, Index points_per_pixel = 4) {
  detail::require(std::isfinite(direction) && points_per_pixel >= 1 && points_per_pixel <= 64,
                  "a diagram needs a finite direction, and from 1 to 64 points per pixel");
  const auto [frames, height, width] = field.size();
  const Coordinates unit = detail::towards(direction);
  const double reach = std::ceil(std::hypot(height, width) / 2);
  const Index half = static_cast<Index>(reach) * points_per_pixel;
  const double centre =
      (unit[1] * static_cast<double>(height - 1) + unit[2] * static_cast<double>(width - 1)) / 2;
  const double spacing = 1 / static_cast<double>(points_per_pixel);
  const detail::Axis positions{centre - reach, spacing, 2 * half + 1};
  // The midpoint rule from 0 to the highest frequency, finely enough that no copy is near.
  const auto bins = static_cast<Index>(4 * reach);
  const double bin = detail::nyquist_along(unit) / static_cast<double>(bins);
  const detail::Axis line{bin / 2, bin, bins};

  const auto values = Matrix<double>::Map(field.values().data(), height * width, frames);
  Vector<detail::Complex> spectra(bins * frames);  // conjugated, bins × frames
  Vector<detail::Complex> wave(height * width);
  Vector<detail::Complex> advance(height * width);
  detail::for_each_place({1, height, width}, [&](Index i, const Coordinates& place) {
    wave(i) = std::polar(2 * bin * field.largest(), std::numbers::pi * bin * (place * unit).sum());
    advance(i) = std::polar(1.0, 2 * std::numbers::pi * bin * (place * unit).sum());
  });
  for (Index i = 0; i < bins; ++i, wave.array() *= advance.array()) {
    for (Index t = 0; t < frames; ++t) spectra(i * frames + t) = values.col(t).dot(wave);
  }
  const Vector<detail::Complex> analytic = detail::FourierSum::along(spectra, line, positions);

  const auto shaped = [&](const Vector<double>& flat) {
    auto result = detail::make_tensor<double>(field.size()[0], positions.count);
    std::copy(flat.begin(), flat.end(), result.data());
    return result;
  };
  return {shaped(analytic.real()), shaped(analytic.cwiseAbs()), spacing};
}

}  // namespace striate
