#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "striate/io/image_file.hpp"
#include "striate/preprocess/image.hpp"

namespace striate {

/// Image files, each decoded when it is asked for, so that a large collection is never held whole.
class ImageFiles {
 public:
  using Filter = std::function<bool(const std::filesystem::path&)>;

  /// Files are taken as given. A folder gives its images, and those of its subfolders, in order of
  /// name. It passes over hidden files, those without an image's extension, and any `unwanted`.
  explicit ImageFiles(const std::vector<std::filesystem::path>& inputs,
                      const Filter& unwanted = {}) {
    for (const std::filesystem::path& input : inputs) {
      std::error_code error;
      const bool folder = std::filesystem::is_directory(input, error);
      detail::require(!error, input.string(), ": cannot read it: ", error.message());
      if (folder) {
        add_folder(input, unwanted);
      } else {
        files_.push_back(input.string());
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] const std::string& name(std::size_t i) const {
    detail::require(i < size(), "there is no image ", i, " among ", size());
    return files_[i];
  }
  Picture operator[](std::size_t i) const { return read_image(name(i)); }

  /// Van Hateren's images have padding, and hold linear light.
  [[nodiscard]] Preprocessing suit(const Preprocessing& steps) const {
    const bool any = std::any_of(files_.begin(), files_.end(), detail::is_van_hateren);
    return any ? steps.or_else(van_hateren_padding, Intensity::logarithm) : steps;
  }

 private:
  [[gnu::cold]] void add_folder(const std::filesystem::path& folder, const Filter& unwanted) {
    namespace fs = std::filesystem;
    constexpr std::string_view extensions = ".png .jpg .jpeg .tif .tiff .pgm .iml .imc ";
    std::set<std::string> found;
    try {
      std::set<std::string> entered{fs::canonical(folder).string()};  // links may lead to one twice
      fs::recursive_directory_iterator entry(folder,
                                             fs::directory_options::follow_directory_symlink);
      for (; entry != fs::end(entry); ++entry) {
        const fs::path& path = entry->path();
        const std::string extension = detail::lower_extension(path);
        const bool hidden = path.filename().string().starts_with('.');
        if (hidden || entry->is_directory()) {
          if (hidden || !entered.insert(fs::canonical(path).string()).second) {
            entry.disable_recursion_pending();
          }
        } else if (!extension.empty() && extensions.find(extension + " ") != std::string::npos &&
                   !(unwanted && unwanted(path))) {
          found.insert(path.string());
        }
      }
    } catch (const std::filesystem::filesystem_error& error) {
      detail::fail(folder.string(), ": cannot list it: ", error.code().message());
    }
    detail::require(!found.empty(), folder.string(), ": the folder has no images named ",
                    extensions);
    files_.insert(files_.end(), found.begin(), found.end());
  }

  std::vector<std::string> files_;
};

/// The images in a folder, or the one in a file.
inline ImageFiles load_images(const std::filesystem::path& input) { return ImageFiles({input}); }

}  // namespace striate
