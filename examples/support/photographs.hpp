#pragma once

// The images that an example learns from: their options, their patches, and what the report says.

#include <optional>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <vector>

#include "command.hpp"
#include "results.hpp"

namespace example {

class Photographs {
 public:
  Photographs(Command& command, const striate::PatchOptions& usual)
      : command_(&command), drawing_(usual) {
    command.add_option("images", inputs_, "Image files or folders [built-in dead-leaves scenes]");
    command.add_option("--patch", drawing_.size, "Side of a patch, in pixels")
        ->capture_default_str();
    command.add_option("--samples", drawing_.count, "Patches to draw")->capture_default_str();
    command.reads_pictures(drawing_.preprocessing, "log for .iml and .imc, else linear",
                           "a power of 2 that leaves about a megapixel at most",
                           "2 for .iml and .imc, else 0");
  }

  /// Patches from all over the images.
  [[nodiscard]] striate::Patches draw(Results& results) const {
    return draw_with(
        results, [](const striate::ImageFiles& files, const striate::PatchOptions& how) {
          return files.size() > 0 ? patches(files, how)
                                  : patches(striate::dead_leaves({.seed = how.seed}), how);
        });
  }

  [[nodiscard]] striate::Patches draw_in_colour(Results& results) const {
    return draw_with(
        results, [](const striate::ImageFiles& files, const striate::PatchOptions& how) {
          return files.size() > 0 ? colour_patches(files, how)
                                  : colour_patches(striate::colour_leaves({.seed = how.seed}), how);
        });
  }

 private:
  /// Reports what was read, and the preprocessing that the defaults came to.
  striate::Patches draw_with(Results& results, const auto& cut) const {
    const striate::ImageFiles files({inputs_.begin(), inputs_.end()}, is_earlier_result);
    striate::PatchOptions how = drawing_;
    how.seed = command_->seed;
    striate::Patches samples = cut(files, how);
    results.report.update({{"seed", how.seed},
                           {"images", files.size() > 0 ? "files" : "built-in dead leaves"},
                           {"patch", samples.shape()[0]},
                           {"samples", samples.count()}});
    results.add(samples.preprocessing());
    for (std::size_t i = 0; i < files.size(); ++i) {
      const auto [height, width, downsample] = samples.prepared(i);
      results.report["files"].push_back(
          {{"name", files.name(i)}, {"downsample", downsample}, {"reduced_to", {height, width}}});
    }
    return samples;
  }

  const Command* command_;
  std::vector<std::string> inputs_;
  striate::PatchOptions drawing_;
};

}  // namespace example
