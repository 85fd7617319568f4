#pragma once

// A parts classifier in a window that slides over a whole image.

#include <optional>
#include <vector>

#include "striate/recognition/detections.hpp"
#include "striate/recognition/fragment_bank.hpp"
#include "striate/recognition/parts.hpp"

namespace striate {

class Detector {
 public:
  float threshold = 0;   ///< The least score of a detection.
  double overlap = 0.3;  ///< See `suppress_non_maxima`.

  /// `parts` knows one class, and the background.
  Detector(PartsClassifier parts, const Window& window)
      : parts_(std::move(parts)), window_(window), bank_(parts_.fragments) {
    detail::require(parts_.linear.classes() == 1, "a detector is for one class, not ",
                    parts_.linear.classes());
    detail::require(std::min(window.height, window.width) >= 1 &&
                        std::max(window.height, window.width) <= 1 << 15,
                    "a window's sides must be from 1 to 32768");
  }

  [[nodiscard]] const PartsClassifier& parts() const { return parts_; }
  [[nodiscard]] const Window& window() const { return window_; }

  /// How far a window may hang over an image's edges. Fragments out there are absent.
  [[nodiscard]] Window margin() const { return {window_.height / 8, window_.width / 8}; }

  /// The score of each window, from that whose corner is at minus the `margin`. Within the image it
  /// is what the classifier would give that crop.
  [[nodiscard]] Picture scores(const Searchable& image) const {
    const Window edge = margin();
    Picture map = detail::make_tensor<float>(
        std::max<Index>(image.height() + 2 * edge.height - window_.height + 1, 0),
        std::max<Index>(image.width() + 2 * edge.width - window_.width + 1, 0));
    map.fill(parts_.linear.biases(0));
    if (map.size() == 0) return map;
    const Index rows = image.height() + 2 * edge.height;
    const Index cols = image.width() + 2 * edge.width;
    detail::require_memory(
        static_cast<double>(rows * cols) * static_cast<double>(parts_.fragments.size()),
        "detection");
    std::vector<Flags> present(parts_.fragments.size(), Flags::Zero(rows, cols));
    bank_.scan(image, [&](Index k, Index top, Index left, const detail::RowsView<float>& part) {
      const float least = parts_.fragments.data()[k].threshold;
      for (Index y = 0; y < part.rows(); ++y) {
        std::uint8_t* to = &present.data()[k](edge.height + top + y, edge.width + left);
        const float* from = part.data() + y * part.outerStride();
        const Index count = part.cols();
        STRIATE_SIMD
        for (Index x = 0; x < count; ++x) to[x] = from[x] > least ? 1 : 0;
      }
    });
    for (Index k = 0; k < std::ssize(present); ++k) {
      vote(present.data()[k], parts_.fragments.data()[k].places(window_.height, window_.width),
           parts_.linear.weights(0, k), map);
    }
    return map;
  }

  /// By falling score. By default, those that reach `threshold`.
  [[nodiscard]] Detections operator()(const Searchable& image,
                                      std::optional<float> least = {}) const {
    const Picture map = scores(image);
    const Index cols = detail::extent(map, 1);
    Detections all;
    for (Index i = 0; i < std::ssize(map); ++i) {
      if (map.data()[i] < least.value_or(threshold)) continue;
      all.push_back({i / cols - margin().height, i % cols - margin().width, map.data()[i]});
    }
    return suppress_non_maxima(std::move(all), window_, overlap);
  }

 private:
  using Flags = Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  /// Adds `weight` to each window that has the fragment at one of its `places`.
  static void vote(Flags& present, const Region& places, float weight, Picture& map) {
    if (places.rows <= 0 || places.cols <= 0) return;
    // Each step doubles the run of places that an entry speaks for.
    std::uint8_t* flags = present.data();
    for (const auto& [count, stride] :
         {std::pair(places.cols, Index{1}), std::pair(places.rows, present.cols())}) {
      for (Index done = 1; done < count; done += std::min(done, count - done)) {
        const Index step = std::min(done, count - done) * stride;
        const Index end = present.size() - step;
        STRIATE_SIMD
        for (Index i = 0; i < end; ++i) flags[i] |= flags[i + step];
      }
    }
    const Index cols = detail::extent(map, 1);
    for (Index y = 0; y < detail::extent(map, 0); ++y) {
      const std::uint8_t* from = &present(places.top + y, places.left);
      float* to = &map(y, 0);
      STRIATE_SIMD
      for (Index x = 0; x < cols; ++x) to[x] += weight * static_cast<float>(from[x]);
    }
  }

  PartsClassifier parts_;
  Window window_;
  FragmentBank bank_;
};

}  // namespace striate
