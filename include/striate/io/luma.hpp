#pragma once

// From a decoded frame to an upright, reduced, grey picture.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "striate/core/threads.hpp"
#include "striate/io/ffmpeg.hpp"
#include "striate/preprocess/reduction.hpp"

namespace striate::detail {

/// How stored pixels become the picture that is meant: rows and columns are taken from their far
/// ends or not, and then exchanged or not.
struct Turn {
  bool from_bottom = false, from_right = false, transposed = false;

  /// From an Exif orientation, which is 1 to 8.
  static Turn exif(std::size_t tag) {
    return {tag == 3 || tag == 4 || tag == 6 || tag == 7,
            tag == 2 || tag == 3 || tag == 7 || tag == 8, tag >= 5 && tag <= 8};
  }

  Picture operator()(Picture image) const {
    if (!from_bottom && !from_right && !transposed) return image;
    const auto from = pixels(image);
    Picture result = transposed ? make_tensor<float>(from.cols(), from.rows())
                                : make_tensor<float>(from.rows(), from.cols());
    auto to = pixels(result);
    for (Index y = 0; y < from.rows(); ++y) {
      const Index i = from_bottom ? from.rows() - 1 - y : y;
      for (Index x = 0; x < from.cols(); ++x) {
        const Index j = from_right ? from.cols() - 1 - x : x;
        (transposed ? to(j, i) : to(i, j)) = from(y, x);
      }
    }
    return result;
  }
};

/// Whether black and white are stored as the extremes, or as 16 and 235 of 255 as in most video.
enum class Range { full, studio };

/// The rows of a frame as luma from 0 to 1, from its stored integers in any layout. Alpha is
/// ignored. Red, green and blue are weighted in thousandths: by default as in ITU-R BT.601, which
/// is what a JPEG stores.
class LumaRows {
 public:
  LumaRows(const AVFrame& frame, Range range, std::array<double, 3> weights = {299, 587, 114})
      : frame_(&frame),
        format_(av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))),
        weights_(weights) {
    require(!has(AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER), "its pixels are ", format_->name,
            ", but only integer grey and colour can be read");
    if (range == Range::studio) {
      black_ = 16 * (most(0) + 1) / 256;
      span_ = 219 * (most(0) + 1) / 256;
    }
    if (frame.format == AV_PIX_FMT_MONOWHITE) black_ = -(span_ = -1);
  }

  void operator()(Index y, Index x, Index count, float* sums) {
    const AVComponentDescriptor& first = format_->comp[0];
    if (has(AV_PIX_FMT_FLAG_PAL)) {
      for (Index i = 0; const std::uint16_t entry : read(0, y, x, count)) {
        const std::uint8_t* bgra = frame_->data[1] + std::size_t{4} * entry;
        sums[i++] += luma(bgra[2] / 255.0, bgra[1] / 255.0, bgra[0] / 255.0);
      }
    } else if (has(AV_PIX_FMT_FLAG_RGB)) {
      const std::uint16_t* red = read(0, y, x, count).data();
      const std::uint16_t* green = read(1, y, x, count).data();
      const std::uint16_t* blue = read(2, y, x, count).data();
      const std::array<double, 3> white{most(0), most(1), most(2)};
      STRIATE_SIMD
      for (Index i = 0; i < count; ++i) {
        sums[i] += luma(red[i] / white[0], green[i] / white[1], blue[i] / white[2]);
      }
    } else if (first.depth == 8 && first.step == 1) {  // nearly all video: no unpacking
      add_grey(frame_->data[0] + y * frame_->linesize[0] + x, count, sums);
    } else {
      add_grey(read(0, y, x, count).data(), count, sums);
    }
  }

 private:
  [[nodiscard]] float luma(double red, double green, double blue) const {
    return static_cast<float>((weights_[0] * red + weights_[1] * green + weights_[2] * blue) /
                              1000);
  }

  [[nodiscard]] bool has(std::uint64_t flag) const { return (format_->flags & flag) != 0; }
  [[nodiscard]] float most(int channel) const {
    return static_cast<float>((1U << static_cast<unsigned>(format_->comp[channel].depth)) - 1);
  }

  const std::vector<std::uint16_t>& read(int channel, Index y, Index x, Index count) {
    std::array<const std::uint8_t*, 4> planes{frame_->data[0], frame_->data[1], frame_->data[2],
                                              frame_->data[3]};
    std::vector<std::uint16_t>& line = lines_[static_cast<std::size_t>(channel)];
    line.resize(static_cast<std::size_t>(count));
    av_read_image_line(line.data(), planes.data(), frame_->linesize, format_, static_cast<int>(x),
                       static_cast<int>(y), channel, static_cast<int>(count), 0);
    return line;
  }

  template <class Stored>
  void add_grey(const Stored* values, Index count, float* sums) const {
    const float black = black_;
    const float span = span_;
    STRIATE_SIMD
    for (Index i = 0; i < count; ++i) {
      const float level = (static_cast<float>(values[i]) - black) / span;
      sums[i] += std::min(std::max(level, 0.0F), 1.0F);
    }
  }

  const AVFrame* frame_;
  const AVPixFmtDescriptor* format_;
  std::array<double, 3> weights_;
  float black_ = 0;
  float span_ = most(0);
  std::array<std::vector<std::uint16_t>, 3> lines_;
};

/// The same picture as turning the whole frame and then reducing it would give.
inline Picture luma(const AVFrame& frame, Turn turn = {}, const Reduction& how = {},
                    Range range = Range::full) {
  const auto start = [&](Index extent, bool from_end) {
    return from_end ? extent - how.border - how.left_of(extent) * how.factor : how.border;
  };
  return turn(block_means(start(frame.height, turn.from_bottom),
                          start(frame.width, turn.from_right), how.left_of(frame.height),
                          how.left_of(frame.width), how.factor, LumaRows(frame, range)));
}

}  // namespace striate::detail
