#pragma once

// Images whose statistics are known.

#include <numbers>
#include <striate/statistics.hpp>

#include "support.hpp"

inline constexpr double turn = 2 * std::numbers::pi;

inline Picture painted(Index height, Index width,
                       const std::function<double(double y, double x)>& paint) {
  Picture image = detail::make_tensor<float>(height, width);
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      image(y, x) = static_cast<float>(paint(static_cast<double>(y), static_cast<double>(x)));
    }
  }
  return image;
}

inline Picture white(Index height, Index width, std::uint64_t seed = 0, double mean = 0) {
  Random random(seed);
  return painted(height, width, [&](double, double) { return mean + random.normal(); });
}

inline Picture flat(Index height, Index width, double level) {
  return painted(height, width, [=](double, double) { return level; });
}

inline Picture grating(Index side, double frequency, double degrees, double phase = 0) {
  const double angle = degrees * turn / 360;
  return painted(side, side, [=](double y, double x) {
    return std::cos(turn * frequency * (x * std::cos(angle) - y * std::sin(angle)) + phase);
  });
}

inline Exact matrix_of(const Picture& image) { return exact(detail::pixels(image)); }

/// The transform as two products with the Fourier matrix, which owes nothing to any FFT.
inline Eigen::MatrixXcd direct_transform(const Exact& x) {
  const auto waves = [](Index n) {
    Eigen::MatrixXcd w(n, n);
    for (Index i = 0; i < n * n; ++i) {
      const Index steps = (i % n) * (i / n) % n;
      w(i) = std::polar(1.0, -turn * static_cast<double>(steps) / static_cast<double>(n));
    }
    return w;
  };
  const Eigen::MatrixXcd half = waves(x.rows()).lazyProduct(Eigen::MatrixXcd(x));
  return half.lazyProduct(waves(x.cols()));
}

inline doctest::Approx near(double value, double margin) {
  return doctest::Approx(value).scale(1e9).epsilon(margin / 1e9);
}
