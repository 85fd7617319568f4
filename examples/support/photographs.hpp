#pragma once

// The images that an example learns from: their options, their patches, and what the report says.

#include <array>
#include <optional>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "results.hpp"
#include "scenes.hpp"

namespace example {

class Photographs {
 public:
  Photographs(Command& command, striate::PatchOptions usual)
      : command_(&command), drawing_(std::move(usual)) {
    command.add_option("images", inputs_, "Image files or folders [built-in dead-leaves scenes]");
    command.add_option("--patch", drawing_.size, "Side of a patch, in pixels")
        ->capture_default_str();
    command.add_option("--samples", drawing_.count, "Patches to draw")->capture_default_str();
    reads_stills(command, drawing_.preprocessing);
  }

  [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }

  /// Patches from all over the images.
  [[nodiscard]] striate::Patches draw(Results& results) const {
    const striate::ImageFiles all = files();
    return described(results, all, all.size() > 0 ? patches(all, how()) : patches(leaves(), how()));
  }

  [[nodiscard]] striate::Patches draw_in_colour(Results& results) const {
    const striate::ImageFiles all = files();
    return described(results, all,
                     all.size() > 0
                         ? colour_patches(all, how())
                         : colour_patches(striate::colour_leaves({.seed = how().seed}), how()));
  }

  /// `cut(images, options)` of the images to learn from, and of every fifth, which is held out.
  [[nodiscard]] auto split(Results& results, const auto& cut) const {
    const striate::ImageFiles all = files();
    if (all.size() == 0) {
      return std::pair(described(results, all, cut(leaves(), how())),
                       cut(striate::dead_leaves({.count = 3, .seed = ~how().seed}), how()));
    }
    striate::detail::require(all.size() >= 2, "this needs at least 2 images, to hold one out");
    std::array<std::vector<std::filesystem::path>, 2> parts;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool held_out = is_held_out(i, all.size());
      parts[held_out ? 1 : 0].emplace_back(all.name(i));
      if (held_out) results.report["held_out_files"].push_back(all.name(i));
    }
    striate::PatchOptions alike = how();
    alike.preprocessing = all.suit(alike.preprocessing);
    const striate::ImageFiles training(parts[0]);
    return std::pair(described(results, training, cut(training, alike)),
                     cut(striate::ImageFiles(parts[1]), alike));
  }

  /// The raw pixels of the first image that holds a patch.
  [[nodiscard]] striate::Picture first_image(const striate::Patches& samples) const {
    std::size_t i = 0;
    while (std::min(samples.prepared(i).height, samples.prepared(i).width) < drawing_.size) ++i;
    return inputs_.empty() ? leaves()[i] : files()[i];
  }

 private:
  [[nodiscard]] striate::ImageFiles files() const {
    return striate::ImageFiles({inputs_.begin(), inputs_.end()}, is_earlier_result);
  }
  [[nodiscard]] std::vector<striate::Picture> leaves() const {
    return striate::dead_leaves({.seed = command_->seed});
  }
  [[nodiscard]] striate::PatchOptions how() const {
    striate::PatchOptions options = drawing_;
    options.seed = command_->seed;
    return options;
  }

  /// Reports what was read, and the preprocessing that the defaults came to.
  template <class Source>
  Source described(Results& results, const striate::ImageFiles& read, Source samples) const {
    results.report.update({{"seed", command_->seed},
                           {"images", read.size() > 0 ? "files" : "built-in dead leaves"},
                           {"patch", drawing_.size},
                           {"samples", samples.count()}});
    results.add(samples.preprocessing());
    for (std::size_t i = 0; i < read.size(); ++i) {
      const auto [height, width, downsample] = samples.prepared(i);
      results.report["files"].push_back(
          {{"name", read.name(i)}, {"downsample", downsample}, {"reduced_to", {height, width}}});
    }
    return samples;
  }

  const Command* command_;
  std::vector<std::string> inputs_;
  striate::PatchOptions drawing_;
};

}  // namespace example
