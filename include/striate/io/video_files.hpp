#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "striate/io/folder.hpp"
#include "striate/io/video_file.hpp"

namespace striate {

/// Clips in files, each decoded only while it is played.
class VideoFiles {
 public:
  /// A file is a video, or a .npy array of frames × height × width. A folder gives those in it and
  /// in its subfolders, in natural order. The images in a folder are one clip, unless they are
  /// so few beside its videos that they must be thumbnails.
  explicit VideoFiles(const std::vector<std::filesystem::path>& inputs,
                      const FileFilter& unwanted = {}) {
    for (const std::filesystem::path& input : inputs) {
      if (detail::is_folder(input)) {
        add_folder(input, unwanted);
      } else {
        detail::require(!detail::has_extension(input, detail::image_extensions), input.string(),
                        ": it is one image. For a clip, give the folder that holds its frames");
        add_file(input.string());
      }
    }
    // Where clips are fewer than threads, their decoders get the rest.
    for (Stored& clip : clips_) {
      if (auto* encoded = std::get_if<detail::EncodedClip>(&clip)) {
        encoded->threads = std::clamp(detail::thread_count() / static_cast<int>(size()), 1, 16);
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return clips_.size(); }
  [[nodiscard]] const std::string& name(std::size_t i) const {
    return std::visit([](const auto& clip) -> const std::string& { return clip.name; }, at(i));
  }
  [[nodiscard]] ClipOutline outline(std::size_t i) const {
    return std::visit([](const auto& clip) { return clip.outline(); }, at(i));
  }
  void play(std::size_t i, const Reduction& how, const FrameCallback& show) const {
    std::visit([&](const auto& clip) { clip.play(how, show); }, at(i));
  }

  /// A whole clip in memory.
  [[nodiscard]] Clip read(std::size_t i, const Reduction& how = {}) const {
    const ClipOutline size = outline(i);
    const Index height = how.left_of(size.height);
    const Index width = how.left_of(size.width);
    detail::require_memory(
        2 * static_cast<double>(size.frames) * static_cast<double>(height * width) * sizeof(float),
        name(i) + ": reading all of it");
    std::vector<Picture> frames;
    play(i, how, [&](const Picture& frame) { frames.push_back(frame); });
    Clip clip = detail::make_tensor<float>(Index{std::ssize(frames)}, height, width);
    for (float* to = clip.data(); const Picture& frame : frames) {
      to = std::copy_n(frame.data(), frame.size(), to);
    }
    return clip;
  }

 private:
  using Stored = std::variant<detail::EncodedClip, detail::FrameFolder, detail::NpyClip>;

  [[nodiscard]] const Stored& at(std::size_t i) const {
    detail::require(i < size(), "there is no clip ", i, " among ", size());
    return clips_[i];
  }

  void add_file(const std::string& file) {
    if (detail::has_extension(file, ".npy ")) {
      clips_.emplace_back(detail::NpyClip{file});
    } else {
      clips_.emplace_back(detail::EncodedClip{file});
    }
  }

  [[gnu::cold]] void add_folder(const std::filesystem::path& folder, const FileFilter& unwanted) {
    const std::string videos =
        ".mp4 .m4v .mov .3gp .avi .mkv .webm .y4m .mpg .mpeg .ts .mts .m2ts .wmv .flv .ogv .mxf "
        ".dv .vob .h264 .h265 .hevc .npy ";
    const auto files = detail::list_files(folder, videos + detail::image_extensions, unwanted);
    const auto place = [](const std::filesystem::path& file) {
      return file.parent_path().string();
    };
    std::map<std::string, std::vector<std::string>> frames;
    std::map<std::string, std::size_t> beside;
    for (const std::string& file : files) {
      if (detail::has_extension(file, videos)) {
        ++beside[place(file)];
      } else {
        frames[place(file)].push_back(file);
      }
    }
    std::erase_if(frames,
                  [&](const auto& run) { return run.second.size() <= 4 * beside[run.first]; });
    for (const std::string& file : files) {
      if (detail::has_extension(file, videos)) add_file(file);
      if (auto run = frames.extract(place(file))) {
        clips_.emplace_back(detail::FrameFolder{run.key(), std::move(run.mapped())});
      }
    }
  }

  std::vector<Stored> clips_;
};

/// The clips in a folder, or the one in a file.
inline VideoFiles load_videos(const std::filesystem::path& input) { return VideoFiles({input}); }

/// One whole clip, from a file or a folder of frames.
inline Clip read_video(const std::filesystem::path& input, const Reduction& how = {}) {
  const VideoFiles files({input});
  detail::require(files.size() == 1, input.string(), ": it holds ", files.size(), " clips");
  return files.read(0, how);
}

}  // namespace striate
