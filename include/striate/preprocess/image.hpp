#pragma once

// From raw pixels to what a model sees.

#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "striate/core/source.hpp"
#include "striate/preprocess/reduction.hpp"
#include "striate/preprocess/temporal_filter.hpp"
#include "striate/preprocess/whitening_filter.hpp"

namespace striate {
namespace detail {

/// I / mean(I), which no gain and no bit depth changes. A black image stays black.
inline Picture relative_intensity(Picture image, std::optional<double> mean,
                                  const char* transform) {
  require_finite(pixels(std::as_const(image)), 0, "pixels");
  double total = 0;
  for (const float value : image.storage()) {
    require(value >= 0, transform, " needs intensities of at least 0, but the image has ", value,
            "; use linear intensity for it");
    total += double{value};
  }
  const double level = mean.value_or(total / static_cast<double>(image.size()));
  if (level > 0) scale(image.data(), std::ssize(image), static_cast<float>(1 / level), 0.0F);
  return image;
}

}  // namespace detail

/// log(I / mean + offset), by default with the image's own mean. The offset keeps black finite.
inline Picture logarithm(Picture image, double offset = 0.01, std::optional<double> mean = {}) {
  detail::require(offset >= 1e-30 && offset <= 1e30, "the offset must be positive, but is ",
                  offset);
  image = detail::relative_intensity(std::move(image), mean, "the logarithm");
  // In whole vectors of Eigen's own, so that no pixel's place decides which logarithm it gets.
  Vector<float> piece(1024);
  for (Index done = 0; done < std::ssize(image); done += piece.size()) {
    const Index count = std::min(piece.size(), std::ssize(image) - done);
    std::fill(std::copy_n(image.data() + done, count, piece.data()), piece.data() + piece.size(),
              1.0F);
    piece = (piece.array() + static_cast<float>(offset)).log();
    std::copy_n(piece.data(), count, image.data() + done);
  }
  return image;
}

/// The response of a photoreceptor adapted to a mean, by default the image's: Iᶜ / (Iᶜ + meanᶜ).
inline Picture naka_rushton(Picture image, double exponent = 1, std::optional<double> mean = {}) {
  detail::require(exponent > 0 && exponent <= 100, "the exponent must be in (0, 100], but is ",
                  exponent);
  image = detail::relative_intensity(std::move(image), mean, "the Naka–Rushton transform");
  const auto power = static_cast<float>(-exponent);
  for (float& x : image.storage()) x = x > 0 ? 1 / (1 + std::pow(x, power)) : 0;
  return image;
}

/// Subtracts from each row its own mean. A flat row becomes exactly zero.
template <Real Scalar>
void remove_means(Tile<Scalar> patches) {
  for (Index i = 0; i < patches.rows(); ++i) {
    auto patch = patches.row(i);
    // First a pixel, so that rounding is relative to the contrast and not to the luminance.
    detail::scale(patch, 1, -patch(0));
    detail::scale(patch, 1, -detail::sum(patch) / static_cast<Scalar>(patch.size()));
  }
}

/// Scales each row to a root mean square of 1. A row of zeros stays as it is.
template <Real Scalar>
void normalise_contrasts(Tile<Scalar> patches) {
  for (Index i = 0; i < patches.rows(); ++i) {
    const double length = detail::norm(patches.row(i));
    if (length > 0) detail::scale(patches.row(i), std::sqrt(patches.cols()) / length);
  }
}

enum class Intensity { linear, logarithm, naka_rushton };

/// Its name in files and on command lines.
inline const char* name(Intensity intensity) {
  if (intensity == Intensity::logarithm) return "log";
  return intensity == Intensity::linear ? "linear" : "naka-rushton";
}

inline Intensity intensity_named(std::string_view wanted) {
  for (const auto intensity : {Intensity::linear, Intensity::logarithm, Intensity::naka_rushton}) {
    if (wanted == name(intensity)) return intensity;
  }
  detail::fail("the intensity must be log, linear or naka-rushton, but is '", wanted, "'");
}

/// The steps from an image to its patches, in order. A model keeps them, to treat new images alike.
/// The defaults named here are those of patches; see `BlockOptions` for those of video.
struct Preprocessing {
  /// Pixels cut from each side. By default, any padding that the files are known to have.
  std::optional<Index> border{};
  /// The side of the blocks that are averaged. By default, the smallest power of two that leaves at
  /// most 2²⁰ pixels: a camera's finest detail is blur, noise and the blocks of its compression.
  std::optional<Index> downsample{};
  /// By default the logarithm for files that hold linear light, and otherwise the values as they
  /// are: those of ordinary image files have been compressed by a gamma curve already.
  std::optional<Intensity> intensity{};
  double offset = 0.01;  ///< Of `logarithm`.
  double exponent = 1;   ///< Of `naka_rushton`.
  /// If it is set, the cutoff of a `whitening_filter` for each image or frame.
  std::optional<double> whitening_cutoff{};
  /// For video: the weights of each frame and of those before it, such as `temporal_whitening()`.
  std::vector<double> temporal_filter{};
  std::optional<bool> remove_mean{};  ///< Of each patch. By default it is removed.
  bool normalise_contrast = false;

  bool operator==(const Preprocessing&) const = default;

  [[nodiscard]] bool filters() const { return whitening_cutoff || !temporal_filter.empty(); }

  /// The steps that change nothing.
  static Preprocessing none() {
    return {.border = 0, .downsample = 1, .intensity = Intensity::linear, .remove_mean = false};
  }

  /// These steps, with `border` and `intensity` set as given where they were not.
  [[nodiscard]] Preprocessing or_else(Index usual_border, Intensity usual_intensity) const {
    Preprocessing steps = *this;
    steps.border = border.value_or(usual_border);
    steps.intensity = intensity.value_or(usual_intensity);
    return steps;
  }

  /// These steps without those that act on each patch.
  [[nodiscard]] Preprocessing unfinished() const { return finishing_as({.remove_mean = false}); }

  /// These steps for the image, and another's for each patch.
  [[nodiscard]] Preprocessing finishing_as(const Preprocessing& other) const {
    Preprocessing steps = *this;
    steps.remove_mean = other.remove_mean.value_or(true);
    steps.normalise_contrast = other.normalise_contrast;
    return steps;
  }

  [[nodiscard]] Index downsample_for(const Picture& image) const {
    if (downsample) return *downsample;
    Index factor = 1;
    while (std::ssize(image) > (factor * factor << 20U)) factor *= 2;
    return factor;
  }

  /// The steps that act on a whole image.
  [[nodiscard]] Picture prepare(const Picture& image) const {
    detail::require_finite(detail::pixels(image), 0, "pixels");
    return filter(transform(block_average(image, downsample_for(image), border.value_or(0))));
  }

  [[nodiscard]] Picture filter(Picture image, Index channels = 1) const {
    if (!whitening_cutoff) return image;
    return whitening_filter(std::move(image), *whitening_cutoff, channels);
  }

  /// The step that acts on each pixel.
  [[nodiscard]] Picture transform(Picture image, std::optional<double> mean = {}) const {
    if (intensity == Intensity::logarithm) return logarithm(std::move(image), offset, mean);
    if (intensity == Intensity::naka_rushton) return naka_rushton(std::move(image), exponent, mean);
    return image;
  }

  /// The steps that act on each patch of a prepared image.
  template <Real Scalar>
  void finish(Tile<Scalar> patches) const {
    if (remove_mean.value_or(true)) remove_means(patches);
    if (normalise_contrast) normalise_contrasts(patches);
  }
};

}  // namespace striate
