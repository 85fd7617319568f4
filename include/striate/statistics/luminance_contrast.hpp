#pragma once

// How local contrast depends on local luminance: hardly at one site, and strongly across several
// (Lindgren 2008, §5.1.2). The thesis gives no formulas, so these are reconstructions.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "striate/core/random.hpp"
#include "striate/data/patches.hpp"
#include "striate/preprocess/contrast.hpp"
#include "striate/statistics/summary.hpp"

namespace striate {

/// The columns of a table of sites. Each site has a 3×3 grid of luminances round it. The difference
/// between two of those is log(|a − b|/(a + b) + 0.001).
struct Site {
  static constexpr Index contrast = 0, luminance = 1;  ///< C, and L over the mean of all sites.
  static constexpr Index log_contrast = 2, log_luminance = 3;
  /// The difference between the left and right neighbours, and between the upper and lower.
  static constexpr Index triplet_across = 4, triplet_down = 5;
  /// The logarithm of the nine luminances' deviation over their mean, plus 0.001.
  static constexpr Index spread = 6;
  static constexpr Index columns = 41;  ///< The rest are the differences of the other 34 pairs.

  /// All columns that are made of luminances alone, but for the plain `luminance`.
  static std::vector<Index> neighbourhood() {
    std::vector<Index> all(columns - log_luminance);
    std::iota(all.begin(), all.end(), log_luminance);
    return all;
  }
};

struct SiteOptions {
  /// Pixels between neighbours. By default the radius. From twice that, no windows overlap.
  std::optional<Index> spacing{};
  /// A control: if it is set, the seed with which contrasts are dealt out to the sites at random.
  std::optional<std::uint64_t> shuffle{};
};

namespace detail {

inline void describe_site(const std::array<float, 9>& l, float contrast, float* row) {
  const auto difference = [&](std::size_t a, std::size_t b) {
    return std::log(std::abs(l[a] - l[b]) / (l[a] + l[b]) + 0.001F);
  };
  const Eigen::Array<float, 9, 1> relative = Eigen::Array<float, 9, 1>::Map(l.data()) / l[4];
  const float deviation = std::sqrt((relative - relative.mean()).square().mean());
  row = std::ranges::copy(
            std::array{contrast, l[4], std::log(contrast), std::log(l[4]), difference(3, 5),
                       difference(1, 7), std::log(deviation / relative.mean() + 0.001F)},
            row)
            .out;
  for (std::size_t b = 0; b < 9; ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const bool triplet = (a == 3 && b == 5) || (a == 1 && b == 7);
      if (!triplet) *row++ = difference(a, b);
    }
  }
}

}  // namespace detail

/// A row for each site of a grid with the window's radius as its step, in the columns of `Site`.
/// Sites are left out if they are flat, have a black neighbour, or reach beyond the image. Each
/// column is less its mean, so that the tables of several images show what holds within images.
inline Matrix<float> sites(const Picture& image, const LocalContrast& window,
                           const SiteOptions& options = {}) {
  const Index spacing = options.spacing.value_or(window.radius());
  detail::require(spacing >= 1 && spacing <= 1 << 20,
                  "the spacing must be from 1 to 1048576, but is ", spacing);
  const LocalMaps maps = window(image);
  const Index margin = spacing + window.radius() - 1;
  const auto black = static_cast<float>(1e-9 * summary(maps.luminance).greatest);
  std::vector<float> values;
  for (Index y = margin; y + margin < detail::extent(image, 0); y += window.radius()) {
    for (Index x = margin; x + margin < detail::extent(image, 1); x += window.radius()) {
      std::array<float, 9> grid{};
      for (Index i = 0; i < 9; ++i) {
        grid.data()[i] = maps.luminance(y + (i / 3 - 1) * spacing, x + (i % 3 - 1) * spacing);
      }
      if (maps.contrast(y, x) == 0 || std::ranges::min(grid) <= black) continue;
      values.resize(values.size() + Site::columns);
      detail::describe_site(grid, maps.contrast(y, x), &values.end()[-Site::columns]);
    }
  }
  Matrix<float> table =
      ConstTile<float>(values.data(), std::ssize(values) / Site::columns, Site::columns);
  if (table.rows() == 0) return table;
  table.col(Site::luminance) /= table.col(Site::luminance).mean();
  for (auto column : table.colwise()) column.array() -= static_cast<float>(summary(column).mean);
  if (options.shuffle) {
    for (const Index column : {Site::contrast, Site::log_contrast}) {
      Random(*options.shuffle).shuffle(table.col(column));
    }
  }
  return table;
}

namespace detail {

/// Pictures whose pixels hold two values side by side, and need no more preparing.
template <class Images>
struct InTwoChannels : Images {
  static constexpr Index channels = 2;
  static std::pair<Picture, Index> prepare(const Picture& raw, const Preprocessing& /*steps*/) {
    return {raw, 1};
  }
};

}  // namespace detail

/// Patches of size × size × 2, for ICA of the two together: log luminance and log contrast, at
/// sites a radius apart. In each image both have no mean and unit variance. Give it
/// `prepared(images, {.intensity = Intensity::linear})`: `options.preprocessing` is not read. With
/// `unrelated`, a control, each contrast map is turned upside down.
Patches luminance_contrast_patches(const ImageCollection auto& images, const LocalContrast& window,
                                   PatchOptions options = {}, bool unrelated = false) {
  const auto both = transformed(images, [&](const Picture& image) {
    const LocalMaps maps = window(image);
    const Index step = window.radius();
    const Index rows = detail::extent(image, 0) / step;
    const Index cols = detail::extent(image, 1) / step;
    Picture joined = detail::make_tensor<float>(rows, 2 * cols);
    for (Index channel = 0; channel < 2 && joined.size() > 0; ++channel) {
      Picture map = detail::make_tensor<float>(rows, cols);
      for (Index i = 0; i < rows * cols; ++i) {
        map.data()[i] = (channel == 0 ? maps.luminance : maps.contrast)(i / cols * step + step / 2,
                                                                        i % cols * step + step / 2);
      }
      map = standardised(logarithm(map));
      if (unrelated && channel == 1) std::ranges::reverse(map.storage());
      for (Index i = 0; i < rows * cols; ++i) joined.data()[2 * i + channel] = map.data()[i];
    }
    return joined;
  });
  options.preprocessing = Preprocessing::none();
  return patches(detail::InTwoChannels<std::remove_const_t<decltype(both)>>{both}, options);
}

}  // namespace striate
