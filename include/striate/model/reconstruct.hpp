#pragma once

// Whole images and movies from the codes of their patches.

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "striate/data/blocks.hpp"
#include "striate/data/patches.hpp"
#include "striate/inference/pursuit.hpp"
#include "striate/model/generative.hpp"

namespace striate {

/// An image or a clip as a model sees it, and as its codes give it back.
template <class Pixels>
struct Reconstruction {
  Pixels seen, decoded;
  double active = 0;  ///< Codes that are not zero, for each pixel of a patch.
};

namespace detail {

/// Every `stride`th position of a window, and the last.
inline std::vector<Index> every(Index stride, Index positions) {
  std::vector<Index> places;
  for (Index place = 0; place < positions - 1; place += stride) places.push_back(place);
  places.push_back(positions - 1);
  return places;
}

/// Passes patches through the model. What `steps` takes from each is put back afterwards.
template <class Model, Real Scalar>
Index pass_through(const Model& model, const Preprocessing& steps, const RowMatrix<Scalar>& raw,
                   RowMatrix<Scalar>& decoded) {
  RowMatrix<Scalar> x = raw;
  RowMatrix<Scalar> a(x.rows(), model.link().codes(x.cols()));
  if (*steps.remove_mean) remove_means(tile_of(x));
  decoded = raw - x;
  const Vector<Scalar> contrasts = x.rowwise().norm() / static_cast<Scalar>(std::sqrt(x.cols()));
  if (steps.normalise_contrast) normalise_contrasts(tile_of(x));
  model.infer(view_of(x), tile_of(a));
  model.link().synthesise(view_of(a), tile_of(x));
  for (Index i = 0; i < x.rows(); ++i) {
    add_scaled(steps.normalise_contrast ? contrasts(i) : 1, x.row(i), decoded.row(i));
  }
  return (a.array() != 0).count();
}

/// Averages the decoded patches where they overlap. `all` has one at each position of `size`.
template <class Pixels, class Model>
Reconstruction<Pixels> overlap(const Model& model, const Preprocessing& steps, const auto& all,
                               const Extents& size, std::optional<Index> stride) {
  using Scalar = typename Model::Scalar;
  const Index height = model.shape().end()[-2];
  const Index width = model.shape().back();
  const Index most = std::min(height, width);
  const Index step = stride.value_or((most + 2) / 3);
  require(step >= 1 && step <= most, "the stride must be from 1 to ", most, ", but is ", step);
  const Index across = positions(size[2], width);
  const std::vector<Index> tops = every(step, positions(size[1], height));
  const std::vector<Index> lefts = every(step, across);
  Reconstruction<Pixels> whole;
  if constexpr (std::same_as<Pixels, Clip>) {
    whole.seen = make_tensor<float>(size[0], size[1], size[2]);
  } else {
    whole.seen = make_tensor<float>(size[1], size[2]);
  }
  std::fill_n(whole.seen.data(), whole.seen.size(), 0.0F);
  whole.decoded = whole.seen;
  std::vector<float> cover(whole.seen.size());

  struct Band {
    RowMatrix<Scalar> raw, decoded;
    Index active = 0;
  };
  std::vector<Band> bands(static_cast<std::size_t>(thread_count()));
  const Index values = size[0] * height * width;
  const auto code = [&](Index job, int thread) {
    Band& band = bands.data()[thread];
    std::vector<Index> numbers = lefts;
    for (Index& number : numbers) number += tops.data()[job] * across;
    band.raw.resize(std::ssize(lefts), values);
    gather(all, numbers, tile_of(band.raw));
    band.active = pass_through(model, steps, band.raw, band.decoded);
  };
  const auto paste = [&](Index job, int thread) {
    const Band& band = bands.data()[thread];
    whole.active +=
        static_cast<double>(band.active) / static_cast<double>(std::ssize(tops) * band.raw.size());
    for (Index row = 0; row < band.raw.size() / width; ++row) {
      const Index patch = row / (size[0] * height);
      const Index place =
          (row / height % size[0] * size[1] + tops.data()[job] + row % height) * size[2] +
          lefts.data()[patch];
      for (Index x = 0; x < width; ++x) {
        whole.seen.data()[place + x] = static_cast<float>(band.raw(row * width + x));
        whole.decoded.data()[place + x] += static_cast<float>(band.decoded(row * width + x));
        ++cover.data()[place + x];
      }
    }
  };
  run_jobs(std::ssize(tops), code, paste);
  for (std::size_t i = 0; i < cover.size(); ++i) whole.decoded.data()[i] /= cover[i];
  return whole;
}

template <Tensor T>
Reconstruction<Picture> reconstruct(const auto& model, const T& image, Preprocessing steps,
                                    std::optional<Index> stride) {
  const Patches all(
      OneImage<T>{image}, model.shape()[0], model.shape()[1],
      {.count = std::numeric_limits<Index>::max(), .preprocessing = steps.unfinished()});
  steps.remove_mean = steps.remove_mean.value_or(true);
  return overlap<Picture>(model, steps, all, {1, all.prepared(0).height, all.prepared(0).width},
                          stride);
}

}  // namespace detail

/// Treats raw pixels as the training images were, and codes patches `stride` apart: by default a
/// third of their side.
template <Real Scalar, class G, class I>
Reconstruction<Picture> reconstruct(const Overcomplete<Scalar, Image, G, I>& model,
                                    const Tensor auto& image, std::optional<Index> stride = {}) {
  return detail::reconstruct(model, image, model.domain().preprocessing, stride);
}

/// The same for a clip. Each patch is coded through all frames. By default none overlap.
template <Real Scalar, class G, class I>
Reconstruction<Clip> reconstruct(const Convolutional<Scalar, Video, G, I>& model,
                                 const Tensor auto& clip, std::optional<Index> stride = {}) {
  const auto& [shape, steps, averaged] = model.domain();
  detail::require(shape[1] == shape[2], "only a model of square patches can reconstruct a clip");
  const Blocks all(clip, {.size = shape[1],
                          .frames = as_player(clip).outline(0).frames / averaged,
                          .count = std::numeric_limits<Index>::max(),
                          .preprocessing = steps.unfinished(),
                          .frames_averaged = averaged});
  Preprocessing finish = steps;
  finish.remove_mean = steps.remove_mean.value_or(false);
  return detail::overlap<Clip>(model, finish, all, all.clips()[0].size, stride.value_or(shape[1]));
}

/// The orthonormal cosine transform of patches, with a function in each column.
template <Real Scalar = float>
Matrix<Scalar> cosine_basis(Index height, Index width) {
  const auto wave = [](Index frequency, Index place, Index extent) {
    const auto n = static_cast<double>(extent);
    return std::sqrt((frequency == 0 ? 1 : 2) / n) *
           std::cos(std::numbers::pi * static_cast<double>(frequency * (2 * place + 1)) / (2 * n));
  };
  detail::require(std::min(height, width) >= 1, "a patch needs a height and a width of at least 1");
  auto basis = detail::allocate<Matrix<Scalar>>(height * width, height * width);
  for (Index j = 0; j < basis.cols(); ++j) {
    for (Index i = 0; i < basis.rows(); ++i) {
      basis(i, j) = static_cast<Scalar>(wave(j / width, i / width, height) *
                                        wave(j % width, i % width, width));
    }
  }
  return basis;
}

/// Removes white noise of a known deviation from pixels as they are. Each patch keeps its mean, and
/// what a pursuit finds above the reach of noise alone, deviation · √(2 log k) (Donoho & Johnstone
/// 1994). The pursuit has the cosines too, since learned atoms may lack detail that is weak.
template <Real Scalar, class G, class I>
Picture denoise(const Overcomplete<Scalar, Image, G, I>& model, const Tensor auto& image,
                double deviation, Index stride = 1) {
  detail::require(deviation >= 0 && deviation <= 1e15,
                  "the noise's deviation must be from 0 to 1e15, but is ", deviation);
  const Index d = model.basis().rows();
  Matrix<Scalar> atoms(d, model.components() + d);
  atoms << model.basis(), cosine_basis<Scalar>(model.shape()[0], model.shape()[1]);
  const double threshold = deviation * std::sqrt(2 * std::log(std::max(model.components(), d)));
  const Overcomplete<Scalar, Image, Abs, Pursuit> both(atoms, {threshold}, {4 * d},
                                                       {model.shape()});
  Preprocessing steps = Preprocessing::none();
  steps.remove_mean = true;
  return detail::reconstruct(both, image, steps, stride).decoded;
}

/// The peak signal-to-noise ratio in decibels, for pixels that range over `peak`.
template <Tensor A, Tensor B>
double psnr(const A& truth, const B& estimate, double peak = 1) {
  detail::require(std::ranges::equal(truth.shape(), estimate.shape()) && truth.size() > 0,
                  "the two pictures must have one shape, and some pixels");
  const auto a = detail::row_major_values(truth);
  const auto b = detail::row_major_values(estimate);
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    squares += std::pow(static_cast<double>(a[i]) - static_cast<double>(b[i]), 2);
  }
  return 10 * std::log10(peak * peak * static_cast<double>(a.size()) / squares);
}

}  // namespace striate
