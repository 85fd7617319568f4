#pragma once

#include <cmath>

#include "striate/preprocess/image.hpp"

namespace striate {

/// What the samples of a model are. `D::of(source, shape)` describes a source whose samples have
/// that shape, and `shape` is then the shape of one filter.
///
/// A domain whose filters do not act on the samples as they stand has `items(source)`, the source
/// that they do act on. If several consecutive items make one sample, `run` is their number.
template <class D>
concept SampleDomain = std::copyable<D> && requires(const D& domain) {
  { domain.shape } -> std::convertible_to<Shape>;
};

/// Simultaneous measurements, with no geometry.
struct Signals {
  Shape shape{};

  static Signals of(const auto& /*source*/, const Shape& shape) { return {shape}; }
};

/// Grey patches, and the steps that made them from images.
struct Image {
  Shape shape{};  ///< {height, width}
  Preprocessing preprocessing = Preprocessing::none();

  /// A flat row of n² values is taken to be an n×n patch in reading order.
  static Image of(const auto& source, const Shape& shape) {
    const Index side = std::lround(std::sqrt(volume(shape)));
    detail::require(shape.size() == 2 || (shape.size() == 1 && side * side == shape[0]),
                    "samples of ", volume(shape), " values are not square grey patches: give ",
                    "their {height, width} as options.model.shape");
    Image domain{shape.size() == 2 ? shape : Shape{side, side}};
    if constexpr (requires { source.preprocessing(); }) {
      domain.preprocessing = source.preprocessing();
    }
    return domain;
  }

  /// Refuses patches whose values were made otherwise than the model's. Their scale may differ.
  template <class Source>
  const Source& items(const Source& source) const {
    if constexpr (requires { source.preprocessing(); }) {
      Preprocessing theirs = source.preprocessing();
      theirs.border = preprocessing.border;
      theirs.downsample = preprocessing.downsample;
      detail::require(theirs == preprocessing || preprocessing == Preprocessing::none(),
                      "these patches were not preprocessed as the model's were: draw them with "
                      ".preprocessing = model.domain().preprocessing");
    }
    return source;
  }
};

namespace detail {

template <class Source>
decltype(auto) items(const SampleDomain auto& domain, const Source& source) {
  if constexpr (requires { domain.items(source); }) {
    return domain.items(source);
  } else {
    return (source);
  }
}

Index run(const SampleDomain auto& domain) {
  if constexpr (requires { domain.run; }) {
    return domain.run;
  } else {
    return 1;
  }
}

}  // namespace detail
}  // namespace striate
