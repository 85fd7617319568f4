#pragma once

#include <limits>

#include "striate/data/patches.hpp"
#include "striate/model/linear.hpp"

namespace striate {

/// One response map for each filter, k × rows × columns, from the raw pixels of a whole image. The
/// image is treated as the training images were. Entry (i, y, x) is the response of filter i to the
/// patch whose top left corner is pixel (y, x) of the cropped and reduced image.
template <Real Scalar, Tensor T>
xt::xtensor<Scalar, 3> respond(const Linear<Scalar, Image>& model, const T& image) {
  const Patches all(
      detail::OneImage<T>{image}, model.shape()[0], model.shape()[1],
      {.count = std::numeric_limits<Index>::max(), .preprocessing = model.domain().preprocessing});
  detail::require_memory(
      static_cast<double>(all.count()) * static_cast<double>(model.components()) * sizeof(Scalar),
      detail::text(model.components(), " maps of ", all.count(), " responses"));
  auto maps =
      detail::make_tensor<Scalar>(model.components(), all.prepared(0).height - model.shape()[0] + 1,
                                  all.prepared(0).width - model.shape()[1] + 1);
  Eigen::Map<Matrix<Scalar>> responses(maps.data(), all.count(), model.components());
  detail::project(all, model.mean(), model.filters(), responses);
  return maps;
}

}  // namespace striate
