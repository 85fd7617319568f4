#pragma once

// Video as a source of blocks sees it: clips that play their frames in order.

#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "striate/core/source.hpp"
#include "striate/preprocess/reduction.hpp"

namespace striate {

/// Grey video, frames × height × width.
using Clip = xt::xtensor<float, 3>;

/// What is known of a clip before it is played.
struct ClipOutline {
  std::string name;
  Index frames = 0;  ///< It may be an estimate. A wrong one costs a second playing.
  Index height = 0, width = 0;
  std::optional<double> frame_rate{};  ///< Per second.
};

using FrameCallback = std::function<void(const Picture&)>;

/// Clips that need not fit in memory, such as `VideoFiles`. `play` gives each frame, reduced, to
/// the callback. Several threads may each play a clip at once.
template <class T>
concept ClipPlayer =
    requires(const T& clips, std::size_t i, const Reduction& how, const FrameCallback& show) {
      { clips.size() } -> std::convertible_to<std::size_t>;
      { clips.outline(i) } -> std::same_as<ClipOutline>;
      clips.play(i, how, show);
    };

namespace detail {

/// Plays frames that `fill(t, frame)` writes at full size.
inline void play_frames(const ClipOutline& clip, const Reduction& how, const FrameCallback& show,
                        const std::function<void(Index, Picture&)>& fill) {
  Picture frame = make_tensor<float>(clip.height, clip.width);
  for (Index t = 0; t < clip.frames && frame.size() > 0; ++t) {
    fill(t, frame);
    require_finite(pixels(std::as_const(frame)), 0, text("the pixels of frame ", t).c_str());
    show(block_average(frame, how.factor, how.border));
  }
}

/// One tensor, or a collection of them, as a player.
template <class Held>
struct HeldClips {
  const Held& held;

  [[nodiscard]] std::size_t size() const { return Tensor<Held> ? 1 : held.size(); }

  [[nodiscard]] ClipOutline outline(std::size_t i) const {
    const auto& clip = at(i);
    require(clip.dimension() == 3, "a grey clip has 3 axes, but clip ", i, " has ",
            clip.dimension());
    return {text("clip ", i), extent(clip, 0), extent(clip, 1), extent(clip, 2)};
  }

  void play(std::size_t i, const Reduction& how, const FrameCallback& show) const {
    const auto& clip = at(i);
    auto value = clip.template cbegin<xt::layout_type::row_major>();
    try {
      play_frames(outline(i), how, show, [&](Index /*t*/, Picture& frame) {
        for (float& pixel : frame.storage()) {
          pixel = static_cast<float>(*value);
          ++value;
        }
      });
    } catch (const Error& error) {
      fail("clip ", i, ": ", error.what());
    }
  }

  [[nodiscard]] decltype(auto) at([[maybe_unused]] std::size_t i) const {
    if constexpr (Tensor<Held>) {
      return (held);
    } else {
      return held[i];
    }
  }
};

}  // namespace detail

/// A 3-D tensor, a `std::vector` of them, or a player.
template <class T>
concept Clips = ClipPlayer<T> || Tensor<T> || requires(const T& clips, std::size_t i) {
  requires Tensor<std::remove_cvref_t<decltype(clips[i])>>;
};

template <Clips T>
decltype(auto) as_player(const T& clips) {
  if constexpr (ClipPlayer<T>) {
    return (clips);
  } else {
    return detail::HeldClips<T>{clips};
  }
}

}  // namespace striate
