#pragma once

// Many fragments at every place of a large image. One transform of the image serves them all.

#include <functional>
#include <map>
#include <vector>

#include "striate/core/pass.hpp"
#include "striate/preprocess/correlator.hpp"
#include "striate/recognition/fragment.hpp"

namespace striate {

class FragmentBank {
 public:
  explicit FragmentBank(const std::vector<Fragment>& fragments) : correlator_(centred(fragments)) {
    for (const Fragment& one : fragments) sizes_.push_back({one.height(), one.width()});
  }

  /// A part of fragment k's map, whose first entry is that of the corner (top, left).
  using Take = std::function<void(Index k, Index top, Index left, ConstTile<float> scores)>;

  /// Hands over the maps in parts, from several threads at once.
  void scan(const Searchable& image, const Take& take) const {
    Picture pixels = detail::make_tensor<float>(image.height(), image.width());
    detail::pixels(pixels) = image.padded().topLeftCorner(image.height(), image.width());
    correlator_.sum_pieces(pixels, [&](const detail::Correlator<float>::Piece& piece) {
      std::map<std::array<Index, 2>, RowMatrix<float>> gains;
      Vector<float> buffer(piece.rows * piece.cols);
      piece.respond(std::identity{}, 0, [&](Index k, const RowMatrix<float>& sums) {
        const Index high = sizes_.data()[k][0];
        const Index wide = sizes_.data()[k][1];
        // A response belongs to the fragment's centre, and a score to its corner.
        const Index top = std::max<Index>(piece.top - high / 2, 0);
        const Index left = std::max<Index>(piece.left - wide / 2, 0);
        const Index rows =
            std::min(piece.top + piece.rows - high / 2, image.height() - high + 1) - top;
        const Index cols =
            std::min(piece.left + piece.cols - wide / 2, image.width() - wide + 1) - left;
        if (rows <= 0 || cols <= 0) return;
        RowMatrix<float>& gain = gains[{high, wide}];
        if (gain.size() == 0) {
          gain.resize(rows, cols);
          for (Index y = 0; y < rows; ++y)
            image.inverse_energies(top + y, left, high, wide, cols, &gain(y, 0));
          gain = gain.cwiseSqrt();
        }
        for (Index y = 0; y < rows; ++y) {
          const float* sum = &sums(top + y + high / 2 - piece.top, left + wide / 2 - piece.left);
          const float* factor = &gain(y, 0);
          float* out = buffer.data() + y * cols;
          STRIATE_SIMD
          for (Index x = 0; x < cols; ++x) {
            const float r = sum[x] * factor[x];
            const float capped = r < 1 ? r : 1;
            out[x] = capped > -1 ? capped : -1;
          }
        }
        take(k, top, left, {buffer.data(), rows, cols});
      });
      return detail::NoSums{};
    });
  }

  /// Each fragment's correlation, by the place of its top left corner and whatever its `near`. The
  /// map of one that is larger than the image is empty.
  [[nodiscard]] std::vector<Picture> operator()(const Searchable& image) const {
    std::vector<Picture> maps;
    maps.reserve(sizes_.size());
    for (const auto& [high, wide] : sizes_) {
      maps.push_back(detail::make_tensor<float>(std::max<Index>(image.height() - high + 1, 0),
                                                std::max<Index>(image.width() - wide + 1, 0)));
    }
    scan(image, [&](Index k, Index top, Index left, ConstTile<float> part) {
      detail::pixels(maps.data()[k]).block(top, left, part.rows(), part.cols()) = part;
    });
    return maps;
  }

 private:
  static xt::xtensor<float, 3> centred(const std::vector<Fragment>& fragments) {
    detail::require(!fragments.empty(), "a bank needs at least one fragment");
    const Index high = std::ranges::max(fragments, {}, &Fragment::height).height();
    const Index wide = std::ranges::max(fragments, {}, &Fragment::width).width();
    auto kernels = detail::make_tensor<float>(Index{std::ssize(fragments)}, high, wide);
    kernels.fill(0);
    for (Index k = 0; const Fragment& one : fragments) {
      Tile<float>(&kernels(k++, 0, 0), high, wide)
          .block(high / 2 - one.height() / 2, wide / 2 - one.width() / 2, one.height(),
                 one.width()) = detail::pixels(one.pattern());
    }
    return kernels;
  }

  detail::Correlator<float> correlator_;
  std::vector<std::array<Index, 2>> sizes_;
};

}  // namespace striate
