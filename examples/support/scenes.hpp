#pragma once

// The whole images that an example is given.

#include <striate/io.hpp>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <vector>

#include "command.hpp"
#include "results.hpp"

namespace example {

/// Every fifth image, counted from the last.
inline bool is_held_out(std::size_t i, std::size_t count) { return (count - i) % 5 == 1; }

inline void reads_stills(Command& command, striate::Preprocessing& steps) {
  command.reads_pictures(steps, "log for .iml and .imc, else linear",
                         "a power of 2 that leaves about a megapixel at most",
                         "2 for .iml and .imc, else 0");
}

/// Image files, or one height × width .npy, or without inputs dead leaves: as a collection.
class Scenes {
 public:
  Scenes(const std::vector<std::string>& inputs, const striate::DeadLeavesOptions& leaves) {
    if (inputs.empty()) {
      held_ = striate::dead_leaves(leaves);
    } else if (inputs.size() == 1 && striate::detail::lower_extension(inputs[0]) == ".npy") {
      array_ = inputs[0];
      const auto values = striate::read_npy<float>(array_);
      striate::detail::with_name(array_, [&] { held_ = {striate::detail::as_picture(values)}; });
    } else {
      files_ = striate::ImageFiles({inputs.begin(), inputs.end()}, is_earlier_result);
    }
    for (std::size_t i = 0; i < held_.size() + files_.size(); ++i) chosen_.push_back(i);
  }

  [[nodiscard]] std::size_t size() const { return chosen_.size(); }
  striate::Picture operator[](std::size_t i) const {
    return held_.empty() ? files_[chosen_[i]] : held_[chosen_[i]];
  }
  [[nodiscard]] std::string name(std::size_t i) const {
    if (held_.empty()) return files_.name(chosen_[i]);
    return array_.empty() ? striate::detail::text("dead leaves ", chosen_[i]) : array_;
  }

  /// An array is taken as it is, however large.
  [[nodiscard]] striate::Preprocessing suit(striate::Preprocessing steps) const {
    if (!array_.empty()) steps.downsample = steps.downsample.value_or(1);
    return files_.suit(steps).or_else(0, striate::Intensity::linear);
  }

  [[nodiscard]] Scenes those(const std::vector<bool>& wanted) const {
    Scenes some = *this;
    some.chosen_.clear();
    for (std::size_t i = 0; i < size(); ++i) {
      if (wanted[i]) some.chosen_.push_back(chosen_[i]);
    }
    return some;
  }

  /// Those that are held out, or the others.
  [[nodiscard]] Scenes part(bool held_out) const {
    std::vector<bool> wanted(size());
    for (std::size_t i = 0; i < size(); ++i) wanted[i] = is_held_out(i, size()) == held_out;
    return those(wanted);
  }

  /// Reports the preprocessing that the defaults come to, and returns it.
  striate::Preprocessing describe(const striate::Preprocessing& asked, Results& results) const {
    striate::Preprocessing steps = suit(asked);
    const auto factors = striate::measure_each(
        *this, [&](const striate::Picture& image) { return steps.downsample_for(image); });
    if (std::ranges::min(factors) == std::ranges::max(factors)) steps.downsample = factors[0];
    results.report["images"] =
        files_.size() > 0 || !array_.empty() ? "files" : "built-in dead leaves";
    results.report["image_count"] = size();
    results.add(steps);
    return steps;
  }

 private:
  striate::ImageFiles files_{std::vector<std::filesystem::path>()};
  std::vector<striate::Picture> held_;
  std::string array_;
  std::vector<std::size_t> chosen_;
};

/// Prepared images for a window to slide over.
inline std::vector<striate::Picture> read_stills(const std::vector<std::string>& inputs,
                                                 std::uint64_t seed) {
  return measure_each(striate::prepared(Scenes(inputs, {.seed = seed})),
                      [](const striate::Picture& image) { return image; });
}

}  // namespace example
