#pragma once

// Binary features by what they tell about the class (Lindgren 2008, §4.1.4).

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

#include "striate/core/threads.hpp"
#include "striate/core/vectors.hpp"
#include "striate/recognition/labels.hpp"

namespace striate {
namespace detail {

/// Entropies from counts, with n log₂ n in a table.
class ClassEntropy {
 public:
  explicit ClassEntropy(const Labels& labels)
      : totals(static_cast<std::size_t>(classes_in(labels, std::ssize(labels)) + 1)), table_{0} {
    for (const Index label : labels) {
      ++totals.data()[label + 1];
      table_.push_back(static_cast<double>(table_.size()) * std::log2(table_.size()));
    }
  }

  /// n·H(class) among some n examples, which have `count(row)` in each row of `totals`.
  double operator()(const auto& count) const {
    double bits = 0;
    Index all = 0;
    for (std::size_t row = 0; row < totals.size(); ++row) {
      const Index n = count(row);
      all += n;
      bits -= table_.data()[n];
    }
    return bits + table_.data()[all];
  }

  /// N·H(class | X), for a feature that fires on so many in each row.
  [[nodiscard]] double given(const Index* fired) const {
    return (*this)([&](std::size_t row) { return fired[row]; }) +
           (*this)([&](std::size_t row) { return totals[row] - fired[row]; });
  }

  /// N·H(class).
  [[nodiscard]] double whole() const {
    return (*this)([&](std::size_t row) { return totals[row]; });
  }

  std::vector<Index> totals;  ///< The background's first.

 private:
  std::vector<double> table_;
};

}  // namespace detail

/// For each column of N × features scores, the threshold above which it tells the most about the
/// class. It lies midway between two scores; a column that tells nothing never exceeds its own.
inline std::vector<float> informative_thresholds(const Matrix<float>& scores,
                                                 const Labels& labels) {
  detail::classes_in(labels, scores.rows());
  detail::require(detail::all_finite(scores), "the scores must be finite");
  const detail::ClassEntropy entropy(labels);
  std::vector<float> thresholds(static_cast<std::size_t>(scores.cols()));
  detail::run_jobs(scores.cols(), [&](Index j, int /*thread*/) {
    std::vector<std::pair<float, Index>> order;
    order.reserve(labels.size());
    for (const Index label : labels) order.emplace_back(scores(std::ssize(order), j), label + 1);
    std::ranges::sort(order, std::greater<>(), &std::pair<float, Index>::first);
    std::vector<Index> fired(entropy.totals.size());
    double least = entropy.whole() - 1e-9;
    thresholds.data()[j] = order[0].first;
    for (std::size_t i = 0; i + 1 < order.size(); ++i) {
      ++fired.data()[order[i].second];
      const float above = order[i].first;
      const float below = order[i + 1].first;
      if (above == below || entropy.given(fired.data()) >= least) continue;
      least = entropy.given(fired.data());
      thresholds.data()[j] = std::min(std::midpoint(below, above), std::nextafter(above, below));
    }
  });
  return thresholds;
}

struct Selection {
  std::vector<Index> features;
  std::vector<double> information;  ///< The bits that each added.
};

/// Chooses `count` of the columns of N × features zeros and ones, or all if there are fewer. Each
/// is the X with the greatest least of I(X; class) and of I(X; class | W), over the W chosen before
/// (Vidal-Naquet & Ullman 2003). That can only fall, so few need bringing up to date (Fleuret
/// 2004).
/// Once none adds anything, as after a perfect one, the choice starts afresh among the rest.
inline Selection select_features(const Matrix<float>& x, const Labels& labels, Index count) {
  detail::classes_in(labels, x.rows());
  detail::require(count >= 1, "the count must be at least 1, but is ", count);
  detail::require((x.array() == 0 || x.array() == 1).all(), "selection needs features of 0 or 1");
  const detail::ClassEntropy entropy(labels);
  const std::size_t rows = entropy.totals.size();

  // A feature is a string of bits, with each class in whole words of its own.
  std::vector<Index> starts{0};
  for (const Index n : entropy.totals) starts.push_back(starts.back() + (n + 63) / 64);
  const Index words = starts.back();
  std::vector<std::uint64_t> bits(static_cast<std::size_t>(words * x.cols()));
  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic> fired(rows, x.cols());
  const auto overlap = [&](Index a, Index b, Index* counts) {
    for (std::size_t row = 0; row < rows; ++row) {
      counts[row] = 0;
      for (Index w = starts[row]; w < starts[row + 1]; ++w) {
        counts[row] += std::popcount(bits.data()[a * words + w] & bits.data()[b * words + w]);
      }
    }
  };
  detail::run_jobs(x.cols(), [&](Index j, int /*thread*/) {
    std::vector<Index> seen(rows);
    for (Index i = 0; const Index label : labels) {
      const Index place = seen.data()[label + 1]++;
      bits.data()[j * words + starts.data()[label + 1] + place / 64] |=
          static_cast<std::uint64_t>(x(i++, j) != 0) << (place % 64);
    }
    overlap(j, j, &fired(0, j));
  });
  std::vector<Index> both(rows);
  const auto added = [&](Index a, Index w) {
    overlap(a, w, both.data());
    const Index* in_a = &fired(0, a);
    const Index* in_w = &fired(0, w);
    return entropy.given(in_w) - entropy([&](std::size_t r) { return both[r]; }) -
           entropy([&](std::size_t r) { return in_a[r] - both[r]; }) -
           entropy([&](std::size_t r) { return in_w[r] - both[r]; }) -
           entropy([&](std::size_t r) { return entropy.totals[r] - in_a[r] - in_w[r] + both[r]; });
  };

  struct Entry {
    double bound, own;  // on its score, and I(X; class), which breaks ties
    Index feature;
    std::size_t met;  // how many of the chosen ones it has been compared with
    bool operator<(const Entry& other) const {
      return std::tuple(bound, own, other.feature) < std::tuple(other.bound, other.own, feature);
    }
  };
  const auto rounded = [](double n_bits) { return std::round(n_bits * 0x1p30) / 0x1p30; };
  std::vector<Entry> heap;
  for (Index j = 0; j < x.cols(); ++j) {
    const double own = rounded(entropy.whole() - entropy.given(&fired(0, j)));
    heap.push_back({own, own, j, 0});
  }
  std::make_heap(heap.begin(), heap.end());
  Selection chosen;
  bool exhausted = false;
  while (!heap.empty() && std::ssize(chosen.features) < count) {
    if (heap[0].bound <= 0 && heap[0].own > 0) {
      exhausted = true;
      for (Entry& entry : heap) {
        entry = {entry.own, entry.own, entry.feature, chosen.features.size()};
      }
      std::make_heap(heap.begin(), heap.end());
    }
    std::pop_heap(heap.begin(), heap.end());
    Entry& best = heap.back();
    if (best.met < chosen.features.size()) {
      best.bound = std::clamp(rounded(added(best.feature, chosen.features[best.met++])), 0.0,
                              std::max(best.bound, 0.0));
      std::push_heap(heap.begin(), heap.end());
    } else {
      chosen.features.push_back(best.feature);
      chosen.information.push_back(
          exhausted ? 0 : std::max(best.bound, 0.0) / static_cast<double>(x.rows()));
      heap.pop_back();
    }
  }
  return chosen;
}

}  // namespace striate
