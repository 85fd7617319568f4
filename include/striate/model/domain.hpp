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

namespace detail {

/// The shape itself if it has `axes` extents, or the square or cube that a flat row fills.
inline Shape regular_shape(const Shape& shape, std::size_t axes, const char* what) {
  if (shape.size() == axes) return shape;
  Shape regular(axes, std::lround(std::pow(volume(shape), 1 / static_cast<double>(axes))));
  require(shape.size() == 1 && volume(regular) == shape[0], "samples of ", volume(shape),
          " values are not ", what, " as options.model.shape");
  return regular;
}

Preprocessing preprocessing_of(const auto& source) {
  if constexpr (requires { source.preprocessing(); }) return source.preprocessing();
  return Preprocessing::none();
}

/// Refuses samples whose values were made otherwise than a model's. Their scale may differ.
void require_made_by(const Preprocessing& steps, const auto& source) {
  if constexpr (requires { source.preprocessing(); }) {
    Preprocessing theirs = source.preprocessing();
    theirs.border = steps.border;
    theirs.downsample = steps.downsample;
    require(theirs == steps || steps == Preprocessing::none(),
            "these samples were not preprocessed as the model's were: draw them with "
            ".preprocessing = model.domain().preprocessing");
  }
}

}  // namespace detail

/// Grey patches, and the steps that made them from images.
struct Image {
  Shape shape{};  ///< {height, width}
  Preprocessing preprocessing = Preprocessing::none();

  /// A flat row of n² values is taken to be an n×n patch in reading order.
  static Image of(const auto& source, const Shape& shape) {
    return {detail::regular_shape(shape, 2, "square grey patches: give their {height, width}"),
            detail::preprocessing_of(source)};
  }

  const auto& items(const auto& source) const {
    detail::require_made_by(preprocessing, source);
    return source;
  }
};

/// Blocks of grey video, and the steps that made them from clips. One filter spans all the frames.
struct Video {
  Shape shape{};  ///< {frames, height, width}
  Preprocessing preprocessing = Preprocessing::none();
  Index frames_averaged = 1;

  /// A flat row of n³ values is taken to be n frames of n×n.
  static Video of(const auto& source, const Shape& shape) {
    Video domain{detail::regular_shape(shape, 3, "cubes: give their {frames, height, width}"),
                 detail::preprocessing_of(source)};
    if constexpr (requires { source.frames_averaged(); }) {
      domain.frames_averaged = source.frames_averaged();
    }
    return domain;
  }

  const auto& items(const auto& source) const {
    detail::require_made_by(preprocessing, source);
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
