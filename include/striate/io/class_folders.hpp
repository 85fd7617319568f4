#pragma once

// Labelled images on disk.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "striate/io/image_files.hpp"
#include "striate/recognition/labels.hpp"

namespace striate {

struct ClassFolders {
  ImageFiles images;
  Labels labels{};
  std::vector<std::string> names{};  ///< Of classes 0, 1 and so on, in natural order.
};

/// A folder with a subfolder for each class. In one without subfolders, a file's class is its name
/// up to the first "-", as in the UIUC car set. The class "background" or "neg" is the background.
inline ClassFolders load_classes(const std::filesystem::path& folder,
                                 const FileFilter& unwanted = {}) {
  namespace fs = std::filesystem;
  detail::require(detail::is_folder(folder), folder.string(), ": it is not a folder");
  ClassFolders all{ImageFiles({folder}, unwanted)};
  std::vector<fs::path> paths;
  for (std::size_t i = 0; i < all.images.size(); ++i) {
    paths.push_back(fs::path(all.images.name(i)).lexically_relative(folder));
  }
  const bool nested = std::ranges::any_of(paths, &fs::path::has_parent_path);
  std::map<std::string, Index> numbers;
  for (const fs::path& path : paths) {
    const std::string first = path.begin()->string();
    detail::require(nested ? path.has_parent_path() : first.find('-') != std::string::npos,
                    (folder / path).string(), ": it is in no class's subfolder");
    const std::string name = nested ? first : first.substr(0, first.find('-'));
    const std::string lower = detail::lower_case(name);
    const bool blank = lower == "background" || lower == "neg";
    const auto [place, added] =
        numbers.try_emplace(name, blank ? background : std::ssize(all.names));
    if (added && !blank) all.names.push_back(name);
    all.labels.push_back(place->second);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (!nested || !entry.is_directory() || name.starts_with('.') || numbers.contains(name)) {
      continue;
    }
    // A folder whose images are all unwanted is no class.
    detail::require(
        std::ranges::any_of(fs::recursive_directory_iterator(entry),
                            [&](const fs::path& file) { return unwanted && unwanted(file); }),
        entry.path().string(), ": this class has no images");
  }
  return all;
}

}  // namespace striate
