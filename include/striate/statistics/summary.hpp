#pragma once

// The range and the moments of values that arrive a few at a time.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "striate/data/collection.hpp"

namespace striate {

/// An array of any shape, from xtensor or Eigen, a vector of numbers, or a collection of images.
template <class T>
concept Measurable = Tensor<T> || Dense<T> || ImageCollection<T> ||
                     std::same_as<T, std::vector<float>> || std::same_as<T, std::vector<double>>;

/// Adds all values of `x` to `empty`, which has `add(span)` and `+=`, on all threads.
template <Measurable T, class Sums>
Sums gather(const T& x, const Sums& empty) {
  if constexpr (ImageCollection<T>) {
    return sum_over(x, [&](const Picture& image) { return striate::gather(image, empty); });
  } else {
    constexpr Index piece = 1 << 17;
    const auto& values = detail::as_floats(x);
    const Index count = std::ssize(values);
    detail::require(count > 0, "there are no values to measure");
    return detail::sum_jobs((count + piece - 1) / piece, [&](Index job) {
      Sums sums = empty;
      sums.add({values.data() + job * piece, values.data() + std::min((job + 1) * piece, count)});
      return sums;
    });
  }
}

struct Summary {
  double count = 0, mean = 0;
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  double second = 0, third = 0, fourth = 0;  ///< Sums of the powers of x − mean.

  [[nodiscard]] double variance() const { return count > 0 ? second / count : 0; }
  [[nodiscard]] double deviation() const { return std::sqrt(variance()); }

  /// Empty if all values are the same.
  [[nodiscard]] std::optional<double> skewness() const { return standardised(third, 3); }
  /// 3 for a Gaussian, and 6 for a Laplace distribution.
  [[nodiscard]] std::optional<double> kurtosis() const { return standardised(fourth, 4); }

  void add(std::span<const float> values) {
    for (std::size_t done = 0; done < values.size(); done += 4096) {
      *this += of_few(values.subspan(done, std::min<std::size_t>(4096, values.size() - done)));
    }
  }

  void operator+=(const Summary& other) {
    if (other.count == 0) return;
    const double joint = mean + (other.mean - mean) * (other.count / (count + other.count));
    const Summary a = about(joint);
    const Summary b = other.about(joint);
    *this = {count + other.count,          joint,
             std::min(least, other.least), std::max(greatest, other.greatest),
             a.second + b.second,          a.third + b.third,
             a.fourth + b.fourth};
  }

 private:
  [[nodiscard]] std::optional<double> standardised(double sum, int order) const {
    if (!(least < greatest)) return std::nullopt;
    return sum / count / std::pow(deviation(), order);
  }

  /// The sums about another centre, by the binomial theorem. `first` is Σ(x − mean).
  [[nodiscard]] Summary about(double centre, double first = 0) const {
    const double d = mean - centre;
    return {count,
            centre,
            least,
            greatest,
            second + d * (2 * first + d * count),
            third + d * (3 * second + d * (3 * first + d * count)),
            fourth + d * (4 * third + d * (6 * second + d * (4 * first + d * count)))};
  }

  /// One pass in double about the first value, so that a large mean costs no digits.
  static Summary of_few(std::span<const float> values) {
    constexpr std::size_t lanes = 16;
    const double origin = values[0];
    double powers[4][lanes] = {};
    const auto take = [&](std::size_t first, auto n) {
      STRIATE_SIMD
      for (std::size_t j = 0; j < std::size_t{n}; ++j) {
        const double x = double{values[first + j]} - origin;
        powers[0][j] += x;
        powers[1][j] += x * x;
        powers[2][j] += x * x * x;
        powers[3][j] += (x * x) * (x * x);
      }
    };
    const std::size_t whole = values.size() / lanes * lanes;
    for (std::size_t i = 0; i < whole; i += lanes) {
      take(i, std::integral_constant<std::size_t, lanes>{});
    }
    take(whole, values.size() - whole);
    const auto total = [&](int i) { return detail::sum(powers[i], lanes); };
    detail::require(std::isfinite(total(0)), "the values must be finite");
    const detail::ConstValues<float> all(values.data(), std::ssize(values));
    const auto n = static_cast<double>(values.size());
    return Summary{n, origin, all.minCoeff(), all.maxCoeff(), total(1), total(2), total(3)}.about(
        origin + total(0) / n, total(0));
  }
};

Summary summary(const Measurable auto& x) { return striate::gather(x, Summary{}); }

/// The values less their mean, over their deviation. If they are all the same they become zeros.
template <class T, std::size_t axes>
xt::xtensor<float, axes> standardised(const xt::xtensor<T, axes>& values) {
  xt::xtensor<float, axes> x = values;
  const Summary all = summary(x);
  const double factor = all.least < all.greatest ? 1 / all.deviation() : 0;
  for (float& value : x.storage()) value = static_cast<float>((double{value} - all.mean) * factor);
  return x;
}

}  // namespace striate
