#pragma once

// A piece of an image as a binary feature (Ullman, Vidal-Naquet & Sali 2002).

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "striate/core/memory.hpp"
#include "striate/core/random.hpp"
#include "striate/preprocess/geometry.hpp"
#include "striate/recognition/searchable.hpp"

namespace striate {

/// A rectangle of places.
struct Region {
  Index top = 0, left = 0, rows = 1, cols = 1;

  bool operator==(const Region&) const = default;
};

/// A pattern that is present where its normalised cross-correlation with an image exceeds a
/// threshold. So no gain or offset of either matters. With a flat window the correlation is 0.
class Fragment {
 public:
  float threshold = 0.7F;
  /// The places that its top left corner may take. By default, all.
  std::optional<Region> near{};

  explicit Fragment(const Picture& pixels) : pattern_(standardised(pixels)) {
    detail::scale(pattern_.data(), std::ssize(pattern_),
                  static_cast<float>(1 / std::sqrt(pattern_.size())), 0.0F);
  }

  /// From the `pattern` of another, bit for bit.
  static Fragment of_pattern(const Picture& pattern) {
    Fragment fragment(pattern);
    fragment.pattern_ = pattern;
    return fragment;
  }

  /// The pixels with no mean and unit length, or zeros if they were flat.
  [[nodiscard]] const Picture& pattern() const { return pattern_; }
  [[nodiscard]] Index height() const { return detail::extent(pattern_, 0); }
  [[nodiscard]] Index width() const { return detail::extent(pattern_, 1); }

  /// The places that it may take within an image of this size. There may be none.
  [[nodiscard]] Region places(Index image_height, Index image_width) const {
    const Region wanted = near.value_or(Region{0, 0, image_height, image_width});
    const Index top = std::max<Index>(wanted.top, 0);
    const Index left = std::max<Index>(wanted.left, 0);
    return {top, left, std::min(wanted.top + wanted.rows, image_height - height() + 1) - top,
            std::min(wanted.left + wanted.cols, image_width - width() + 1) - left};
  }

  /// Its best correlation at those places, or −1 if there are none.
  [[nodiscard]] float score(const Searchable& image) const {
    constexpr Index rows = Searchable::block_rows;
    constexpr Index cols = Searchable::block_cols;
    const Region all = places(image.height(), image.width());
    float best[cols];  // of r·|r|, which needs no root
    std::fill_n(best, cols, -1.0F);
    for (Index y = 0; y < all.rows; y += rows) {
      for (Index x = 0; x < all.cols; x += cols) {
        float sums[rows][cols];
        correlate(image.padded(), all.top + y, all.left + x, sums);
        const auto valid = static_cast<int>(std::min(cols, all.cols - x));
        for (Index r = 0; r < std::min(rows, all.rows - y); ++r) {
          float inverse[cols];
          image.inverse_energies(all.top + y + r, all.left + x, height(), width(), cols, inverse);
          STRIATE_SIMD
          for (int j = 0; j < int{cols}; ++j) {
            const float square = sums[r][j] * std::abs(sums[r][j]) * inverse[j];
            const float counted = j < valid ? square : -1;
            best[j] = counted > best[j] ? counted : best[j];
          }
        }
      }
    }
    const float top = std::min(std::ranges::max(best), 1.0F);
    return std::copysign(std::sqrt(std::abs(top)), top);
  }

  bool operator()(const Searchable& image) const { return score(image) > threshold; }

 private:
  /// The dot products at a block of places. Each row of pixels is loaded once for all rows of sums.
  void correlate(const RowMatrix<float>& pixels, Index top, Index left, void* out) const {
    using Pack = detail::Pack<float>;
    constexpr Index rows = Searchable::block_rows;
    const Index stride = pixels.cols();
    const Index high = height();
    const Index wide = width();
    Pack::Register sums[rows] = {};
    for (Index x = 0; x < wide; ++x) {
      const float* column = &pixels(top, left + x);
      Pack::Register window[rows];
#pragma GCC unroll 8
      for (Index r = 1; r < rows; ++r, column += stride) window[r] = Pack::load(column).lanes;
      for (Index y = 0; y < high; ++y, column += stride) {
        const float weight = pattern_.data()[y * wide + x];
#pragma GCC unroll 8
        for (Index r = 0; r < rows; ++r) {
          window[r] = r + 1 < rows ? window[(r + 1) % rows] : Pack::load(column).lanes;
          sums[r] += weight * window[r];
        }
      }
    }
    std::memcpy(out, sums, sizeof sums);
  }

  Picture pattern_;
};

/// How candidates are cut from images.
struct Cutting {
  /// Each side is from one to the other of these shares of the image's shorter side.
  double smallest = 0.2, largest = 0.7;
  /// How far a fragment may be from where it was cut. Empty frees it from its place.
  std::optional<std::array<Index, 2>> reach = std::array<Index, 2>{3, 5};  ///< Rows, columns.

  [[nodiscard]] Fragment operator()(const Picture& image, Random& random) const {
    detail::require(smallest > 0 && smallest <= largest && largest <= 1,
                    "the sides of fragments must satisfy 0 < smallest ≤ largest ≤ 1");
    detail::require(!reach || (std::ranges::min(*reach) >= 0 && std::ranges::max(*reach) < 1 << 20),
                    "the reach must be from 0 to 1048575");
    const auto all = detail::pixels(image);
    const Index shorter = std::min(all.rows(), all.cols());
    detail::require(shorter >= 2, "an image needs sides of at least 2 to give a fragment");
    const auto side = [&] {
      const double share = std::lerp(smallest, largest, static_cast<double>(random.below(6)) / 5);
      return std::max<Index>(std::lround(share * static_cast<double>(shorter)), 2);
    };
    const Index high = side();
    const Index wide = side();
    const Index top = random.below(all.rows() - high + 1);
    const Index left = random.below(all.cols() - wide + 1);
    Fragment fragment(cropped(image, top, left, high, wide));
    if (reach) {
      const auto [rows, cols] = *reach;
      fragment.near = Region{top - rows, left - cols, 2 * rows + 1, 2 * cols + 1};
    }
    return fragment;
  }
};

/// Each fragment's `score` in each image, N × fragments.
Matrix<float> scores(const std::vector<Fragment>& fragments, const ImageCollection auto& images) {
  auto all =
      detail::allocate<Matrix<float>>(static_cast<Index>(images.size()), std::ssize(fragments));
  detail::run_jobs(all.rows(), [&](Index i, int /*thread*/) {
    all.row(i) = detail::with_picture(images, i, [&](const Searchable& image) {
      RowVector<float> row(all.cols());
      for (Index k = 0; const Fragment& fragment : fragments) row(k++) = fragment.score(image);
      return row;
    });
  });
  return all;
}

}  // namespace striate
