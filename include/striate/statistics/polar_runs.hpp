#pragma once

// Which Fourier coefficients lie in which ring and sector of the frequency plane.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <vector>

#include "striate/core/types.hpp"

namespace striate::detail {

/// Rings are an eighth of an octave wide, from ½ cycle per pixel inwards, whatever an image's size.
inline constexpr Index polar_rings = 160;
/// Sectors are 10° wide, and centred on 0°, 10° and so on.
inline constexpr Index polar_sectors = 18;

/// Along a row of coefficients, ring and sector change only now and then. So a size is described
/// by its runs, which are far fewer than its coefficients.
struct PolarRuns {
  /// Columns begin … end − 1 of row ky. Their mirror images, at −kx, are in the sector −`sector`.
  struct Run {
    int ky, begin, end;
    short ring, sector;
  };

  Index height, width;
  std::vector<Run> runs{};
  std::vector<Index> row_starts{};
  Matrix<double> counts = Matrix<double>::Zero(polar_rings, polar_sectors);
  Vector<double> log_frequencies = Vector<double>::Zero(polar_rings);  ///< Summed over a ring.

  PolarRuns(Index rows, Index cols) : height(rows), width(cols) {
    for (Index ky = 0; ky <= height / 2; ++ky) {
      row_starts.push_back(std::ssize(runs));
      for (Index kx = ky == 0 ? 1 : 0; frequency(ky, static_cast<double>(kx)) < 0.5;) {
        kx = runs.emplace_back(run_from(ky, kx)).end;
        const Run& run = runs.back();
        const double n = run.end - run.begin;
        add(run, n, n, counts);
        log_frequencies(run.ring) += (run.ky > 0 && run.begin > 0 ? 2 : 1) * n *
                                     std::log(frequency(ky, (run.begin + run.end - 1) / 2.0));
      }
    }
    row_starts.push_back(std::ssize(runs));
  }

  /// Adds a run's sum and that of its mirror image. On the axes, they are the same coefficients.
  static void add(const Run& run, double own, double mirrored, Matrix<double>& table) {
    table(run.ring, run.sector) += own;
    if (run.ky > 0 && run.begin > 0) {
      table(run.ring, run.sector == 0 ? 0 : polar_sectors - run.sector) += mirrored;
    }
  }

  /// Those of the last two sizes are kept: photographs come upright and on their sides.
  static std::shared_ptr<const PolarRuns> of(Index height, Index width) {
    thread_local std::shared_ptr<const PolarRuns> kept[2];
    auto& slot = kept[height > width ? 1 : 0];
    if (!slot || slot->height != height || slot->width != width) {
      slot = std::make_shared<PolarRuns>(height, width);
    }
    return slot;
  }

 private:
  [[nodiscard]] double frequency(Index ky, double kx) const {
    const double fy = static_cast<double>(ky) / static_cast<double>(height);
    const double fx = kx / static_cast<double>(width);
    return std::sqrt(fy * fy + fx * fx);
  }

  [[nodiscard]] Run run_from(Index ky, Index kx) const {
    constexpr double step = std::numbers::pi / polar_sectors;
    const auto cols = static_cast<double>(width);
    const double fy = frequency(ky, 0);
    const double ring =
        std::min(std::ceil(-8 * std::log2(2 * frequency(ky, static_cast<double>(kx)))) - 1,
                 polar_rings - 1.0);
    const double sector = std::round(std::atan2(fy, static_cast<double>(kx) / cols) / step);
    double limit = std::sqrt(std::max(std::exp2(-ring / 4) / 4 - fy * fy, 0.0));
    if (sector > 0) limit = std::min(limit, fy / std::tan((sector - 0.5) * step));
    const Index end = kx == 0 ? 1 : std::max<Index>(kx + 1, std::lround(std::ceil(limit * cols)));
    // Rows are numbered downwards, and directions turn upwards.
    return {static_cast<int>(ky), static_cast<int>(kx), static_cast<int>(end),
            static_cast<short>(ring),
            static_cast<short>((polar_sectors - std::lround(sector)) % polar_sectors)};
  }
};

}  // namespace striate::detail
