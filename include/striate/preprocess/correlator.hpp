#pragma once

// Correlation of an image with kernels, by the FFT of overlapping tiles. A tile and its transform
// stay in a core's cache, and the kernels' transforms serve images of any size.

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
/// It is a whole number of strips.
inline Index tile_side(Index extent, Index kernel, Index strip) {
  Index best = 0;
  double least = HUGE_VAL;
  for (Index side = strip; side <= 512 + 4 * kernel; side = strip * fast_length(side / strip + 1)) {
    if (side < kernel) continue;
    const Index tiles = (extent + side - kernel) / (side - kernel + 1);
    // A line has a fixed cost, and a long one leaves the cache.
    const auto cost = static_cast<double>(tiles * (side + 16) * (side + 600));
    if (cost < least) std::tie(least, best) = std::pair(cost, side);
  }
  return best;
}

/// Response (y, x) is Σ kernel(i, j) · image(y + i − a, x + j − b).
enum class Edges {
  mirrored,  ///< (a, b) is (height/2, width/2), and the image is mirrored at its edges.
  cut,       ///< (a, b) is 0, and a response means nothing if a weight other than 0 is outside.
};

template <Real Scalar>
class Correlator {
  using Transfers = std::vector<HalfPlane<Scalar>>;

 public:
  /// `kernels` is k × height × width.
  explicit Correlator(xt::xtensor<Scalar, 3> kernels, Edges edges = Edges::mirrored)
      : kernels_(std::move(kernels)), cut_(edges == Edges::cut) {
    require(kernels_.size() > 0, "there must be at least one kernel, with at least one value");
    require(all_finite(kernels_.data(), std::ssize(kernels_)), "the kernels must be finite");
  }

  [[nodiscard]] const xt::xtensor<Scalar, 3>& kernels() const { return kernels_; }

  /// A rectangle of the responses, and the pixels that it depends on.
  struct Piece {
    Index top, left, rows, cols;
    const Transfers& transfers;
    RowMatrix<float> pixels{};

    /// Calls `take(k, responses)` with each kernel's rows × cols responses to `change(pixel)`. They
    /// are found about a `usual` pixel, so that a large mean costs no digits and flat stays flat.
    void respond(const auto& change, float usual, const auto& take) const {
      const Scalar origin = change(usual);
      const auto pixel = [=, data = pixels.data(), wide = pixels.cols()](Index y, Index x) {
        return change(data[y * wide + x]) - origin;
      };
      const bool alone = transfers.size() == 1;
      HalfPlane<Scalar> plane(transfers[0].height(), transfers[0].width());
      HalfPlane<Scalar> kept(plane.height(), alone ? 0 : plane.width());
      plane.analyse(pixels.rows(), pixels.cols(), pixel, [&](Index b, Wave<Scalar>* line) {
        if (b == 0) {
          line->re.lanes[0] += origin * static_cast<Scalar>(plane.height() * plane.width());
        }
        if (!alone) std::copy_n(line, plane.width(), kept.band(b));
        const Wave<Scalar>* gains = transfers[0].band(b);
        plane.invert_band(b, [=](Index /*b*/, Index kx) { return line[kx] * conj(gains[kx]); });
      });
      RowMatrix<Scalar> responses(rows, cols);
      plane.invert_columns(rows, cols, responses.data());
      take(0, responses);
      for (std::size_t k = 1; k < transfers.size(); ++k) {
        const HalfPlane<Scalar>& after = transfers[std::min(k + 1, transfers.size() - 1)];
        const auto product = [&](Index b, Index kx) {
          // A large bank is in no cache, so the next band is fetched while this one is transformed.
          const Wave<Scalar>& next =
              (b + 1 < kept.bands() ? transfers[k].band(b + 1) : after.band(0))[kx];
          __builtin_prefetch(&next.re, 0, 2);
          __builtin_prefetch(&next.im, 0, 2);
          return kept.band(b)[kx] * conj(transfers[k].band(b)[kx]);
        };
        plane.synthesise(product, rows, cols, responses.data());
        take(static_cast<Index>(k), responses);
      }
    }
  };

  /// The sum of `use(piece)` over the pieces of an image, which are made on all threads.
  auto sum_pieces(const Picture& image, const auto& use) const {
    require(image.size() > 0, "the image has no pixels");
    // With cut edges, the last tile takes what is left, as it needs no margin.
    const Index height = std::max<Index>(extent(image, 0) - (cut_ ? high() - 1 : 0), 1);
    const Index width = std::max<Index>(extent(image, 1) - (cut_ ? wide() - 1 : 0), 1);
    constexpr Index strip = 2 * Pack<Scalar>::width;
    const auto transfers =
        transfers_for(tile_side(height, high(), strip), tile_side(width, wide(), strip));
    const Index rows = transfers->front().height() - high() + 1;
    const Index cols = transfers->front().width() - wide() + 1;
    const Index across = (width + cols - 1) / cols;
    return sum_jobs(across * ((height + rows - 1) / rows), [&](Index job) {
      const Index top = job / across * rows;
      const Index left = job % across * cols;
      Piece piece{top, left, top + rows < height ? rows : extent(image, 0) - top,
                  left + cols < width ? cols : extent(image, 1) - left, *transfers};
      piece.pixels = surroundings(image, piece);
      if (!all_finite(piece.pixels)) require_finite(pixels(image), 0, "pixels");
      return use(piece);
    });
  }

 private:
  [[nodiscard]] Index high() const { return extent(kernels_, 1); }
  [[nodiscard]] Index wide() const { return extent(kernels_, 2); }

  [[nodiscard]] RowMatrix<float> surroundings(const Picture& image, const Piece& piece) const {
    const auto all = pixels(image);
    if (cut_) {
      return all.block(piece.top, piece.left,
                       std::min(piece.rows + high() - 1, all.rows() - piece.top),
                       std::min(piece.cols + wide() - 1, all.cols() - piece.left));
    }
    RowMatrix<float> part(piece.rows + high() - 1, piece.cols + wide() - 1);
    const Index left = piece.left - wide() / 2;
    const Index begin = std::max<Index>(-left, 0);
    const Index end = std::min(part.cols(), all.cols() - left);
    for (Index y = 0; y < part.rows(); ++y) {
      const float* row = all.data() + mirrored(piece.top + y - high() / 2, all.rows()) * all.cols();
      std::copy_n(row + left + begin, end - begin, &part(y, begin));
      for (Index x = 0; x < begin; ++x) part(y, x) = row[mirrored(left + x, all.cols())];
      for (Index x = end; x < part.cols(); ++x) part(y, x) = row[mirrored(left + x, all.cols())];
    }
    return part;
  }

  /// The kernels' transforms, divided by the size. Up to 256 MB of earlier ones are kept.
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
    const auto bytes = [](const Transfers& all) {
      return std::ssize(all) * all[0].height() * all[0].width() * Index{sizeof(Scalar)};
    };
    while (cache_->bytes > 1 << 28) {
      cache_->bytes -= bytes(*kept.front());
      kept.erase(kept.begin());
    }
    cache_->bytes += bytes(*made);
    return kept.emplace_back(made);
  }

  struct Cache {
    std::mutex guard;
    std::vector<std::shared_ptr<const Transfers>> kept;
    Index bytes = 0;
  };

  xt::xtensor<Scalar, 3> kernels_;
  bool cut_;
  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
};

}  // namespace striate::detail
