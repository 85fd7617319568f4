#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "striate/io/image_file.hpp"
#include "striate/preprocess/image.hpp"

namespace striate {

/// Image files, each decoded when it is asked for, so that a large collection is never held whole.
class ImageFiles {
 public:
  /// Files are taken as given. A folder gives its images, and those of its subfolders, in natural
  /// order. It passes over hidden files, those without an image's extension, and any `unwanted`.
  [[gnu::cold]] explicit ImageFiles(const std::vector<std::filesystem::path>& inputs,
                                    const FileFilter& unwanted = {}) {
    for (const std::filesystem::path& input : inputs) {
      const auto found = detail::is_folder(input)
                             ? detail::list_files(input, detail::image_extensions, unwanted)
                             : std::vector{input.string()};
      files_.insert(files_.end(), found.begin(), found.end());
    }
  }

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] const std::string& name(std::size_t i) const {
    detail::require(i < size(), "there is no image ", i, " among ", size());
    return files_[i];
  }
  Picture operator[](std::size_t i) const { return read_image(name(i)); }
  [[nodiscard]] ColourPicture colour(std::size_t i) const { return read_colour_image(name(i)); }

  /// Van Hateren's images have padding, and hold linear light.
  [[nodiscard]] Preprocessing suit(const Preprocessing& steps) const {
    const bool any = std::any_of(files_.begin(), files_.end(), detail::is_van_hateren);
    return any ? steps.or_else(van_hateren_padding, Intensity::logarithm) : steps;
  }

 private:
  std::vector<std::string> files_;
};

/// The images in a folder, or the one in a file.
inline ImageFiles load_images(const std::filesystem::path& input) { return ImageFiles({input}); }

}  // namespace striate
