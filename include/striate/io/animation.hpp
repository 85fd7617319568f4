#pragma once

#include <memory>
#include <string>

#include "striate/data/clips.hpp"
#include "striate/io/demuxer.hpp"
#include "striate/io/image_file.hpp"

namespace striate {
namespace detail {

/// A whole GIF file's bytes.
inline std::string encode_gif(const Clip& clip, int frame_rate) {
  using ffmpeg::check;
  const char* problem = "cannot encode the animation";
  const ffmpeg::Quiet quiet;
  const auto frame = [&](Index t) {
    const Index area = extent(clip, 1) * extent(clip, 2);
    return frame_of({clip.data() + t * area, extent(clip, 1), extent(clip, 2)});
  };
  const auto encoder = ffmpeg::open_encoder(AV_CODEC_ID_GIF, *frame(0), frame_rate);

  AVFormatContext* file = nullptr;
  check(avformat_alloc_output_context2(&file, nullptr, "gif", nullptr), problem);
  const std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> owner(
      file, [](AVFormatContext* done) {
        std::uint8_t* bytes = nullptr;
        avio_close_dyn_buf(done->pb, &bytes);
        av_free(bytes);
        avformat_free_context(done);
      });
  check(avio_open_dyn_buf(&file->pb), problem);
  const AVStream* stream = avformat_new_stream(file, nullptr);
  require(stream != nullptr, problem);
  check(avcodec_parameters_from_context(stream->codecpar, encoder.get()), problem);
  check(avformat_write_header(file, nullptr), problem);
  for (Index t = 0; t < extent(clip, 0); ++t) {
    const auto packet = ffmpeg::encode(*encoder, *frame(t));
    packet->pts = packet->dts = t;
    packet->duration = 1;
    av_packet_rescale_ts(packet.get(), encoder->time_base, stream->time_base);
    check(av_write_frame(file, packet.get()), problem);
  }
  check(av_write_trailer(file), problem);
  std::uint8_t* bytes = nullptr;
  const int size = avio_get_dyn_buf(file->pb, &bytes);
  return {bytes, bytes + size};
}

}  // namespace detail

/// Writes frames × height × width as a grey GIF that loops, atomically. Values are clipped to 0
/// (black) to 1 (white).
template <Tensor T>
void write_animation(const std::filesystem::path& path, const T& clip, int frame_rate = 8) {
  const std::string gif = detail::with_name(path, [&] {
    detail::require(detail::lower_extension(path) == ".gif", "animations are written as .gif only");
    detail::require(clip.dimension() == 3 && clip.size() > 0,
                    "an animation needs frames × height × width values");
    detail::require(frame_rate >= 1 && frame_rate <= 50,
                    "the frame rate must be from 1 to 50, but is ", frame_rate);
    return detail::encode_gif(xt::cast<float>(clip), frame_rate);
  });
  detail::write_atomically(path, {gif});
}

}  // namespace striate
