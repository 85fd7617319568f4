#pragma once

#include <limits>

#include "striate/data/blocks.hpp"
#include "striate/data/colour_patches.hpp"
#include "striate/model/linear.hpp"

namespace striate {
namespace detail {

/// The responses to all samples of a source, k × `extents`.
template <class Model>
[[gnu::cold]] auto response_maps(const Model& model, const auto& all, auto... extents) {
  using Scalar = typename Model::Scalar;
  require_memory(
      static_cast<double>(all.count()) * static_cast<double>(model.components()) * sizeof(Scalar),
      text(model.components(), " maps of ", all.count(), " responses"));
  auto maps = make_tensor<Scalar>(model.components(), extents...);
  Eigen::Map<Matrix<Scalar>> responses(maps.data(), all.count(), model.components());
  project(all, model.mean(), model.filters(), responses);
  return maps;
}

}  // namespace detail

/// One response map for each filter, k × rows × columns, from the raw pixels of a whole image. The
/// image is treated as the training images were. Entry (i, y, x) is the response of filter i to the
/// patch whose top left corner is pixel (y, x) of the cropped and reduced image.
template <Real Scalar, class Domain, Tensor T>
  requires std::same_as<Domain, Image> || std::same_as<Domain, ColourImage>
xt::xtensor<Scalar, 3> respond(const Linear<Scalar, Domain>& model, const T& image) {
  using One = detail::OneImage<T>;
  using Images = std::conditional_t<std::same_as<Domain, Image>, One, detail::InColour<One>>;
  const One one{image};
  const Patches all(
      Images{one}, model.shape()[0], model.shape()[1],
      {.count = std::numeric_limits<Index>::max(), .preprocessing = model.domain().preprocessing});
  return detail::response_maps(model, all, all.prepared(0).height - model.shape()[0] + 1,
                               all.prepared(0).width - model.shape()[1] + 1);
}

/// The same for a whole clip: k × frames × rows × columns, by each block's first frame and corner.
template <Real Scalar, Tensor T>
xt::xtensor<Scalar, 4> respond(const Linear<Scalar, Video>& model, const T& clip) {
  const Shape& block = model.shape();
  detail::require(block[1] == block[2], "only a model of square blocks can respond to a clip");
  const Blocks all(clip, {.size = block[1],
                          .frames = block[0],
                          .count = std::numeric_limits<Index>::max(),
                          .preprocessing = model.domain().preprocessing,
                          .frames_averaged = model.domain().frames_averaged});
  const Extents& size = all.clips()[0].size;
  return detail::response_maps(model, all, size[0] - block[0] + 1, size[1] - block[1] + 1,
                               size[2] - block[2] + 1);
}

}  // namespace striate
