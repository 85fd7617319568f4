#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "striate/core/source.hpp"
#include "striate/io/folder.hpp"
#include "striate/io/image_headers.hpp"
#include "striate/io/luma.hpp"
#include "striate/io/van_hateren.hpp"

namespace striate {
namespace detail {

inline constexpr const char* image_extensions = ".png .jpg .jpeg .tif .tiff .pgm .iml .imc ";

inline bool is_van_hateren(const std::filesystem::path& path) {
  return has_extension(path, ".iml .imc ");
}

inline AVCodecID codec_of(std::string_view bytes) {
  const auto begins = [&](std::string_view signature) { return bytes.starts_with(signature); };
  if (begins("\x89PNG")) return AV_CODEC_ID_PNG;
  if (begins("\xff\xd8")) return AV_CODEC_ID_MJPEG;
  if (begins("II*") || begins("II+") || begins({"MM\0", 3})) return AV_CODEC_ID_TIFF;
  if (begins("P2") || begins("P5")) return AV_CODEC_ID_PGM;
  fail("it is not a PNG, JPEG, TIFF or PGM image");
}

inline Picture decode_pgm(std::string bytes) {
  const auto maximum = static_cast<float>(lift_pgm_maximum(bytes));
  Picture image = luma(*ffmpeg::decode(AV_CODEC_ID_PGM, bytes));
  const float stated = maximum > 255 ? 65535 : 255;
  for (float& value : image.storage()) {
    value = std::nearbyint(value * stated) / maximum;
    require(value <= 1, "it has a value above its stated maximum");
  }
  return image;
}

/// Values from 0 to 1 in 8 bits.
inline ffmpeg::Owned<AVFrame> grey_frame(ConstTile<float> values) {
  require(values.size() >= 1 && values.size() <= ffmpeg::most_pixels, "cannot write an image of ",
          values.rows(), " × ", values.cols());
  require_finite(values, 0, "pixels");
  auto frame = ffmpeg::own(av_frame_alloc());
  frame->format = AV_PIX_FMT_GRAY8;
  frame->height = static_cast<int>(values.rows());
  frame->width = static_cast<int>(values.cols());
  ffmpeg::check(av_frame_get_buffer(frame.get(), 0), "cannot hold the image");
  for (Index y = 0; y < values.rows(); ++y) {
    for (Index x = 0; x < values.cols(); ++x) {
      frame->data[0][y * frame->linesize[0] + x] =
          static_cast<std::uint8_t>(std::lround(255 * std::clamp(values(y, x), 0.0F, 1.0F)));
    }
  }
  return frame;
}

}  // namespace detail

/// Reads a PNG, JPEG, TIFF, PGM, .iml or .imc file as an upright grey picture. Each pixel is its
/// stored value over the largest that the file could store; colour becomes luma.
inline Picture read_image(const std::filesystem::path& path) {
  if (detail::is_van_hateren(path)) return read_van_hateren(path);
  return detail::with_name(path, [&] {
    detail::InputFile file(path);
    detail::require(file.left() < 2'000'000'000, "an image file may have at most 2 GB");
    const std::string bytes = file.read(file.left());
    const AVCodecID codec = detail::codec_of(bytes);
    if (codec == AV_CODEC_ID_PGM) return detail::decode_pgm(bytes);
    std::size_t orientation = 1;
    if (codec == AV_CODEC_ID_MJPEG) orientation = detail::inspect_jpeg(bytes);
    if (codec == AV_CODEC_ID_TIFF) orientation = detail::inspect_tiff(bytes);
    return detail::luma(*detail::ffmpeg::decode(codec, bytes), detail::Turn::exif(orientation));
  });
}

/// Writes an 8-bit grey PNG atomically. Values are clipped to 0 (black) to 1 (white).
template <Tensor T>
void write_image(const std::filesystem::path& path, const T& picture) {
  const std::string png = detail::with_name(path, [&] {
    detail::require(detail::lower_extension(path) == ".png", "images are written as .png only");
    const Picture& image = detail::as_picture(picture);
    const auto frame = detail::grey_frame(detail::pixels(image));
    const auto encoder = detail::ffmpeg::open_encoder(AV_CODEC_ID_PNG, *frame);
    const auto packet = detail::ffmpeg::encode(*encoder, *frame);
    return std::string(packet->data, packet->data + packet->size);
  });
  detail::write_atomically(path, {png});
}

}  // namespace striate
