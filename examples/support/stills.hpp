#pragma once

#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <vector>

#include "results.hpp"

namespace example {

/// Prepared images for a window to slide over; without inputs, dead leaves.
inline std::vector<striate::Picture> read_stills(const std::vector<std::string>& inputs,
                                                 std::uint64_t seed) {
  if (inputs.empty()) return striate::dead_leaves({.seed = seed});
  const striate::ImageFiles files({inputs.begin(), inputs.end()}, is_earlier_result);
  const striate::Preprocessing steps = files.suit({}).or_else(0, striate::Intensity::linear);
  std::vector<striate::Picture> stills;
  for (std::size_t i = 0; i < files.size(); ++i) stills.push_back(steps.prepare(files[i]));
  return stills;
}

}  // namespace example
