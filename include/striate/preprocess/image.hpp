#pragma once

// From raw pixels to what a model sees.

#include <cmath>
#include <optional>
#include <string_view>
#include <utility>

#include "striate/core/source.hpp"
#include "striate/core/tensor.hpp"

namespace striate {
namespace detail {

/// I / mean(I), which no gain and no bit depth changes. A black image stays black.
inline Picture relative_intensity(Picture image, const char* transform) {
  require_finite(pixels(std::as_const(image)), 0, "pixels");
  double total = 0;
  for (const float value : image.storage()) {
    require(value >= 0, transform, " needs intensities of at least 0, but the image has ", value,
            "; use linear intensity for it");
    total += double{value};
  }
  if (total > 0) {
    scale(image.data(), std::ssize(image),
          static_cast<float>(static_cast<double>(image.size()) / total), 0.0F);
  }
  return image;
}

}  // namespace detail

/// log(I / mean(I) + offset). The offset keeps black pixels finite.
inline Picture logarithm(Picture image, double offset = 0.01) {
  detail::require(offset >= 1e-30 && offset <= 1e30, "the offset must be positive, but is ",
                  offset);
  image = detail::relative_intensity(std::move(image), "the logarithm");
  // Through Eigen's own memory: in the image's, its alignment would decide which pixels get the
  // vectorised logarithm and which the standard one, and so the bits.
  const Vector<float> logs = (detail::ConstValues<float>(image.data(), std::ssize(image)).array() +
                              static_cast<float>(offset))
                                 .log();
  std::copy_n(logs.data(), logs.size(), image.data());
  return image;
}

/// The response of a photoreceptor adapted to the image's mean: Iᶜ / (Iᶜ + mean(I)ᶜ).
inline Picture naka_rushton(Picture image, double exponent = 1) {
  detail::require(exponent > 0 && exponent <= 100, "the exponent must be in (0, 100], but is ",
                  exponent);
  image = detail::relative_intensity(std::move(image), "the Naka–Rushton transform");
  const auto power = static_cast<float>(-exponent);
  for (float& x : image.storage()) x = x > 0 ? 1 / (1 + std::pow(x, power)) : 0;
  return image;
}

/// The means of factor × factor blocks, after `border` pixels are cut from each side. Rows and
/// columns that do not fill a block are dropped.
inline Picture block_average(const Picture& image, Index factor, Index border = 0) {
  detail::require(factor >= 1, "the downsampling factor must be at least 1, but is ", factor);
  detail::require(border >= 0, "the border must be at least 0, but is ", border);
  const auto from = detail::pixels(image);
  const auto blocks = [&](Index extent) {
    return border > extent / 2 ? 0 : (extent - 2 * border) / factor;
  };
  Picture result = detail::make_tensor<float>(blocks(from.rows()), blocks(from.cols()));
  auto to = detail::pixels(result);
  if (to.size() == 0) return result;
  RowVector<float> sums(to.cols() * factor);
  const auto area = static_cast<float>(factor * factor);
  for (Index y = 0; y < to.rows(); ++y) {
    sums.setZero();
    for (Index i = 0; i < factor; ++i) {
      detail::add_scaled(1.0F, from.data() + (border + y * factor + i) * from.cols() + border,
                         sums.data(), sums.size());
    }
    for (Index x = 0; x < to.cols(); ++x) {
      float sum = 0;
      for (Index i = 0; i < factor; ++i) sum += sums(x * factor + i);
      to(y, x) = sum / area;
    }
  }
  return result;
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
  bool remove_mean = true;
  bool normalise_contrast = false;

  bool operator==(const Preprocessing&) const = default;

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

  [[nodiscard]] Index downsample_for(const Picture& image) const {
    if (downsample) return *downsample;
    Index factor = 1;
    while (std::ssize(image) > (factor * factor << 20U)) factor *= 2;
    return factor;
  }

  /// The steps that act on a whole image.
  [[nodiscard]] Picture prepare(const Picture& image) const {
    detail::require_finite(detail::pixels(image), 0, "pixels");
    Picture reduced = block_average(image, downsample_for(image), border.value_or(0));
    if (intensity == Intensity::logarithm) return logarithm(std::move(reduced), offset);
    if (intensity == Intensity::naka_rushton) return naka_rushton(std::move(reduced), exponent);
    return reduced;
  }

  /// The steps that act on each patch of a prepared image.
  template <Real Scalar>
  void finish(Tile<Scalar> patches) const {
    if (remove_mean) remove_means(patches);
    if (normalise_contrast) normalise_contrasts(patches);
  }
};

}  // namespace striate
