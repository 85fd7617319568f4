#pragma once

// The dependence between two responses.

#include <algorithm>
#include <numbers>
#include <vector>

#include "striate/statistics/ranks.hpp"

namespace striate {

/// Counts of pairs (x, y). Its tables have a row for each bin of y, and a column for each of x.
/// Pairs beyond the bins are left out.
class JointHistogram {
 public:
  JointHistogram(const Bins& x, const Bins& y)
      : x_(detail::checked(x, 4096)),
        y_(detail::checked(y, 4096)),
        counts_(Array<double>::Zero(y.count, x.count)) {}

  void add(std::span<const float> x, std::span<const float> y) {
    detail::require(x.size() == y.size(), "there are ", x.size(), " values of x, but ", y.size(),
                    " of y");
    constexpr Index piece = 1024;
    std::int32_t cols[piece];
    std::int32_t rows[piece];
    for (Index done = 0; done < std::ssize(x); done += piece) {
      const Index n = std::min(piece, std::ssize(x) - done);
      detail::find_slots(x_, x.data() + done, n, cols);
      detail::find_slots(y_, y.data() + done, n, rows);
      for (Index i = 0; i < n; ++i) {
        if (std::min(rows[i], cols[i]) > 0 && rows[i] <= y_.count && cols[i] <= x_.count) {
          ++counts_(rows[i] - 1, cols[i] - 1);
        }
      }
    }
  }

  void operator+=(const JointHistogram& other) {
    detail::require(x_ == other.x_ && y_ == other.y_,
                    "histograms can be added only if their bins agree");
    counts_ += other.counts_;
  }

  [[nodiscard]] const Bins& x_bins() const { return x_; }
  [[nodiscard]] const Bins& y_bins() const { return y_; }
  [[nodiscard]] const Array<double>& counts() const { return counts_; }

  /// p(x, y), as shares.
  [[nodiscard]] Array<double> joint() const { return counts_ / std::max(counts_.sum(), 1.0); }

  /// p(x) p(y), which is what `joint` would be if they were independent.
  [[nodiscard]] Array<double> product_of_marginals() const {
    const Matrix<double> p = joint();
    return Vector<double>(p.rowwise().sum()).lazyProduct(RowVector<double>(p.colwise().sum()));
  }

  /// p(y | x), with each column scaled to a peak of 1: the bow tie of Schwartz & Simoncelli (2001).
  [[nodiscard]] Array<double> conditional() const {
    return counts_.rowwise() / counts_.colwise().maxCoeff().max(1).eval();
  }

  /// In bits, less Miller and Madow's estimate of what independent values would give by chance.
  [[nodiscard]] double mutual_information() const {
    const auto entropy = [total = std::max(counts_.sum(), 1.0)](const Array<double>& n) {
      const auto used = static_cast<double>(std::max<Index>((n > 0).count(), 1));
      return detail::entropy({n.data(), n.data() + n.size()}) +
             (used - 1) / (2 * total * std::numbers::ln2);
    };
    return std::max(
        entropy(counts_.rowwise().sum()) + entropy(counts_.colwise().sum()) - entropy(counts_),
        0.0);
  }

 private:
  Bins x_, y_;
  Array<double> counts_;
};

/// Of two arrays of equal size, such as response maps or columns of responses.
JointHistogram joint_histogram(const auto& x, const auto& y, const Bins& x_bins,
                               const Bins& y_bins) {
  JointHistogram result(x_bins, y_bins);
  result.add(detail::finite_values(x), detail::finite_values(y));
  return result;
}

/// In bits, from bins that hold equal shares. So no scale or monotonic change of x or y alters it.
/// By default there are as many as leave 20 pairs to a cell, from 2 to 24 a side.
double mutual_information(const auto& x, const auto& y, std::optional<Index> bins = {}) {
  const std::vector<float> first = detail::ranks(detail::finite_values(x));
  const auto usual = static_cast<Index>(std::sqrt(static_cast<double>(first.size()) / 20));
  const Bins shares{0, 1, bins.value_or(std::clamp<Index>(usual, 2, 24))};
  JointHistogram ranks(shares, shares);
  ranks.add(first, detail::ranks(detail::finite_values(y)));
  return ranks.mutual_information();
}

}  // namespace striate
