#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "striate/statistics/summary.hpp"

namespace striate {

struct Curve {
  std::vector<double> x, y;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

/// Equal bins. Each holds its lower edge, and the last its upper edge too.
struct Bins {
  double low = 0, high = 0;
  Index count = 256;

  bool operator==(const Bins&) const = default;

  [[nodiscard]] double width() const { return (high - low) / static_cast<double>(count); }
  [[nodiscard]] double centre(Index i) const {
    return low + (static_cast<double>(i) + 0.5) * width();
  }

  /// Bins from the least of some values to the greatest, or round the only one.
  static Bins spanning(const Summary& values, Index count = 256) {
    const double margin = values.least < values.greatest ? 0 : 0.5 + std::abs(values.least) / 2;
    return {values.least - margin, values.greatest + margin, count};
  }
};

namespace detail {

inline const Bins& checked(const Bins& bins, Index most) {
  require(bins.count >= 1 && bins.count <= most, "there must be from 1 to ", most,
          " bins, but there are ", bins.count);
  require(bins.width() >= 1e-36 && std::max(-bins.low, bins.high) <= 1e38,
          "bins need a finite range that rises, but theirs is from ", bins.low, " to ", bins.high);
  return bins;
}

/// The slot of each value: 0 below the bins, 1 + its bin within them, and count + 1 above.
inline void find_slots(const Bins& bins, const float* x, Index count, std::int32_t* slots) {
  require(all_finite(x, count), "the values must be finite");
  const auto low = static_cast<float>(bins.low);
  const auto high = static_cast<float>(bins.high);
  // Rounded up, so that a whole number on an edge does not fall short of it.
  const float scale = std::nextafter(static_cast<float>(1 / bins.width()), HUGE_VALF);
  const auto last = static_cast<float>(bins.count - 1);
  STRIATE_SIMD
  for (Index i = 0; i < count; ++i) {
    const float place = (x[i] - low) * scale;
    const float capped = place < last ? place : last;
    slots[i] = static_cast<std::int32_t>(capped > 0 ? capped : 0) + (x[i] >= low ? 1 : 0) +
               (x[i] > high ? 1 : 0);
  }
}

/// −Σ p log₂ p of some counts.
inline double entropy(std::span<const double> counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double bits = 0;
  for (const double n : counts) bits -= n > 0 ? n / total * std::log2(n / total) : 0;
  return bits;
}

}  // namespace detail

/// Counts of values in bins, and of those below and above all bins.
class Histogram {
 public:
  explicit Histogram(const Bins& bins)
      : bins_(detail::checked(bins, 1 << 20)), slots_(static_cast<std::size_t>(bins.count) + 2) {}

  void add(std::span<const float> values) {
    // Neighbouring pixels often share a bin, and one counter would make each wait for the last.
    constexpr std::size_t copies = 8;
    constexpr std::size_t piece = 1024;
    std::vector<std::uint64_t> counters(copies * slots_.size());
    std::int32_t slots[piece];
    for (std::size_t done = 0; done < values.size(); done += piece) {
      const std::size_t n = std::min(piece, values.size() - done);
      detail::find_slots(bins_, values.data() + done, static_cast<Index>(n), slots);
      std::size_t i = 0;
      for (; i + copies <= n; i += copies) {
        for (std::size_t j = 0; j < copies; ++j) ++counters.data()[slots[i + j] * copies + j];
      }
      for (; i < n; ++i) ++counters.data()[slots[i] * copies];
    }
    for (std::size_t i = 0; i < counters.size(); ++i) {
      slots_[i / copies] += static_cast<double>(counters[i]);
    }
  }

  void operator+=(const Histogram& other) {
    detail::require(bins_ == other.bins_, "histograms can be added only if their bins agree");
    detail::add_scaled(1.0, other.slots_.data(), slots_.data(), std::ssize(slots_));
  }

  [[nodiscard]] const Bins& bins() const { return bins_; }
  [[nodiscard]] std::span<const double> counts() const {
    return {slots_.begin() + 1, slots_.end() - 1};
  }
  [[nodiscard]] double below() const { return slots_.front(); }
  [[nodiscard]] double above() const { return slots_.back(); }
  [[nodiscard]] double total() const { return detail::sum(slots_.data(), std::ssize(slots_)); }

  /// The probability density at the centre of each bin.
  [[nodiscard]] Curve density() const {
    const double area = std::max(total(), 1.0) * bins_.width();
    Curve curve;
    for (Index i = 0; const double n : counts()) curve.add(bins_.centre(i++), n / area);
    return curve;
  }

  /// The share of the values below each edge. As a neuron's response curve it uses all responses
  /// equally often, and so carries the most information (Laughlin 1981).
  [[nodiscard]] Curve cumulative() const {
    const double all = std::max(total(), 1.0);
    Curve curve;
    double sum = 0;
    for (Index i = 0; i <= bins_.count; ++i) {
      sum += slots_.data()[i];
      curve.add(bins_.centre(i) - bins_.width() / 2, sum / all);
    }
    return curve;
  }

  /// In bits, with what lies below and above as two more bins.
  [[nodiscard]] double entropy() const { return detail::entropy(slots_); }

 private:
  Bins bins_;
  std::vector<double> slots_;
};

/// Bins without a range span the values, which takes a second pass.
Histogram histogram(const Measurable auto& x, const Bins& bins = {}) {
  const bool open = bins.low == 0 && bins.high == 0;
  return striate::gather(x, Histogram(open ? Bins::spanning(summary(x), bins.count) : bins));
}

/// The density of the Gaussian with the mean and variance of some values, at the centre of each
/// bin.
inline Curve gaussian_like(const Summary& values, const Bins& bins) {
  detail::require(values.variance() > 0, "values that do not vary have no Gaussian");
  Curve curve;
  for (Index i = 0; i < bins.count; ++i) {
    const double z = (bins.centre(i) - values.mean) / values.deviation();
    curve.add(bins.centre(i),
              std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi * values.variance()));
  }
  return curve;
}

}  // namespace striate
