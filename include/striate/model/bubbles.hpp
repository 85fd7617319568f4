#pragma once

#include <cmath>
#include <cstdint>

#include "striate/core/random.hpp"
#include "striate/core/tensor.hpp"
#include "striate/core/threads.hpp"
#include "striate/objective/pooling.hpp"

namespace striate {

struct BubbleOptions {
  Index units = 64;
  Index length = 16;   ///< The items in a run.
  Index count = 1000;  ///< Runs.
  Bubbles pooling{};   ///< The extent of a bubble, over the map and over time.
  double rate = 0.01;  ///< The chance that one begins, for each pool and item.
  double floor = 0.1;  ///< The scale outside all bubbles. A bubble's mean height is 1.
  std::uint64_t seed = 0;
};

/// Causes whose activity comes in bubbles, count × length × units (Hyvärinen, Hurri & Väyrynen
/// 2003). Sparse impulses of exponential height are spread over the map and over time, and the
/// result scales Gaussian noise. Each cause has an expected variance of 1, and none are correlated.
inline xt::xtensor<float, 3> bubbles(const BubbleOptions& options = {}) {
  const auto& [units, length, count, pooling, rate, floor, seed] = options;
  detail::require(units >= 1 && length >= 1 && count >= 1,
                  "bubbles need units, a length and a count of at least 1");
  detail::require(rate > 0 && rate <= 1, "the rate must be in (0, 1], but is ", rate);
  detail::require(floor >= 0 && floor <= 1e6, "the floor must be from 0 to 1e6, but is ", floor);
  detail::require_memory(
      12 * static_cast<double>(count) * static_cast<double>(length) * static_cast<double>(units),
      "making bubbles");
  const detail::Pools pools(pooling, units);

  // An impulse has the mean `rate` and the variance rate · (2 − rate).
  std::vector<double> deviation;
  for (const detail::Terms& places : pools.places) {
    double mean = options.floor;
    double variance = 0;
    for (const detail::Term& place : places) {
      for (const detail::Term& time : pools.window) {
        mean += rate * place.weight * time.weight;
        variance += rate * (2 - rate) * std::pow(place.weight * time.weight, 2);
      }
    }
    deviation.push_back(std::sqrt(variance + mean * mean));
  }

  auto causes = detail::make_tensor<float>(count, length, units);
  detail::run_jobs(count, [&](Index run, int /*thread*/) {
    Random random(options.seed, static_cast<std::uint64_t>(run));
    RowMatrix<double> scale =
        RowMatrix<double>::Constant(options.length, options.units, options.floor);
    for (Index start = 1 - std::ssize(pools.window); start < scale.rows(); ++start) {
      for (const detail::Terms& members : pools.members) {
        if (random.uniform() >= options.rate) continue;
        const double height = -std::log(random.uniform());
        for (const auto& [delay, in_time] : pools.window) {
          if (start + delay < 0 || start + delay >= scale.rows()) continue;
          for (const auto& [unit, on_map] : members) {
            scale(start + delay, unit) += height * in_time * on_map;
          }
        }
      }
    }
    for (Index i = 0; i < scale.size(); ++i) {
      causes.data()[run * scale.size() + i] =
          static_cast<float>(scale(i) * random.normal() / deviation.data()[i % scale.cols()]);
    }
  });
  return causes;
}

}  // namespace striate
