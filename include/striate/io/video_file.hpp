#pragma once

// The three ways in which one clip is stored. Each has an outline, and plays.

#include <algorithm>
#include <string>
#include <vector>

#include "striate/data/clips.hpp"
#include "striate/io/demuxer.hpp"
#include "striate/io/image_file.hpp"
#include "striate/io/npy.hpp"

namespace striate::detail {

/// MP4, AVI, MKV, Y4M and the like.
struct EncodedClip {
  std::string name;
  int threads = 1;

  /// Counts packets, which is far faster than decoding them, and nearly always one for each frame.
  [[nodiscard]] ClipOutline outline() const {
    return with_name(name, [&] {
      ffmpeg::Demuxer file(name);
      ClipOutline found{name, 0, file.codec().height, file.codec().width, file.frame_rate()};
      if (file.turn().transposed) std::swap(found.height, found.width);
      while (const AVPacket* packet = file.next()) {
        if ((packet->flags & AV_PKT_FLAG_DISCARD) == 0) ++found.frames;
      }
      return found;
    });
  }

  void play(const Reduction& how, const FrameCallback& show) const {
    with_name(name, [&] {
      Index shown = 0;
      int status = decode(true, how, show, shown);
      // A trimmed H.264 stream may release frames from before its start, which a strict decoder
      // refuses. A lenient one flags the frames that it repairs, but reliably only on one thread.
      if (status < 0 && ffmpeg::Demuxer(name).codec().codec_id == AV_CODEC_ID_H264) {
        status = decode(false, how, show, shown);
      }
      ffmpeg::check(status, text("the video is damaged near frame ", shown).c_str());
    });
  }

 private:
  /// Shows the frames from number `shown` on, and counts them. Returns FFmpeg's status.
  int decode(bool strict, const Reduction& how, const FrameCallback& show, Index& shown) const {
    ffmpeg::Demuxer file(name);
    const auto decoder = open_decoder(file.codec(), strict);
    const auto frame = ffmpeg::own(av_frame_alloc());
    const Turn turn = file.turn();
    const std::pair size{file.codec().height, file.codec().width};
    for (Index t = 0;;) {
      int status = avcodec_receive_frame(decoder.get(), frame.get());
      if (status == AVERROR(EAGAIN)) {
        status = avcodec_send_packet(decoder.get(), file.next());
        if (status == 0) continue;
      }
      if (status < 0) return status == AVERROR_EOF ? 0 : status;
      if (frame->decode_error_flags != 0) return AVERROR_INVALIDDATA;
      require(std::pair{frame->height, frame->width} == size, "the size changes at frame ", t);
      if (t++ < shown) continue;
      show(luma(*frame, turn, how, range_of(*frame)));
      ++shown;
    }
  }

  [[nodiscard]] ffmpeg::Owned<AVCodecContext> open_decoder(const AVCodecParameters& codec,
                                                           bool strict) const {
    auto decoder = ffmpeg::context_for(avcodec_find_decoder(codec.codec_id));
    const char* problem = "cannot start the decoder";
    ffmpeg::check(avcodec_parameters_to_context(decoder.get(), &codec), problem);
    decoder->err_recognition = AV_EF_CRCCHECK | (strict ? AV_EF_EXPLODE : 0);
    decoder->max_pixels = ffmpeg::most_pixels;
    // FFmpeg 5's MPEG-4 decoder aborts the program if it meets damage on several threads. The older
    // codecs are quick on one.
    const bool heavy = codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC ||
                       codec.codec_id == AV_CODEC_ID_VP9 || codec.codec_id == AV_CODEC_ID_AV1;
    decoder->thread_count = strict && heavy ? threads : 1;
    ffmpeg::check(avcodec_open2(decoder.get(), nullptr, nullptr), problem);
    return decoder;
  }

  /// Without a tag, luma that comes with chroma has the studio's range, as every player assumes.
  static Range range_of(const AVFrame& frame) {
    const AVPixFmtDescriptor& format =
        *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
    const bool usual =
        format.nb_components >= 3 && !std::string_view(format.name).starts_with("yuvj");
    const bool tagged = frame.color_range != AVCOL_RANGE_UNSPECIFIED;
    return (tagged ? frame.color_range == AVCOL_RANGE_MPEG : usual) ? Range::studio : Range::full;
  }
};

/// Image files, one for each frame.
struct FrameFolder {
  std::string name;
  std::vector<std::string> frames;

  [[nodiscard]] ClipOutline outline() const {
    const Picture first = read_image(frames.front());
    return {name, std::ssize(frames), extent(first, 0), extent(first, 1)};
  }

  void play(const Reduction& how, const FrameCallback& show) const {
    const ClipOutline size = outline();
    std::vector<Picture> batch;
    for (std::size_t first = 0; first < frames.size(); first += batch.size()) {
      batch.resize(std::min(frames.size() - first, static_cast<std::size_t>(4) * thread_count()));
      run_jobs(std::ssize(batch), [&](Index job, int /*thread*/) {
        const auto i = static_cast<std::size_t>(job);
        const Picture image = read_image(frames[first + i]);
        require(extent(image, 0) == size.height && extent(image, 1) == size.width,
                frames[first + i], ": it is ", extent(image, 0), " × ", extent(image, 1),
                ", but the first frame in its folder is ", size.height, " × ", size.width);
        batch[i] = block_average(image, how.factor, how.border);
      });
      for (const Picture& frame : batch) show(frame);
    }
  }
};

/// A .npy array of frames × height × width. Unsigned values of 8 or 16 bits are scaled as an
/// image's are.
struct NpyClip {
  std::string name;

  [[nodiscard]] ClipOutline outline() const {
    const Shape shape = inspect_npy(name).shape;
    require(shape.size() == 3, name, ": a clip has 3 axes, frames × height × width, but this has ",
            shape.size());
    return {name, shape[0], shape[1], shape[2]};
  }

  void play(const Reduction& how, const FrameCallback& show) const {
    const ClipOutline size = outline();
    const NpyHeader header = inspect_npy(name);
    // In Fortran's order every frame is spread over the whole file.
    const NpyArray<float> whole = header.fortran_order ? read_npy<float>(name) : NpyArray<float>();
    with_name(name, [&] {
      InputFile file(name);
      read_npy_header(file);
      const bool image_like = header.kind == 'u' && header.bytes <= 2;
      const float white = header.bytes == 1 ? 255 : 65535;
      play_frames(size, how, show, [&](Index t, Picture& frame) {
        if (!header.fortran_order) read_npy_values(file, header, frame.data(), frame.size());
        for (Index i = 0; header.fortran_order && i < std::ssize(frame); ++i) {
          frame.data()[i] = whole(t, i / size.width, i % size.width);
        }
        if (!image_like) return;
        for (float& value : frame.storage()) value /= white;
      });
    });
  }
};

}  // namespace striate::detail
