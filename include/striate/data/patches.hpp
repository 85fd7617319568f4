#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "striate/core/memory.hpp"
#include "striate/core/threads.hpp"
#include "striate/data/collection.hpp"
#include "striate/data/places.hpp"

namespace striate {

struct PatchOptions {
  Index size = 16;        ///< The side, in pixels of the reduced image.
  Index count = 100'000;  ///< If the images hold no more than this, every patch is taken once.
  std::uint64_t seed = 0;
  Preprocessing preprocessing{};
};

/// A source of patches, spread evenly over some images. Each is cut when it is asked for.
class Patches {
 public:
  /// Patches of `height` × `width`; the size in `options` is not read.
  template <ImageCollection Images>
  Patches(const Images& images, Index height, Index width, const PatchOptions& options)
      : height_(height), width_(width), seed_(options.seed), steps_(options.preprocessing) {
    if constexpr (requires { Images::channels; }) channels_ = Images::channels;
    detail::require(height >= 1 && width >= 1, "the patch size must be at least 1, but is ",
                    std::min(height, width));
    detail::require(height > 1 || width * channels_ > 1 || steps_.remove_mean == false,
                    "nothing is left of a patch of one pixel once its mean is removed");
    detail::require(options.count >= 1, "the count must be at least 1, but is ", options.count);
    detail::require(steps_.temporal_filter.empty(), "a temporal filter is for video");
    detail::require(images.size() > 0, "there are no images to draw patches from");
    steps_ = detail::suited(images, steps_);
    steps_.remove_mean = steps_.remove_mean.value_or(true);
    scenes_.resize(images.size());
    gather(options.count, [&](std::size_t i) { return prepare(images, i); });
  }

  [[nodiscard]] Index count() const { return places_.count(); }
  [[nodiscard]] Shape shape() const {
    return channels_ == 1 ? Shape{height_, width_} : Shape{height_, width_, channels_};
  }

  /// The steps that were taken. `downsample` is set if it came out the same for all images.
  [[nodiscard]] const Preprocessing& preprocessing() const { return steps_; }

  /// What became of an image: its size once prepared, and the factor that reduced it to that.
  struct Prepared {
    Index height = 0, width = 0, downsample = 1;
  };
  [[nodiscard]] Prepared prepared(std::size_t image) const { return scenes_.at(image).size; }

  template <Real Scalar>
  void write(Index first, Tile<Scalar> tile) const {
    for (Index i = 0; i < tile.rows(); ++i) cut(first + i, tile.data() + i * tile.cols());
    steps_.finish(tile);
  }

 private:
  struct Scene {
    Prepared size;
    Picture pixels;          // the prepared image, or only its patches, one in each row
    Index first_place = 0;   // the number of its top left position
    Index first_patch = -1;  // the patch in row 0, if `pixels` holds patches
  };

  template <class Images>
  [[gnu::cold]] Scene prepare(const Images& images, std::size_t i) const {
    return detail::with_image(images, i, [&](const auto& raw) -> Scene {
      std::pair<Picture, Index> done;  // the pixels, and the factor that reduced them
      if constexpr (requires { Images::channels; }) {
        done = Images::prepare(raw, steps_);
      } else {
        const Picture& image = detail::as_picture(raw);
        done = {steps_.prepare(image), steps_.downsample_for(image)};
      }
      const Prepared size{detail::extent(done.first, 0), detail::extent(done.first, 1) / channels_,
                          done.second};
      return {size, std::move(done.first)};
    });
  }

  /// Measures every image, and keeps those that are not much larger than their share of the
  /// patches. The others are prepared again once the positions are known, and only their patches
  /// are kept. So thousands of photographs take no more memory than the patches would.
  void gather(Index wanted, const std::function<Scene(std::size_t)>& prepare) {
    const double share = 4 * static_cast<double>(wanted) * static_cast<double>(height_) *
                         static_cast<double>(width_) * static_cast<double>(channels_) /
                         static_cast<double>(scenes_.size());
    detail::run_jobs(std::ssize(scenes_), [&](Index job, int /*thread*/) {
      const auto i = static_cast<std::size_t>(job);
      scenes_[i] = prepare(i);
      if (static_cast<double>(scenes_[i].pixels.size()) > share) scenes_[i].pixels = Picture();
    });
    places_ = {number_positions(), wanted, seed_};
    detail::run_jobs(std::ssize(scenes_), [&](Index job, int /*thread*/) {
      Scene& scene = scenes_[static_cast<std::size_t>(job)];
      if (scene.pixels.size() > 0) return;
      const Index first = places_.before(scene.first_place);
      const Index count = places_.before(scene.first_place + places_in(scene)) - first;
      if (count == 0) return;
      scene.pixels = prepare(static_cast<std::size_t>(job)).pixels;
      detail::require(std::ssize(scene.pixels) == scene.size.height * scene.size.width * channels_,
                      "image ", job, " changed while it was being read");
      const Index values = volume(shape());
      if (count * values >= std::ssize(scene.pixels)) return;
      Picture rows = detail::make_tensor<float>(count, values);
      for (Index i = 0; i < count; ++i) cut(first + i, rows.data() + i * values);
      scene.pixels = std::move(rows);
      scene.first_patch = first;
    });
  }

  Index number_positions() {
    Index positions = 0;
    bool one_factor = true;
    Prepared largest;
    for (Scene& scene : scenes_) {
      scene.first_place = positions;
      positions += places_in(scene);
      one_factor = one_factor && scene.size.downsample == scenes_[0].size.downsample;
      if (scene.size.height >= largest.height) largest = scene.size;
    }
    detail::require(positions > 0, "no image holds a patch of ", height_, " × ", width_,
                    ": after cropping and reducing, the tallest is ", largest.height, " × ",
                    largest.width);
    if (one_factor) steps_.downsample = scenes_[0].size.downsample;
    return positions;
  }

  [[nodiscard]] Index places_in(const Scene& scene) const {
    return detail::positions(scene.size.height, height_) *
           detail::positions(scene.size.width, width_);
  }

  template <Real Scalar>
  void cut(Index patch, Scalar* out) const {
    const Index position = places_[patch];
    const Scene& scene = *std::prev(std::partition_point(
        scenes_.begin(), scenes_.end(), [&](const Scene& s) { return s.first_place <= position; }));
    const Index across = scene.size.width - width_ + 1;
    const Index offset = position - scene.first_place;
    const bool stored = scene.first_patch >= 0;
    const Index row = width_ * channels_;
    const Index stride = stored ? row : scene.size.width * channels_;
    const float* corner =
        scene.pixels.data() + (stored ? (patch - scene.first_patch) * height_ * row
                                      : offset / across * stride + offset % across * channels_);
    for (Index y = 0; y < height_; ++y) {
      for (Index x = 0; x < row; ++x) out[y * row + x] = corner[y * stride + x];
    }
  }

  Index height_, width_;
  Index channels_ = 1;
  detail::Places places_;
  std::uint64_t seed_;
  Preprocessing steps_;
  std::vector<Scene> scenes_;
};

/// Square patches of some images. The source does not refer to `images` afterwards.
Patches patches(const ImageCollection auto& images, const PatchOptions& options = {}) {
  return {images, options.size, options.size, options};
}

template <Tensor T>
Patches patches(const T& image, const PatchOptions& options = {}) {
  return patches(detail::OneImage<T>{image}, options);
}

}  // namespace striate
