#pragma once

#include <cctype>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "striate/core/error.hpp"

namespace striate {

/// Says which files in a folder to pass over.
using FileFilter = std::function<bool(const std::filesystem::path&)>;

namespace detail {

inline std::string lower_case(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

inline std::string lower_extension(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

/// `extensions` is a list in which a space follows each.
inline bool has_extension(const std::filesystem::path& path, std::string_view extensions) {
  const std::string extension = lower_extension(path);
  return extension.size() > 1 && extensions.find(extension + " ") != std::string::npos;
}

inline bool is_folder(const std::filesystem::path& path) {
  std::error_code error;
  const bool folder = std::filesystem::is_directory(path, error);
  require(!error, path.string(), ": cannot read it: ", error.message());
  return folder;
}

/// A name with each number padded by zeros, so that frame 9 sorts before frame 10.
inline std::string natural_key(const std::string& name) {
  std::string key;
  std::size_t digits = 0;
  for (const char c : name + '\0') {
    const bool digit = c >= '0' && c <= '9';
    if (!digit && digits > 0 && digits < 32) key.insert(key.size() - digits, 32 - digits, '0');
    digits = digit ? digits + 1 : 0;
    key += c;
  }
  return key + name;
}

/// The files with these extensions in a folder and its subfolders, in natural order. Hidden files
/// and folders are passed over.
[[gnu::cold]] inline std::vector<std::string> list_files(const std::filesystem::path& folder,
                                                         std::string_view extensions,
                                                         const FileFilter& unwanted) {
  namespace fs = std::filesystem;
  std::map<std::string, std::string> found;
  try {
    std::set<std::string> entered{fs::canonical(folder).string()};  // links may lead to one twice
    fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
    for (; entry != fs::end(entry); ++entry) {
      const fs::path& path = entry->path();
      const bool hidden = path.filename().string().starts_with('.');
      if (hidden || entry->is_directory()) {
        if (hidden || !entered.insert(fs::canonical(path).string()).second) {
          entry.disable_recursion_pending();
        }
      } else if (has_extension(path, extensions) && !(unwanted && unwanted(path))) {
        found[natural_key(path.string())] = path.string();
      }
    }
  } catch (const fs::filesystem_error& error) {
    fail(folder.string(), ": cannot list it: ", error.code().message());
  }
  require(!found.empty(), folder.string(), ": the folder has no files named ", extensions);
  std::vector<std::string> files;
  files.reserve(found.size());
  for (const auto& entry : found) files.push_back(entry.second);
  return files;
}

}  // namespace detail
}  // namespace striate
