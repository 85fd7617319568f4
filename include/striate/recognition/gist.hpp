#pragma once

// The gist of a scene (Lindgren 2008, §5.3.2): the histograms of filters' responses over the whole
// image, and then the independent components of those across images.

#include <utility>
#include <vector>

#include "striate/data/patches.hpp"
#include "striate/methods.hpp"
#include "striate/picture/mosaic.hpp"
#include "striate/preprocess/filter_bank.hpp"
#include "striate/statistics/histogram.hpp"

namespace striate {

/// Liu & Cheng's (2003) representation. Each scale is the one before it averaged 2×2.
struct SpectralRepresentation {
  FilterBank bank;
  Matrix<double> deviations;  ///< Filters × scales, of the responses to the training images.
  Index bins = 11;            ///< The outer two take all that is beyond ±2 deviations.
  bool gain_control = true;   ///< Whether each image is first brought to unit variance.

  [[nodiscard]] Index size() const { return deviations.size() * bins; }

  /// Calls `use(scale, pixels)` from the finest on.
  void for_each_scale(Picture image, const auto& use) const {
    detail::require(std::min(image.shape()[0], image.shape()[1]) >> (deviations.cols() - 1) > 0,
                    "it is too small for ", deviations.cols(), " scales");
    if (gain_control) image = standardised(image);
    for (Index scale = 0; scale < deviations.cols(); ++scale) {
      if (scale > 0) image = block_average(image, 2);
      use(scale, image);
    }
  }

  /// N × `size()` shares: by scale, then filter, then bin.
  [[nodiscard]] Matrix<float> operator()(const ImageCollection auto& images) const {
    auto rows = detail::allocate<Matrix<float>>(static_cast<Index>(images.size()), size());
    detail::run_jobs(rows.rows(), [&](Index i, int /*thread*/) {
      rows.row(i) =
          detail::with_picture(images, i, [&](const Picture& image) { return (*this)(image); });
    });
    return rows;
  }

  [[nodiscard]] RowVector<float> operator()(const Picture& image) const {
    RowVector<float> shares(size());
    float* out = shares.data();
    for_each_scale(image, [&](Index scale, const Picture& pixels) {
      EachFilter<Histogram> empty;
      for (const double d : deviations.col(scale)) {
        empty.emplace_back(Bins{-2 * d, 2 * d, bins - 2});
      }
      for (const Histogram& counts : bank.gather(pixels, empty)) {
        const auto put = [&](double n) {
          *out++ = static_cast<float>(n / static_cast<double>(pixels.size()));
        };
        put(counts.below());
        std::ranges::for_each(counts.counts(), put);
        put(counts.above());
      }
    });
    return shares;
  }
};

struct Gist {
  SpectralRepresentation representation;
  Linear<float> components;

  /// N × components, for a collection or one image.
  [[nodiscard]] Matrix<float> encode(const auto& images) const {
    return components.encode(representation(images));
  }
};

struct GistOptions {
  Index patch = 8;  ///< The side of the filters.
  Index filters = 32;
  Index scales = 1;
  Index bins = 11;
  bool gain_control = true;
  SignalIca::Options ica{.components = 10};  ///< Across images. Its seed serves the filters too.
};

/// The images are taken as they are, so give it `prepared` ones. The report is that of the ICA
/// across images.
Fit<Gist> fit_gist(const ImageCollection auto& images, const GistOptions& options = {}) {
  detail::require(options.scales >= 1 && options.scales <= 16 && options.bins >= 3,
                  "a gist needs from 1 to 16 scales, and at least 3 bins");
  const auto seen = transformed(
      images, [&](const Picture& x) { return options.gain_control ? standardised(x) : x; });
  const std::uint64_t seed = options.ica.seed;
  const auto first = ImageIca{{.components = options.filters, .seed = seed, .tolerance = 1e-3}}.fit(
      patches(seen, {.size = options.patch, .count = 50'000, .seed = seed}));
  SpectralRepresentation spectral{FilterBank(filter_pictures(first.model)),
                                  Matrix<double>(options.filters, options.scales), options.bins,
                                  options.gain_control};
  const auto responses = sum_over(images, [&](const Picture& image) {
    EachFilter<Summary> all;
    spectral.for_each_scale(image, [&](Index /*scale*/, const Picture& pixels) {
      std::ranges::copy(spectral.bank.gather(pixels, Summary{}), std::back_inserter(all));
    });
    return all;
  });
  for (Index i = 0; const Summary& one : responses) {
    spectral.deviations(i++) = std::max(one.deviation(), 1e-6);
  }
  auto [components, report] = SignalIca{options.ica}.fit(spectral(images));
  return {{std::move(spectral), std::move(components)}, std::move(report)};
}

}  // namespace striate
