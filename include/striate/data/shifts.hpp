#pragma once

// Patches in all their translations: the samples of a bilinear model of "what" and "where".

#include <algorithm>
#include <vector>

#include "striate/data/patches.hpp"

namespace striate {

/// The (2 · reach + 1)² translations by up to `reach` pixels each way, in reading order. The middle
/// one is no translation.
struct Translations {
  Index reach = 3;

  [[nodiscard]] Index count() const { return side() * side(); }

  /// The number of the one that moves a picture down and to the right.
  [[nodiscard]] Index number(Index down, Index right) const {
    detail::require(std::max(std::abs(down), std::abs(right)) <= reach, "a translation by ", down,
                    " and ", right, " is beyond the reach of ", reach);
    return (down + reach) * side() + right + reach;
  }

  /// The side of the region that all views of `size` × `size` lie in.
  [[nodiscard]] Index region(Index size) const {
    detail::require(reach >= 0 && reach <= 64, "the reach must be from 0 to 64, but is ", reach);
    detail::require(size >= 1 && size <= 1 << 16, "the patch size must be from 1 to 65536, but is ",
                    size);
    return size + 2 * reach;
  }

  /// Where in that region a view's row begins.
  [[nodiscard]] Index offset(Index view, Index row, Index size) const {
    return (2 * reach - view / side() + row) * region(size) + 2 * reach - view % side();
  }

  /// Each as the matrix that cuts its view from the region.
  template <Real Scalar = float>
  [[nodiscard]] std::vector<Matrix<Scalar>> matrices(Index size) const {
    const Index area = region(size) * region(size);
    detail::require_memory(
        static_cast<double>(count() * size * size) * static_cast<double>(area) * sizeof(Scalar),
        "the translations' matrices");
    std::vector<Matrix<Scalar>> all;
    for (Index view = 0; view < count(); ++view) {
      all.push_back(Matrix<Scalar>::Zero(size * size, area));
      for (Index i = 0; i < size * size; ++i) {
        all.back()(i, offset(view, i / size, size) + i % size) = 1;
      }
    }
    return all;
  }

 private:
  [[nodiscard]] Index side() const { return 2 * reach + 1; }
};

/// A source whose samples are translations × size × size. Each view is finished as a patch is.
class ShiftedPatches {
 public:
  template <class Images>
  ShiftedPatches(const Images& images, const PatchOptions& options, Translations moves)
      : size_(options.size),
        moves_(moves),
        regions_(patches(images, unfinished(options))),
        steps_(regions_.preprocessing().finishing_as(options.preprocessing)) {}

  [[nodiscard]] Index count() const { return regions_.count(); }
  [[nodiscard]] Shape shape() const { return {moves_.count(), size_, size_}; }
  [[nodiscard]] const Preprocessing& preprocessing() const { return steps_; }
  [[nodiscard]] Patches::Prepared prepared(std::size_t image) const {
    return regions_.prepared(image);
  }

  template <Real Scalar>
  void write(Index first, Tile<Scalar> tile) const {
    RowVector<Scalar> region(volume(regions_.shape()));
    Scalar* out = tile.data();
    for (Index i = 0; i < tile.rows(); ++i) {
      regions_.write(first + i, Tile<Scalar>(region.data(), 1, region.size()));
      for (Index view = 0; view < moves_.count(); ++view) {
        const Scalar* corner = &region(moves_.offset(view, 0, size_));
        for (Index y = 0; y < size_; ++y) {
          out = std::copy_n(corner + y * (size_ + 2 * moves_.reach), size_, out);
        }
      }
    }
    steps_.finish(Tile<Scalar>(tile.data(), tile.rows() * moves_.count(), size_ * size_));
  }

 private:
  [[nodiscard]] PatchOptions unfinished(PatchOptions options) const {
    options.size = moves_.region(size_);
    options.preprocessing = options.preprocessing.unfinished();
    return options;
  }

  Index size_;
  Translations moves_;
  Patches regions_;
  Preprocessing steps_;
};

/// Of one image or a collection, as for `patches`.
ShiftedPatches shifted_patches(const auto& images, const PatchOptions& options = {},
                               Translations moves = {}) {
  return {images, options, moves};
}

}  // namespace striate
