#pragma once

// From a decoded frame to an upright grey picture.

#include <array>
#include <cstdint>
#include <vector>

#include "striate/core/tensor.hpp"
#include "striate/io/ffmpeg.hpp"

namespace striate::detail {

/// The luma of ITU-R BT.601, which is what a JPEG stores. Whole weights keep grey exact.
inline double luma(double red, double green, double blue) {
  return (299 * red + 587 * green + 114 * blue) / 1000;
}

/// A frame's luma from 0 to 1, from its stored integers in any layout. Alpha is ignored.
inline Picture luma(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const auto has = [&](std::uint64_t flag) { return (format.flags & flag) != 0; };
  require(!has(AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER), "its pixels are ", format.name,
          ", but only integer grey and colour can be read");
  const bool palette = has(AV_PIX_FMT_FLAG_PAL);
  const bool colour = has(AV_PIX_FMT_FLAG_RGB) && !palette;
  const double white = (1U << static_cast<unsigned>(format.comp[0].depth)) - 1;

  // The grey of each stored value, or of each index into the palette.
  std::vector<float> grey(static_cast<std::size_t>(white) + 1);
  for (std::size_t value = 0; value < grey.size(); ++value) {
    double level = static_cast<double>(value) / white;
    if (frame.format == AV_PIX_FMT_MONOWHITE) level = 1 - level;
    if (palette) {
      const std::uint8_t* bgra = frame.data[1] + 4 * value;
      level = luma(bgra[2], bgra[1], bgra[0]) / 255;
    }
    grey[value] = static_cast<float>(level);
  }

  Picture image = make_tensor<float>(Index{frame.height}, Index{frame.width});
  const auto width = static_cast<std::size_t>(frame.width);
  std::array<const std::uint8_t*, 4> planes{frame.data[0], frame.data[1], frame.data[2],
                                            frame.data[3]};
  std::vector<std::uint16_t> line(3 * width);
  for (int y = 0; y < frame.height; ++y) {
    for (std::size_t channel = 0; channel < (colour ? 3U : 1U); ++channel) {
      av_read_image_line(&line[channel * width], planes.data(), frame.linesize, &format, 0, y,
                         static_cast<int>(channel), frame.width, 0);
    }
    float* row = &pixels(image)(y, 0);
    for (std::size_t x = 0; x < width; ++x) {
      row[x] = colour
                   ? static_cast<float>(luma(line[x], line[width + x], line[2 * width + x]) / white)
                   : grey[line[x]];
    }
  }
  return image;
}

/// The image as it is meant to be seen, given its Exif orientation from 1 to 8.
inline Picture upright(Picture image, std::size_t orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool turned = orientation >= 5;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const auto from = pixels(image);
  Picture result = turned ? make_tensor<float>(from.cols(), from.rows())
                          : make_tensor<float>(from.rows(), from.cols());
  auto to = pixels(result);
  for (Index y = 0; y < from.rows(); ++y) {
    const Index i = from_bottom ? from.rows() - 1 - y : y;
    for (Index x = 0; x < from.cols(); ++x) {
      const Index j = from_right ? from.cols() - 1 - x : x;
      (turned ? to(j, i) : to(i, j)) = from(y, x);
    }
  }
  return result;
}

}  // namespace striate::detail
