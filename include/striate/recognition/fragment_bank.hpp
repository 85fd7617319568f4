#pragma once

// Many fragments at every place of a large image. One transform of the image serves them all.

#include <functional>
#include <numeric>
#include <vector>

#include "striate/core/pass.hpp"
#include "striate/core/product.hpp"
#include "striate/preprocess/correlator.hpp"
#include "striate/recognition/fragment.hpp"
#include "striate/recognition/labels.hpp"

namespace striate {

class FragmentBank {
 public:
  explicit FragmentBank(const std::vector<Fragment>& fragments)
      : order_(by_size(fragments)),
        correlator_(padded(picked(fragments, order_)), detail::Edges::cut) {
    for (const Fragment& one : fragments) sizes_.push_back({one.height(), one.width()});
  }

  /// A part of fragment k's map, whose first entry is that of the corner (top, left).
  using Take =
      std::function<void(Index k, Index top, Index left, const detail::RowsView<float>& scores)>;

  /// Hands over the maps in parts, from several threads at once.
  void scan(const Searchable& image, const Take& take) const {
    Picture pixels = detail::make_tensor<float>(image.height(), image.width());
    detail::pixels(pixels) = image.padded().topLeftCorner(image.height(), image.width());
    correlator_.sum_pieces(pixels, [&](const detail::Correlator<float>::Piece& piece) {
      std::array<Index, 2> size{};
      RowMatrix<float> gains;  // 1 over the length of each window of that size
      piece.respond(std::identity{}, 0, [&](Index place, RowMatrix<float>& sums) {
        const Index k = order_.data()[place];
        const bool resized = std::exchange(size, sizes_.data()[k]) != sizes_.data()[k];
        const Index rows = std::min(piece.rows, image.height() - size[0] + 1 - piece.top);
        const Index cols = std::min(piece.cols, image.width() - size[1] + 1 - piece.left);
        if (rows <= 0 || cols <= 0) return;
        if (resized) {
          gains.setZero(rows, piece.cols);
          for (Index y = 0; y < rows; ++y) {
            image.inverse_energies(piece.top + y, piece.left, size[0], size[1], cols, &gains(y, 0));
          }
          gains = gains.cwiseSqrt();
        }
        auto scores = detail::Values<float>(sums.data(), gains.size()).array();
        scores = (scores * Eigen::ArrayXf::Map(gains.data(), gains.size())).min(1).max(-1);
        take(k, piece.top, piece.left, {sums.data(), rows, cols, Eigen::OuterStride<>(piece.cols)});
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
    scan(image, [&](Index k, Index top, Index left, const auto& part) {
      detail::pixels(maps.data()[k]).block(top, left, part.rows(), part.cols()) = part;
    });
    return maps;
  }

 private:
  /// Fragments of one size follow each other, since they share the lengths of the windows.
  static std::vector<Index> by_size(const std::vector<Fragment>& fragments) {
    std::vector<Index> order(fragments.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](Index k) { return fragments.data()[k].pattern().shape(); });
    return order;
  }

  static xt::xtensor<float, 3> padded(const std::vector<Fragment>& fragments) {
    detail::require(!fragments.empty(), "a bank needs at least one fragment");
    const Index high = std::ranges::max(fragments, {}, &Fragment::height).height();
    const Index wide = std::ranges::max(fragments, {}, &Fragment::width).width();
    auto kernels = detail::make_tensor<float>(Index{std::ssize(fragments)}, high, wide);
    kernels.fill(0);
    for (Index k = 0; const Fragment& one : fragments) {
      Tile<float>(&kernels(k++, 0, 0), high, wide).topLeftCorner(one.height(), one.width()) =
          detail::pixels(one.pattern());
    }
    return kernels;
  }

  std::vector<Index> order_;
  detail::Correlator<float> correlator_;
  std::vector<std::array<Index, 2>> sizes_;
};

}  // namespace striate
