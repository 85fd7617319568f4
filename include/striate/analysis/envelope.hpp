#pragma once

// Envelopes, as the magnitude of the analytic signal: the field plus i times its Hilbert transform
// across the stripes. That is twice the half of the spectrum that lies in their direction.

#include <optional>

#include "striate/analysis/tuning.hpp"

namespace striate {
namespace detail {

/// The share of a frequency that the analytic signal keeps, with a ramp one bin wide.
inline double analytic_gain(double along, double bin) {
  return std::clamp(1 + 2 * along / bin, 0.0, 2.0);
}

/// The analytic signal of every frame, as sums whose amplitude at (0, y, x) is the envelope there.
/// It is conjugated, so that the forward sum inverts the transform. A `standing` wave still
/// pulses after that, so it gets a Hilbert transform in time too, whose kernel is 2/πn at odd n.
inline std::vector<FourierSum> analytic_frames(const Field& field, double direction,
                                               bool standing = false) {
  // An odd count has no bin at ½ cycle, which would belong to both halves.
  const Axes grid{Axis{}, Axis::frequencies(2 * field.size()[1] + 1),
                  Axis::frequencies(2 * field.size()[2] + 1)};
  Vector<double> gains(grid[1].count * grid[2].count);
  const Coordinates unit = towards(direction);
  for (Index i = 0; i < gains.size(); ++i) {
    gains(i) =
        analytic_gain((point_of(grid, i) * unit).sum(), std::min(grid[1].step, grid[2].step)) /
        static_cast<double>(gains.size());
  }
  const FourierSum sum(field);
  const Index count = field.size()[0];
  Matrix<Complex> spectra(gains.size(), count);
  for (Index t = 0; t < count; ++t) {
    spectra.col(t) = sum.frame(t).on(grid).conjugate().cwiseProduct(gains);
  }
  std::vector<FourierSum> frames;
  for (Index t = 0; t < count; ++t) {
    Vector<Complex> spectrum = spectra.col(t);
    for (Index from = 1 - t % 2; standing && from < count; from += 2) {
      spectrum +=
          Complex(0, 2 / (std::numbers::pi * static_cast<double>(t - from))) * spectra.col(from);
    }
    frames.emplace_back(std::move(spectrum), grid);
  }
  return frames;
}

inline Axes pixel_grid(const Field& field) {
  return {{{}, {0, 1, field.size()[1]}, {0, 1, field.size()[2]}}};
}

}  // namespace detail

/// The envelope of stripes that lie across `direction`: frames × height × width, with one frame if
/// the field has no time.
inline xt::xtensor<double, 3> hilbert_envelope(const Field& field, double direction) {
  const auto [frames, height, width] = field.size();
  auto envelope = detail::make_tensor<double>(frames, height, width);
  for (double* out = envelope.data();
       const auto& frame : detail::analytic_frames(field, direction)) {
    Vector<double>::Map(out, height * width) =
        field.largest() * frame.on(detail::pixel_grid(field)).cwiseAbs();
    out += height * width;
  }
  return envelope;
}

/// Where a field lies. Widths are full widths at half the maximum.
struct Extent {
  /// Of the envelope's summit in the strongest frame, in pixels from the top left one.
  std::optional<double> row{}, column{};
  std::optional<double> length{};        ///< Of the envelope, along the stripes.
  std::optional<double> width{};         ///< Across them.
  std::optional<double> aspect_ratio{};  ///< Length over width.
  std::optional<double> time{};          ///< The centroid of the energy, in frames from the first.
  /// Of the envelope's norm in each frame. One that the first or last frame cuts off is counted to
  /// half a frame beyond that.
  std::optional<double> duration{};
};

namespace detail {

/// Along and across the peak's stripes, even if others would do as well.
inline Extent extent_at(const Field& field, const Peak& peak) {
  if (!peak.spatial_frequency) return {};
  const double direction = Grating::at(peak).direction;
  const bool standing = peak.temporal_frequency > 0.0 && peak.temporal_frequency < 0.5 &&
                        peak.direction_selectivity < 0.5;
  const auto frames = analytic_frames(field, direction, standing);
  const Axes pixels = pixel_grid(field);
  const Index count = std::ssize(frames);
  Matrix<double> power(pixels[1].count * pixels[2].count, count);
  for (Index t = 0; const auto& frame : frames) power.col(t++) = frame.on(pixels).cwiseAbs2();
  const Vector<double> energy = power.colwise().sum();
  Index strongest = 0;
  Index brightest = 0;
  energy.maxCoeff(&strongest);
  power.col(strongest).maxCoeff(&brightest);

  const FourierSum& frame = frames[static_cast<std::size_t>(strongest)];
  const Coordinates centre = frame.climb(point_of(pixels, brightest), {0, 0.5, 0.5}, 5);
  const auto width_along = [&](double angle) {
    const Coordinates unit = towards(angle);
    return full_width([&](double distance) { return frame.amplitude(centre + distance * unit); },
                      0.5, 0.5, 1.5 * field.side());
  };
  Extent extent{centre[1], centre[2], width_along(direction + 90), width_along(direction)};
  if (extent.length && extent.width) extent.aspect_ratio = *extent.length / *extent.width;
  if (!field.has_time()) return extent;

  const auto last = static_cast<double>(count - 1);
  extent.time = energy.dot(Vector<double>::LinSpaced(count, 0, last)) / energy.sum();
  const auto norm_at = [&](Index t) { return std::sqrt(energy(t) / energy(strongest)); };
  extent.duration = 0;
  for (const Index way : {-1, 1}) {
    const auto inside = [&](Index t) { return t >= 0 && t < count; };
    Index t = strongest;
    while (inside(t + way) && norm_at(t + way) > 0.5) t += way;
    const double rest =
        inside(t + way) ? (norm_at(t) - 0.5) / (norm_at(t) - norm_at(t + way)) : 0.5;
    *extent.duration += static_cast<double>(std::abs(t - strongest)) + rest;
  }
  return extent;
}

inline Extent determined(Extent extent, const Peak& peak) {
  if (!peak.orientation) extent.length = extent.width = extent.aspect_ratio = std::nullopt;
  return extent;
}

}  // namespace detail

/// Empty without a spatial frequency. The length and width also need an orientation.
inline Extent find_extent(const Field& field, const Peak& peak) {
  return detail::determined(detail::extent_at(field, peak), peak);
}

}  // namespace striate
