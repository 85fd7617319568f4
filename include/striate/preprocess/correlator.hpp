#pragma once

// Correlation of an image with kernels, by the FFT of overlapping tiles. A tile and its transform
// stay in a core's cache, and the kernels' transforms serve images of any size.

#include <array>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "striate/core/half_plane.hpp"
#include "striate/core/source.hpp"
#include "striate/core/tensor.hpp"
#include "striate/preprocess/whitening_filter.hpp"

namespace striate::detail {

/// The side of the tiles that cover `extent` pixels at the least cost, for a kernel of this side.
inline Index tile_side(Index extent, Index kernel) {
  Index best = 0;
  double least = HUGE_VAL;
  for (Index side = 32; side <= 512 + 4 * kernel; side = 32 * fast_length(side / 32 + 1)) {
    if (side < kernel) continue;
    const Index tiles = (extent + side - kernel) / (side - kernel + 1);
    // A line has a fixed cost, and a long one leaves the cache.
    const auto cost = static_cast<double>(tiles * (side + 16) * (side + 600));
    if (cost < least) std::tie(least, best) = std::pair(cost, side);
  }
  return best;
}

/// Response (y, x) is Σ kernel(i, j) · image(y + i − height/2, x + j − width/2), and the image is
/// mirrored at its edges.
template <Real Scalar>
class Correlator {
  using Transfers = std::vector<HalfPlane<Scalar>>;

 public:
  /// `kernels` is k × height × width.
  explicit Correlator(xt::xtensor<Scalar, 3> kernels) : kernels_(std::move(kernels)) {
    require(kernels_.size() > 0, "there must be at least one kernel, with at least one value");
    require(all_finite(kernels_.data(), std::ssize(kernels_)), "the kernels must be finite");
  }

  [[nodiscard]] const xt::xtensor<Scalar, 3>& kernels() const { return kernels_; }

  /// A rectangle of the responses, and the pixels that it depends on.
  class Piece {
   public:
    Index top, left, rows, cols;

    /// Makes the responses those to `change(pixel)`. They are found about the value of a `usual`
    /// pixel, so that a large mean costs no digits and what is flat stays flat.
    void load(const auto& change, float usual) {
      const Scalar origin = change(usual);
      const float* data = pixels_.data();
      spectrum_.analyse(pixels_.rows(), pixels_.cols(),
                        [=, wide = pixels_.cols()](Index y, Index x) -> Scalar {
                          return change(data[y * wide + x]) - origin;
                        });
      spectrum_.band(0)->re.lanes[0] +=
          origin * static_cast<Scalar>(spectrum_.height() * spectrum_.width());
    }

    /// Kernel k's responses, rows × cols. They last until the next call.
    const RowMatrix<Scalar>& response(Index k) {
      const HalfPlane<Scalar>& transfer = transfers_->data()[k];
      work_.synthesise(
          [&](Index b, Index kx) { return spectrum_.band(b)[kx] * conj(transfer.band(b)[kx]); },
          rows, cols, response_.data());
      return response_;
    }

    [[nodiscard]] const RowMatrix<float>& pixels() const { return pixels_; }

   private:
    friend Correlator;
    Piece(const std::array<Index, 4>& place, RowMatrix<float> pixels, const Transfers& transfers)
        : top(place[0]),
          left(place[1]),
          rows(place[2]),
          cols(place[3]),
          pixels_(std::move(pixels)),
          transfers_(&transfers),
          spectrum_(transfers[0].height(), transfers[0].width()),
          work_(spectrum_.height(), spectrum_.width()),
          response_(rows, cols) {}

    RowMatrix<float> pixels_;
    const Transfers* transfers_;
    HalfPlane<Scalar> spectrum_, work_;
    RowMatrix<Scalar> response_;
  };

  /// The sum of `use(piece)` over the pieces of an image, which are made on all threads.
  auto sum_pieces(const Picture& image, const auto& use) const {
    require(image.size() > 0, "the image has no pixels");
    const Index height = extent(image, 0);
    const Index width = extent(image, 1);
    const auto transfers = transfers_for(tile_side(height, high()), tile_side(width, wide()));
    const Index rows = transfers->front().height() - high() + 1;
    const Index cols = transfers->front().width() - wide() + 1;
    const Index across = (width + cols - 1) / cols;
    return sum_jobs(across * ((height + rows - 1) / rows), [&](Index job) {
      const Index top = job / across * rows;
      const Index left = job % across * cols;
      const std::array place{top, left, std::min(rows, height - top), std::min(cols, width - left)};
      Piece piece(place, surroundings(image, place), *transfers);
      return use(piece);
    });
  }

 private:
  [[nodiscard]] Index high() const { return extent(kernels_, 1); }
  [[nodiscard]] Index wide() const { return extent(kernels_, 2); }

  [[nodiscard]] RowMatrix<float> surroundings(const Picture& image,
                                              const std::array<Index, 4>& place) const {
    const auto all = pixels(image);
    RowMatrix<float> part(place[2] + high() - 1, place[3] + wide() - 1);
    const Index left = place[1] - wide() / 2;
    const Index begin = std::max<Index>(-left, 0);
    const Index end = std::min(part.cols(), all.cols() - left);
    for (Index y = 0; y < part.rows(); ++y) {
      const float* row = all.data() + mirrored(place[0] + y - high() / 2, all.rows()) * all.cols();
      std::copy_n(row + left + begin, end - begin, &part(y, begin));
      for (Index x = 0; x < begin; ++x) part(y, x) = row[mirrored(left + x, all.cols())];
      for (Index x = end; x < part.cols(); ++x) part(y, x) = row[mirrored(left + x, all.cols())];
    }
    if (!all_finite(part)) require_finite(all, 0, "pixels");
    return part;
  }

  /// The kernels' transforms, divided by the size. Those of the last few sizes are kept.
  std::shared_ptr<const Transfers> transfers_for(Index height, Index width) const {
    const std::lock_guard lock(cache_->guard);
    auto& kept = cache_->kept;
    for (const auto& known : kept) {
      if (known->front().height() == height && known->front().width() == width) return known;
    }
    const Index count = extent(kernels_, 0);
    require_memory(static_cast<double>(count * height * width) * sizeof(Scalar), "a filter bank");
    const auto made = std::make_shared<Transfers>();
    for (Index k = 0; k < count; ++k) made->emplace_back(height, width);
    run_jobs(count, [&](Index k, int /*thread*/) {
      const Scalar* kernel = kernels_.data() + k * high() * wide();
      made->data()[k].analyse(high(), wide(), [&](Index y, Index x) {
        return kernel[y * wide() + x] / static_cast<Scalar>(height * width);
      });
    });
    if (kept.size() == 4) kept.erase(kept.begin());
    return kept.emplace_back(made);
  }

  struct Cache {
    std::mutex guard;
    std::vector<std::shared_ptr<const Transfers>> kept;
  };

  xt::xtensor<Scalar, 3> kernels_;
  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
};

}  // namespace striate::detail
