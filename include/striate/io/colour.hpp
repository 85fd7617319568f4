#pragma once

// From a decoded frame to an upright picture in red, green and blue.

extern "C" {
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>
#include <string>

#include "striate/io/luma.hpp"

namespace striate::detail {

/// A JPEG's luma and chroma, which span the full range, as 16-bit red, green and blue.
inline ffmpeg::Owned<AVFrame> rgb_frame(const AVFrame& frame) {
  auto rgb = ffmpeg::own(av_frame_alloc());
  rgb->format = AV_PIX_FMT_RGB48;
  rgb->width = frame.width;
  rgb->height = frame.height;
  ffmpeg::check(av_frame_get_buffer(rgb.get(), 0), "cannot hold the image");
  // swscale prints a warning for the names that imply the range.
  std::string layout = av_get_pix_fmt_name(static_cast<AVPixelFormat>(frame.format));
  if (layout.starts_with("yuvj")) layout.erase(3, 1);
  const std::unique_ptr<SwsContext, void (*)(SwsContext*)> converter(
      sws_getContext(frame.width, frame.height, av_get_pix_fmt(layout.c_str()), frame.width,
                     frame.height, AV_PIX_FMT_RGB48,
                     SWS_BICUBIC | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND, nullptr, nullptr,
                     nullptr),
      sws_freeContext);
  require(converter != nullptr, "its pixels are ", layout, ", which cannot be read as colour");
  const int* matrix = sws_getCoefficients(SWS_CS_ITU601);
  sws_setColorspaceDetails(converter.get(), matrix, 1, matrix, 1, 0, 1 << 16, 1 << 16);
  ffmpeg::check(sws_scale(converter.get(), frame.data, frame.linesize, 0, frame.height, rgb->data,
                          rgb->linesize),
                "cannot convert the colours");
  return rgb;
}

inline ColourPicture colours(const AVFrame& frame, Turn turn) {
  const auto* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  if (format->nb_components >= 3 && (format->flags & AV_PIX_FMT_FLAG_RGB) == 0) {
    return colours(*rgb_frame(frame), turn);
  }
  return interleaved([&](int channel) {
    std::array<double, 3> weights{};
    weights.data()[channel] = 1000;
    return turn(
        block_means(0, 0, frame.height, frame.width, 1, LumaRows(frame, Range::full, weights)));
  });
}

}  // namespace striate::detail
