#pragma once

// Linear filtering of whole images.

#include <complex>
#include <functional>
#include <numbers>
#include <span>

#include "striate/core/fourier_volume.hpp"
#include "striate/preprocess/correlator.hpp"
#include "striate/preprocess/projection.hpp"

namespace striate {

/// One `T` for each filter of a bank. Two such add up filter by filter.
template <class T>
struct EachFilter : std::vector<T> {
  using std::vector<T>::vector;

  void operator+=(const EachFilter& other) {
    detail::require(this->size() == other.size(), "the banks have different numbers of filters");
    for (std::size_t k = 0; k < other.size(); ++k) (*this)[k] += other[k];
  }
};

/// Kernels that slide over an image, which is mirrored at its edges. A response is the dot product
/// of a kernel with the pixels under it, and belongs to the pixel under its (height/2, width/2).
class FilterBank {
 public:
  /// From k × height × width values, such as `filter_pictures(model)`, or one height × width
  /// kernel.
  template <Tensor T>
  explicit FilterBank(const T& kernels) : correlator_(stacked(kernels)) {}

  [[nodiscard]] const xt::xtensor<float, 3>& kernels() const { return correlator_.kernels(); }
  [[nodiscard]] Index size() const { return detail::extent(kernels(), 0); }

  /// The response maps, k × the image's height × its width.
  [[nodiscard]] xt::xtensor<float, 3> operator()(const Tensor auto& image) const {
    const Picture& picture = detail::as_picture(image);
    const Index height = detail::extent(picture, 0);
    const Index width = detail::extent(picture, 1);
    detail::require_memory(static_cast<double>(size()) * static_cast<double>(picture.size()) * 4,
                           detail::text(size(), " response maps"));
    auto maps = detail::make_tensor<float>(size(), height, width);
    detail::prefer_large_pages(maps.data(), maps.size() * sizeof(float));
    scan(picture, detail::NoSums{}, [&](auto& /*sums*/, Index k, const auto& at, const auto& y) {
      Tile<float>(maps.data() + k * height * width, height, width)
          .block(at.top, at.left, at.rows, at.cols) = y;
    });
    return maps;
  }

  /// Each filter's responses, added to a copy of `empty`: a `Summary`, a `Histogram`, or anything
  /// else with `add(span)` and `+=`. The maps are never held whole.
  template <class Sums>
  [[nodiscard]] EachFilter<Sums> gather(const Tensor auto& image, const Sums& empty) const {
    return gather(image, EachFilter<Sums>(kernels().shape()[0], empty));
  }

  /// The same, with an `empty` of its own for each filter.
  template <class Sums>
  [[nodiscard]] EachFilter<Sums> gather(const Tensor auto& image,
                                        const EachFilter<Sums>& empty) const {
    detail::require(std::ssize(empty) == size(), "there are ", size(), " filters, but sums for ",
                    empty.size());
    return scan(detail::as_picture(image), empty,
                [](EachFilter<Sums>& sums, Index k, const auto& /*at*/, const auto& y) {
                  sums.data()[k].add(std::span(y.data(), y.data() + y.size()));
                });
  }

  /// The responses to patches of the kernels' shape, N×k.
  [[nodiscard]] Matrix<float> encode(const SampleSource<float> auto& patches) const {
    const Index values = std::ssize(kernels()) / size();
    return detail::project<float>(patches, RowVector<float>::Zero(values),
                                  ConstTile<float>(kernels().data(), size(), values));
  }

 private:
  static xt::xtensor<float, 3> stacked(const auto& kernels) {
    const std::size_t axes = kernels.dimension();
    detail::require(axes == 2 || axes == 3, "kernels have 3 axes, or 2 for one alone, not ", axes);
    auto all = detail::make_tensor<float>(axes == 3 ? detail::extent(kernels, 0) : Index{1},
                                          detail::extent(kernels, axes - 2),
                                          detail::extent(kernels, axes - 1));
    std::ranges::copy(detail::as_floats(kernels), all.data());
    return all;
  }

  template <class Sums>
  Sums scan(const Picture& image, const Sums& zero, const auto& add) const {
    return correlator_.sum_pieces(image, [&](const detail::Correlator<float>::Piece& piece) {
      Sums sums = zero;
      piece.respond(std::identity{}, piece.pixels(0, 0), [&](Index k, const RowMatrix<float>& y) {
        // An overflow in a transform spreads to all of its values.
        detail::require(std::isfinite(y(0, 0)), "the pixels are too large to filter: rescale them");
        add(sums, k, piece, y);
      });
      return sums;
    });
  }

  detail::Correlator<float> correlator_;
};

/// A filter's response to exp(2πi(right·x + up·y)), with both frequencies in cycles per pixel. That
/// of the opposite frequency must be its conjugate.
using Gain = std::function<std::complex<double>(double right, double up)>;

/// The kernel of side 2·reach + 1 whose gain is exact at the multiples of 1/side.
inline Picture kernel_of(const Gain& gain, Index reach = 32) {
  detail::require(reach >= 0 && reach <= 2048, "the reach must be from 0 to 2048, but is ", reach);
  const Index side = 2 * reach + 1;
  Picture kernel = xt::zeros<float>({side, side});
  kernel(reach, reach) = 1;
  auto waves = detail::FourierVolume::of(kernel.data(), {1, side, side});
  waves.for_each([&](Index t, Index ky, Index kx) {
    const auto value = gain(detail::frequency_of(kx, side), -detail::frequency_of(ky, side));
    waves.set(t, ky, kx, waves.get(t, ky, kx) * std::conj(value));
  });
  waves.invert(kernel.data());
  return kernel;
}

/// An image through one kernel.
Picture filtered(const Tensor auto& image, const Tensor auto& kernel) {
  detail::require(kernel.dimension() == 2, "a kernel has 2 axes, but this one has ",
                  kernel.dimension());
  const auto maps = FilterBank(kernel)(image);
  Picture map = detail::make_tensor<float>(detail::extent(maps, 1), detail::extent(maps, 2));
  std::copy_n(maps.data(), maps.size(), map.data());
  return map;
}

Picture filtered(const Tensor auto& image, const Gain& gain) {
  return filtered(image, kernel_of(gain));
}

}  // namespace striate
