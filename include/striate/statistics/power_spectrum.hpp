#pragma once

// Power spectra of images. They are densities: white noise has its variance at every frequency.

#include <cmath>
#include <optional>

#include "striate/core/fourier_volume.hpp"
#include "striate/statistics/histogram.hpp"
#include "striate/statistics/polar_runs.hpp"
#include "striate/statistics/window.hpp"

namespace striate {

struct SpectrumOptions {
  /// The share of each side over which the image fades out, so that its edges add no power. 1 is
  /// Hann's window, which leaks least but wastes most of the pixels.
  double taper = 0.4;
};

/// In cycles per pixel. The usual one is 8 to 256 cycles in an image of 1024 pixels.
struct Band {
  double low = 1.0 / 128, high = 0.25;
};

/// power = gain / f^exponent.
struct PowerLaw {
  double exponent, gain;

  double operator()(double frequency) const { return gain * std::pow(frequency, -exponent); }
};

namespace detail {

/// The least-squares line through log power against log frequency, if there are 3 points and all
/// have power.
inline std::optional<PowerLaw> power_law(const Curve& power, const std::vector<double>& weights) {
  const Index n = std::ssize(weights);
  if (n < 3 || !(*std::ranges::min_element(power.y) > 0)) return std::nullopt;
  const Eigen::ArrayXd w = Eigen::ArrayXd::Map(weights.data(), n);
  const Eigen::ArrayXd x = Eigen::ArrayXd::Map(power.x.data(), n).log();
  const Eigen::ArrayXd y = Eigen::ArrayXd::Map(power.y.data(), n).log();
  const auto mean = [&](const Eigen::ArrayXd& values) { return (w * values).sum() / w.sum(); };
  const double slope = mean((x - mean(x)) * y) / mean((x - mean(x)).square());
  return PowerLaw{-slope, std::exp(mean(y) - slope * mean(x))};
}

}  // namespace detail

/// Power by ring and sector. Those of images of any sizes add up.
struct PolarSpectrum {
  /// Sums over the coefficients: of their power and of 1, rings × sectors, and of log f in a ring.
  Matrix<double> power, counts;
  Vector<double> log_frequencies;

  void operator+=(const PolarSpectrum& other) {
    power += other.power;
    counts += other.counts;
    log_frequencies += other.log_frequencies;
  }

  /// The mean power against frequency, in eighths of an octave.
  [[nodiscard]] Curve radial() const {
    Curve curve;
    for (const Index ring : rings({0, 1})) curve.add(frequency(ring), mean(ring));
    return curve;
  }

  /// Power relative to the mean at the same frequency, against the direction of that frequency in
  /// degrees: 0 is vertical stripes, and 90 horizontal. A flat image gives an empty curve.
  [[nodiscard]] Curve by_orientation(const Band& band = {}) const {
    RowVector<double> sums = RowVector<double>::Zero(power.cols());
    RowVector<double> totals = sums;
    for (const Index ring : rings(band)) {
      if (!(mean(ring) > 0)) continue;
      sums += power.row(ring) / mean(ring);
      totals += counts.row(ring);
    }
    Curve curve;
    for (Index i = 0; i < sums.size(); ++i) {
      if (totals(i) > 0) curve.add(10 * static_cast<double>(i), sums(i) / totals(i));
    }
    return curve;
  }

  /// A ring of n coefficients has the weight n/(n + `enough`): small rings are noisy, but the large
  /// ones must not decide alone, since a lens blurs them. At 0 all octaves count alike, as in most
  /// papers. Empty if the image is flat, or too small to have three rings in the band.
  [[nodiscard]] std::optional<PowerLaw> fit(const Band& band = {}, double enough = 1000) const {
    detail::require(enough >= 0 && enough <= 1e15, "enough must be from 0 to 1e15, but is ",
                    enough);
    Curve curve;
    std::vector<double> weights;
    for (const Index ring : rings(band)) {
      curve.add(frequency(ring), mean(ring));
      weights.push_back(1 / (1 + enough / counts.row(ring).sum()));
    }
    return detail::power_law(curve, weights);
  }

 private:
  [[nodiscard]] double mean(Index ring) const {
    return power.row(ring).sum() / counts.row(ring).sum();
  }
  [[nodiscard]] double frequency(Index ring) const {
    return std::exp(log_frequencies(ring) / counts.row(ring).sum());
  }

  /// Those in a band that have any coefficients, by rising frequency.
  [[nodiscard]] std::vector<Index> rings(const Band& band) const {
    detail::require(band.low >= 0 && band.low < band.high && band.low < 0.5,
                    "a band must rise from below 0.5 cycle per pixel, but is from ", band.low,
                    " to ", band.high);
    std::vector<Index> found;
    for (Index ring = counts.rows(); ring-- > 0;) {
      if (counts.row(ring).sum() == 0) continue;
      if (frequency(ring) >= band.low && frequency(ring) <= band.high) found.push_back(ring);
    }
    return found;
  }
};

/// The window, the transform, the squares and their sums, with no array of powers between them.
inline PolarSpectrum polar_spectrum(const Picture& image, const SpectrumOptions& options = {}) {
  using detail::PolarRuns;
  const Extents size = detail::extents(image);
  const detail::Windowed windowed(image.data(), size, options.taper);
  // Zeros beyond the window only sample the same spectrum more finely.
  detail::HalfPlane<float> plane(detail::fast_length(size[1]), detail::fast_length(size[2]));
  const auto layout = PolarRuns::of(plane.height(), plane.width());
  Matrix<float> sums(2, std::ssize(layout->runs));
  constexpr Index lanes = detail::HalfPlane<float>::lanes;
  plane.analyse(size[1], size[2], windowed.frame(0), [&](Index b, detail::Wave<float>* line) {
    const Index width = plane.width();
    // The power at kx replaces the real part, and that at −kx the imaginary.
    for (Index kx = 0; 2 * kx < width; ++kx) {
      line[kx] = {norm(line[kx]), norm(line[kx == 0 ? 0 : width - kx])};
    }
    const Index* starts = layout->row_starts.data();
    for (Index i = starts[b * lanes]; i < starts[std::min((b + 1) * lanes, plane.rows())]; ++i) {
      const PolarRuns::Run& run = layout->runs.data()[i];
      float own = 0;
      float mirrored = 0;
      for (Index kx = run.begin; kx < run.end; ++kx) {
        own += line[kx].re.lanes[run.ky - b * lanes];
        mirrored += line[kx].im.lanes[run.ky - b * lanes];
      }
      sums.col(i) << own, mirrored;
    }
  });
  detail::require_finite_power(detail::all_finite(sums));
  PolarSpectrum result{0 * layout->counts, layout->counts, layout->log_frequencies};
  for (Index i = 0; i < sums.cols(); ++i) {
    PolarRuns::add(layout->runs.data()[i], sums(0, i), sums(1, i), result.power);
  }
  return result;
}

PolarSpectrum polar_spectrum(const Tensor auto& image, const SpectrumOptions& options = {}) {
  return polar_spectrum(detail::as_picture(image), options);
}

PolarSpectrum polar_spectrum(const ImageCollection auto& images,
                             const SpectrumOptions& options = {}) {
  return sum_over(images, [&](const Picture& image) { return polar_spectrum(image, options); });
}

/// The power at every frequency of an image, with zero frequency at (height/2, width/2).
Picture power_spectrum(const Tensor auto& image, const SpectrumOptions& options = {}) {
  const Picture& picture = detail::as_picture(image);
  const Index height = detail::extent(picture, 0);
  const Index width = detail::extent(picture, 1);
  const detail::Windowed windowed(picture.data(), {1, height, width}, options.taper);
  Picture power(picture.shape());
  detail::HalfPlane<float> plane(height, width);
  constexpr Index lanes = detail::HalfPlane<float>::lanes;
  plane.analyse(height, width, windowed.frame(0), [&](Index b, detail::Wave<float>* line) {
    for (Index kx = 0; kx < width; ++kx) line[kx].re = norm(line[kx]);
    for (Index ky = b * lanes; ky < std::min((b + 1) * lanes, plane.rows()); ++ky) {
      float* own = &power((height / 2 + ky) % height, 0);
      float* opposite = &power(height / 2 - ky, 0);
      for (Index x = 0; x < width; ++x) {
        const Index kx = x - width / 2;
        opposite[x] = line[kx > 0 ? width - kx : -kx].re.lanes[ky - b * lanes];
        own[x] = line[kx < 0 ? width + kx : kx].re.lanes[ky - b * lanes];
      }
    }
  });
  detail::require_finite_power(detail::all_finite(power.data(), std::ssize(power)));
  return power;
}

}  // namespace striate
