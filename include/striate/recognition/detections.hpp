#pragma once

// Windows that are said to hold an object, and how they compare with the truth.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "striate/core/error.hpp"
#include "striate/core/types.hpp"

namespace striate {

/// By its top left corner, which may lie outside the image.
struct Detection {
  Index top = 0, left = 0;
  float score = 0;

  bool operator==(const Detection&) const = default;
};
using Detections = std::vector<Detection>;

struct Window {
  Index height, width;

  /// The rule of Agarwal, Awan & Roth (2004): within an ellipse whose half-axes are a quarter of
  /// the window.
  [[nodiscard]] bool hits(const Detection& found, const Detection& truth) const {
    return std::hypot(
               static_cast<double>(4 * (found.top - truth.top)) / static_cast<double>(height),
               static_cast<double>(4 * (found.left - truth.left)) / static_cast<double>(width)) <=
           1;
  }

  /// The share of one that the other covers.
  [[nodiscard]] double overlap(const Detection& a, const Detection& b) const {
    return static_cast<double>(std::max<Index>(height - std::abs(a.top - b.top), 0) *
                               std::max<Index>(width - std::abs(a.left - b.left), 0)) /
           static_cast<double>(height * width);
  }
};

/// By falling score, without those that a better one which is kept covers by more than `overlap`.
inline Detections suppress_non_maxima(Detections all, const Window& window, double overlap) {
  std::ranges::stable_sort(all, std::greater<>(), &Detection::score);
  detail::require(std::min(window.height, window.width) >= 1 && overlap >= 0,
                  "a window needs sides of at least 1, and the overlap must be at least 0");
  Detections kept;
  // Windows that overlap lie in neighbouring cells of a grid.
  std::map<std::array<Index, 2>, Detections> cells;
  for (const Detection& one : all) {
    const std::array home{one.top / window.height, one.left / window.width};
    const auto covers = [&](const Detection& better) {
      return window.overlap(one, better) > overlap;
    };
    const auto is_covered_from = [&](int neighbour) {
      const auto cell = cells.find({home[0] + neighbour / 3 - 1, home[1] + neighbour % 3 - 1});
      return cell != cells.end() && std::ranges::any_of(cell->second, covers);
    };
    if (std::ranges::any_of(std::array{4, 1, 3, 5, 7, 0, 2, 6, 8}, is_covered_from)) continue;
    cells[home].push_back(kept.emplace_back(one));
  }
  return kept;
}

/// Whether each detection, in order, is correct. An object can be found only once.
inline std::vector<bool> correct(const Detections& found, Detections truth, const Window& window) {
  std::vector<bool> verdicts;
  for (const Detection& one : found) {
    const auto object =
        std::ranges::find_if(truth, [&](const Detection& t) { return window.hits(one, t); });
    verdicts.push_back(object != truth.end());
    if (object != truth.end()) truth.erase(object);
  }
  return verdicts;
}

/// The outcome of keeping the detections that score at least `threshold`.
struct OperatingPoint {
  double threshold = HUGE_VAL;
  Index correct = 0, wrong = 0, objects = 0;

  [[nodiscard]] double precision() const { return share(correct, correct + wrong); }
  [[nodiscard]] double recall() const { return share(correct, objects); }
  [[nodiscard]] double f_measure() const { return share(2 * correct, correct + wrong + objects); }

 private:
  static double share(Index part, Index whole) {
    return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole);
  }
};

/// A point for each score, from none kept to all. Both lists have an entry for each image.
inline std::vector<OperatingPoint> precision_recall(std::vector<Detections> found,
                                                    const std::vector<Detections>& truth,
                                                    const Window& window) {
  detail::require(found.size() == truth.size(), "there are detections for ", found.size(),
                  " images, but the truth for ", truth.size());
  std::vector<std::pair<float, bool>> all;
  std::vector<OperatingPoint> curve(1);
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::ranges::stable_sort(found[i], std::greater<>(), &Detection::score);
    for (std::size_t j = 0; const bool right : correct(found[i], truth[i], window)) {
      all.emplace_back(found[i][j++].score, right);
    }
    curve[0].objects += std::ssize(truth[i]);
  }
  std::ranges::sort(all, std::greater<>());
  for (const auto& [score, right] : all) {
    if (double{score} < curve.back().threshold) curve.push_back(curve.back());
    curve.back().threshold = score;
    ++(right ? curve.back().correct : curve.back().wrong);
  }
  return curve;
}

inline OperatingPoint at_threshold(const std::vector<OperatingPoint>& curve, double threshold) {
  detail::require(!curve.empty(), "the curve has no points");
  OperatingPoint point = curve[0];
  for (const OperatingPoint& next : curve) {
    if (next.threshold >= threshold) point = next;
  }
  point.threshold = threshold;
  return point;
}

}  // namespace striate
