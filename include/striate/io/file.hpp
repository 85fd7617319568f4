#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "striate/core/memory.hpp"

namespace striate::detail {

static_assert(std::endian::native == std::endian::little,
              "the files are read on little-endian processors only");

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

inline void require_system(bool succeeded, const char* action) {
  if (!succeeded) fail(action, ": ", std::generic_category().message(errno));
}

/// Runs `body`, and puts the file's name before any error that it throws.
template <class Body>
auto with_name(const std::filesystem::path& path, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(path.string(), ": ", error.what());
  }
}

/// A regular file, read from its start. No read is longer than what is left of it.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path) {
    struct stat status {};
    require_system(stat(path.c_str(), &status) == 0, "cannot read it");
    require(S_ISREG(status.st_mode), "it is not a regular file");
    left_ = static_cast<std::size_t>(status.st_size);
    file_.reset(std::fopen(path.c_str(), "rb"));
    require_system(file_ != nullptr, "cannot read it");
  }

  [[nodiscard]] std::size_t left() const { return left_; }

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  void read(void* to, std::size_t count) {
    require(count <= left_ && (count == 0 || std::fread(to, 1, count, file_.get()) == count),
            "the file is truncated");
    left_ -= count;
  }

  std::string read(std::size_t count) {
    require(count <= left_, "the file is truncated");
    require_memory(static_cast<double>(count), "reading it");
    std::string bytes(count, '\0');
    read(bytes.data(), count);
    return bytes;
  }

 private:
  File file_{nullptr, std::fclose};
  std::size_t left_ = 0;
};

template <class T>
std::string_view bytes_of(const T* values, Index count) {
  return {reinterpret_cast<const char*>(values), static_cast<std::size_t>(count) * sizeof(T)};
}

/// Writes beside the file and then renames, so that it is at all times either the old file or the
/// whole new one. A file that is replaced keeps its permissions, and a link to it stays a link.
[[gnu::cold]] inline void write_atomically(const std::filesystem::path& path,
                                           std::initializer_list<std::string_view> parts) {
  static std::atomic<int> serial = 0;
  std::error_code unknown;
  std::filesystem::path target = std::filesystem::canonical(path, unknown);
  if (unknown) target = path;
  const std::filesystem::path draft =
      target.parent_path() / text(".striate-", getpid(), "-", serial++);
  with_name(path, [&] {
    struct stat old {};
    const bool replacing = stat(target.c_str(), &old) == 0;
    require(!replacing || S_ISREG(old.st_mode), "it is not a regular file");
    const File file(std::fopen(draft.c_str(), "wbx"), std::fclose);
    require_system(file != nullptr, "cannot write it");
    if (replacing) fchmod(fileno(file.get()), old.st_mode);
    bool written = true;
    for (const std::string_view part : parts) {
      written =
          written && (part.empty() || std::fwrite(part.data(), part.size(), 1, file.get()) == 1);
    }
    if (written && std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
        std::rename(draft.c_str(), target.c_str()) == 0) {
      return;
    }
    const std::string cause = std::generic_category().message(errno);
    std::remove(draft.c_str());
    fail("cannot write it: ", cause);
  });
}

}  // namespace striate::detail
