#pragma once

// From intensities to contrast: about the mean of the image, or of a window, or of a surround.

#include <cmath>
#include <numbers>

#include "striate/core/pass.hpp"
#include "striate/preprocess/correlator.hpp"
#include "striate/preprocess/image.hpp"

namespace striate {

/// (I − mean)/mean, for linear intensities. A black image has no contrast.
inline Picture weber_contrast(Picture image) {
  image = detail::relative_intensity(std::move(image), {}, "contrast");
  auto values = detail::pixels(image).array();
  if ((values > 0).any()) values -= 1;
  return image;
}

/// log(|h ∗ I| + offset), where h is the `whitening_filter`, a centre-surround whose output has
/// unit variance (Lindgren 2008, §5.1.1). A small offset makes the zero crossings of h ∗ I the main
/// structure.
inline Picture log_contrast(Picture image, double offset = 1, double cutoff = 0.39) {
  image = whitening_filter(std::move(image), cutoff);
  detail::pixels(image) = detail::pixels(image).cwiseAbs();
  return logarithm(std::move(image), offset, 1);
}

/// Maps of the same size as their image.
struct LocalMaps {
  Picture luminance;  ///< L = Σ w I.
  Picture contrast;   ///< C = √(Σ w (I − L)²) / (L + dark), and 0 where the image is flat.
};

/// Luminance and contrast under the raised cosine w ∝ 1 + cos(πr/radius) (Frazor & Geisler 2006).
/// Give it linear intensities. The image is mirrored at its edges.
class LocalContrast {
 public:
  /// `dark` is the light that an eye sees in darkness, in the units of the pixels.
  explicit LocalContrast(Index radius = 16, double dark = 0)
      : correlator_(raised_cosine(radius)), dark_(dark) {
    detail::require(dark >= 0 && std::isfinite(dark), "dark must be at least 0, but is ", dark);
  }

  [[nodiscard]] Index radius() const { return detail::extent(correlator_.kernels(), 1) / 2 + 1; }

  [[nodiscard]] LocalMaps operator()(const Tensor auto& image) const {
    return of(detail::as_picture(image));
  }

 private:
  static xt::xtensor<double, 3> raised_cosine(Index radius) {
    detail::require(radius >= 2 && radius <= 2048, "the radius must be from 2 to 2048, but is ",
                    radius);
    const Index side = 2 * radius - 1;
    auto w = detail::make_tensor<double>(Index{1}, side, side);
    for (Index i = 0; i < side * side; ++i) {
      const double r = std::hypot(i / side + 1 - radius, i % side + 1 - radius);
      w.data()[i] = 1 + std::cos(std::numbers::pi * std::min(r / static_cast<double>(radius), 1.0));
    }
    detail::scale(w.data(), side * side, 1 / detail::sum(w.data(), side * side), 0.0);
    return w;
  }

  // In double: Σ w I² − L² cancels, and float would lose the contrast of a shadow beside the sun.
  [[nodiscard]] LocalMaps of(const Picture& image) const {
    LocalMaps maps{Picture(image.shape()), Picture(image.shape())};
    for (Picture* map : {&maps.luminance, &maps.contrast}) {
      detail::prefer_large_pages(map->data(), map->size() * sizeof(float));
    }
    correlator_.sum_pieces(image, [&](const detail::Correlator<double>::Piece& piece) {
      const float darkest = piece.pixels.minCoeff();
      detail::require(darkest >= 0,
                      "contrast needs linear intensity, of at least 0, but the image has ",
                      darkest);
      const double unit = 1 / (double{piece.pixels.maxCoeff()} + 1e-300);
      const auto mean_of = [&](const auto& change) {
        RowMatrix<double> map;
        piece.respond(change, darkest, [&](Index /*k*/, RowMatrix<double>& y) { map.swap(y); });
        return map;
      };
      const RowMatrix<double> means = mean_of([=](float x) { return unit * double{x}; });
      const RowMatrix<double> squares =
          mean_of([=](float x) { return (unit * double{x}) * (unit * double{x}); });
      const auto part = [&](Picture& map) {
        return detail::pixels(map).block(piece.top, piece.left, piece.rows, piece.cols);
      };
      // A variance below 1e-14 of the greatest square is rounding.
      RowMatrix<float> levels(piece.rows, piece.cols);
      RowMatrix<float> variances(piece.rows, piece.cols);
      STRIATE_SIMD
      for (Index i = 0; i < means.size(); ++i) {
        const auto variance = static_cast<float>(squares(i) - means(i) * means(i));
        variances(i) = variance > 1e-14F ? variance : 0;
        levels(i) = static_cast<float>(means(i));
      }
      part(maps.luminance) = (levels * static_cast<float>(1 / unit)).cwiseMax(darkest);
      variances.array() =
          variances.array().sqrt() /
          (levels.array().max(1e-30F) + static_cast<float>(std::min(dark_ * unit, 1e30)));
      part(maps.contrast) = variances;
      return detail::NoSums{};
    });
    return maps;
  }

  detail::Correlator<double> correlator_;
  double dark_;
};

}  // namespace striate
