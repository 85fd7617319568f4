#pragma once

#include <utility>

#include "striate/data/patches.hpp"

namespace striate {
namespace detail {

/// A collection in colour. A prepared image has the three values of each pixel side by side.
template <class Images>
struct InColour {
  static constexpr Index channels = 3;
  const Images& images;

  [[nodiscard]] std::size_t size() const { return images.size(); }
  [[nodiscard]] auto name(std::size_t i) const
    requires requires { images.name(i); }
  {
    return images.name(i);
  }

  [[nodiscard]] Preprocessing suit(const Preprocessing& steps) const {
    return suited(images, steps);
  }

  decltype(auto) operator[](std::size_t i) const {
    if constexpr (requires { images.colour(i); }) {
      return images.colour(i);
    } else {
      return images[i];
    }
  }

  /// The image and the factor that reduced it. One mean serves all channels, which keeps the hue.
  static std::pair<Picture, Index> prepare(const Tensor auto& raw, const Preprocessing& steps) {
    require(raw.dimension() == 3 && extent(raw, 2) == 3, "a colour image is height × width × 3");
    const auto values = row_major_values(raw);
    Picture plane = make_tensor<float>(extent(raw, 0), extent(raw, 1));
    const Index factor = steps.downsample_for(plane);
    const ColourPicture reduced = interleaved([&](Index channel) {
      for (Index i = 0; i < std::ssize(plane); ++i) {
        plane.data()[i] = static_cast<float>(values.data()[3 * i + channel]);
      }
      require_finite(pixels(std::as_const(plane)), 0, "pixels");
      return block_average(plane, factor, steps.border.value_or(0));
    });
    Picture all = make_tensor<float>(extent(reduced, 0), 3 * extent(reduced, 1));
    std::copy_n(reduced.data(), reduced.size(), all.data());
    return {steps.filter(steps.transform(std::move(all)), channels), factor};
  }
};

}  // namespace detail

/// Patches of size × size × 3, from image files or from height × width × 3 tensors. The mean that a
/// patch loses is over all three channels, so it keeps its colour.
template <ImageCollection Images>
Patches colour_patches(const Images& images, const PatchOptions& options = {}) {
  return patches(detail::InColour<Images>{images}, options);
}

template <Tensor T>
Patches colour_patches(const T& image, const PatchOptions& options = {}) {
  return colour_patches(detail::OneImage<T>{image}, options);
}

}  // namespace striate
