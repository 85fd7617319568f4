#pragma once

// Banks of band-pass, oriented filters, and how sparsely they respond.

#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "striate/analysis/gabor.hpp"
#include "striate/preprocess/filter_bank.hpp"
#include "striate/statistics/summary.hpp"

namespace striate {

/// A filter by what it passes. Bandwidths are full widths at half of the peak amplitude.
struct Passband {
  double frequency = 0.25;  ///< Cycles per pixel.
  double direction = 0;     ///< Degrees: 0 is vertical stripes.
  double phase = 0;         ///< Degrees: 0 is even, and 90 odd.
  double octaves = 1.4, degrees = 40;

  [[nodiscard]] Gabor gabor() const {
    check();
    // Distances in the spectrum, over the frequency: to half height along the radius, and to the
    // grating of the same frequency that is turned by half of the bandwidth.
    const double radial = (std::exp2(octaves) - 1) / (std::exp2(octaves) + 1);
    const double angle = degrees * detail::radians_per_degree / 2;
    const double inward = (1 - std::cos(angle)) / radial;
    detail::require(inward < 1, "no Gabor of ", octaves, " octaves is as wide as ", degrees, "°");
    const double sigma = half_height / (2 * std::numbers::pi * frequency);
    return {.direction = direction,
            .spatial_frequency = frequency,
            .phase = phase,
            .sigma_across = sigma / radial,
            .sigma_along = sigma * std::sqrt(1 - inward * inward) / std::sin(angle)};
  }

  /// Field's (1987) filter, a Gaussian in log frequency and in direction. Unlike a Gabor it can be
  /// many octaves wide, and still pass no mean.
  [[nodiscard]] Gain log_gabor() const {
    check();
    return [band = *this](double right, double up) {
      const double distance = 2 * std::log2(std::hypot(right, up) / band.frequency) / band.octaves;
      const auto lobe = [&](double side) {
        const double angle = std::atan2(side * up, side * right) / detail::radians_per_degree;
        const double turn = 2 * std::remainder(angle - band.direction, 360) / band.degrees;
        return std::polar(std::exp2(-distance * distance - turn * turn),
                          -side * band.phase * detail::radians_per_degree);
      };
      return lobe(1) + lobe(-1);
    };
  }

 private:
  static constexpr double half_height = 1.1774100225154747;  // √(2 log 2)

  void check() const {
    detail::require(frequency > 0 && frequency <= 0.5 && octaves > 0 && octaves <= 16 &&
                        degrees > 0 && degrees < 180,
                    "a passband needs a frequency in (0, 0.5], octaves in (0, 16] and degrees in "
                    "(0, 180)");
  }
};

struct GaborBankOptions {
  Index scales = 3;        ///< An octave apart, from the finest down.
  Index orientations = 4;  ///< Evenly spread, from that of `finest`.
  std::vector<double> phases{0, 90};
  Passband finest{};

  /// By scale, then orientation, then phase.
  [[nodiscard]] std::vector<Gabor> gabors() const {
    detail::require(scales >= 1 && scales <= 12 && orientations >= 1 && orientations <= 360,
                    "a bank has from 1 to 12 scales, and from 1 to 360 orientations");
    std::vector<Gabor> all;
    for (Index scale = 0; scale < scales; ++scale) {
      for (Index turn = 0; turn < orientations; ++turn) {
        for (const double phase : phases) {
          Passband band = finest;
          band.frequency /= std::exp2(scale);
          band.direction += 180 * static_cast<double>(turn) / static_cast<double>(orientations);
          band.phase += phase;
          all.push_back(band.gabor());
        }
      }
    }
    return all;
  }
};

/// Kernels out to 3 deviations, with no mean and unit length. Each Gabor's `row` and `column` are
/// its offset from the pixel that its response belongs to.
inline FilterBank bank_of(const std::vector<Gabor>& gabors) {
  double far = 1;
  for (const Gabor& g : gabors) {
    far = std::max(far, 3 * std::max(g.sigma_across, g.sigma_along) +
                            std::max(std::abs(g.row), std::abs(g.column)));
  }
  detail::require(far <= 1024, "a Gabor may reach 1024 pixels, but one reaches ", far);
  const Index reach = std::lround(std::ceil(far));
  const Index side = 2 * reach + 1;
  auto kernels = detail::make_tensor<float>(Index{std::ssize(gabors)}, side, side);
  for (float* out = kernels.data(); Gabor g : gabors) {
    g.row += static_cast<double>(reach);
    g.column += static_cast<double>(reach);
    auto values = g.picture(side, side);
    const double frequency = std::exchange(g.spatial_frequency, 0);
    const double phase = std::exchange(g.phase, 0);
    const auto envelope = g.picture(side, side);
    detail::Values<double> kernel(values.data(), side * side);
    const detail::ConstValues<double> bump(envelope.data(), side * side);
    kernel -= detail::sum(kernel) / detail::sum(bump) * bump;
    detail::require(kernel.norm() > 1e-9 * bump.norm(), "a Gabor of frequency ", frequency,
                    " and phase ", phase, " is flat on the pixels");
    detail::Values<float>(out, side * side) = (kernel / detail::norm(kernel)).cast<float>();
    out += side * side;
  }
  return FilterBank(kernels);
}

inline FilterBank gabor_bank(const GaborBankOptions& options = {}) {
  return bank_of(options.gabors());
}

/// Each filter's responses over a collection, in a `Summary` or a `Histogram`.
template <class Sums>
EachFilter<Sums> gather(const ImageCollection auto& images, const FilterBank& bank,
                        const Sums& empty) {
  return sum_over(images, [&](const Picture& image) { return bank.gather(image, empty); });
}

/// Field's (1987, 1994) sweep: for each passband, the geometric mean over images and orientations
/// of the kurtosis of a log-Gabor's responses. Within images, so that differences of contrast
/// between them add nothing. Flat images are left out.
std::vector<double> sparseness(const ImageCollection auto& images,
                               const std::vector<Passband>& bands, Index orientations = 4,
                               Index reach = 48) {
  detail::require(
      !bands.empty() && orientations >= 1 && orientations <= 360 && reach >= 1 && reach <= 1024,
      "a sweep needs a passband, from 1 to 360 orientations and a reach up to 1024");
  const Index side = 2 * reach + 1;
  auto kernels = detail::make_tensor<float>(std::ssize(bands) * orientations, side, side);
  detail::run_jobs(detail::extent(kernels, 0), [&](Index k, int /*thread*/) {
    Passband band = bands.data()[k / orientations];
    band.direction +=
        180 * static_cast<double>(k % orientations) / static_cast<double>(orientations);
    std::ranges::copy(kernel_of(band.log_gabor(), reach).storage(), &kernels(k, 0, 0));
  });
  const FilterBank bank(kernels);
  const auto logs = sum_over(images, [&](const Picture& image) {
    EachFilter<Summary> sums(bands.size());
    for (Index k = 0; const Summary& responses : bank.gather(image, Summary{})) {
      const float value = std::log(static_cast<float>(responses.kurtosis().value_or(1)));
      if (responses.kurtosis()) sums.data()[k / orientations].add({&value, 1});
      ++k;
    }
    return sums;
  });
  std::vector<double> means;
  for (const Summary& one : logs) {
    detail::require(one.count > 0, "flat images have no sparseness");
    means.push_back(std::exp(one.mean));
  }
  return means;
}

}  // namespace striate
