#pragma once

#include <algorithm>
#include <utility>

#include "striate/data/blocks.hpp"

namespace striate {

/// Blocks of video as runs of items. An item is one frame, or several consecutive ones, and the
/// next begins a frame later. Each is finished as a patch is: by default it loses its mean.
class Sequences {
 public:
  template <Clips Source>
  Sequences(const Source& clips, const BlockOptions& options, Index item_frames)
      : item_frames_(item_frames),
        blocks_(clips, unfinished(options)),
        steps_(blocks_.preprocessing().finishing_as(options.preprocessing)) {}

  [[nodiscard]] Index count() const { return blocks_.count(); }

  /// {items, height, width}, or {items, frames, height, width}.
  [[nodiscard]] Shape shape() const {
    Shape whole = blocks_.shape();
    whole[0] -= item_frames_ - 1;
    if (item_frames_ > 1) whole.insert(whole.begin() + 1, item_frames_);
    return whole;
  }

  [[nodiscard]] const Preprocessing& preprocessing() const { return steps_; }
  [[nodiscard]] Index frames_averaged() const { return blocks_.frames_averaged(); }
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }

  template <Real Scalar>
  void write(Index first, Tile<Scalar> tile) const {
    const Index items = shape()[0];
    const Index width = tile.cols() / items;
    RowVector<Scalar> block(volume(blocks_.shape()));
    for (Index i = 0; i < tile.rows(); ++i) {
      blocks_.write(first + i, Tile<Scalar>(block.data(), 1, block.size()));
      for (Index t = 0; t < items; ++t) {
        std::copy_n(&block(t * width / item_frames_), width, &tile(i, t * width));
      }
    }
    steps_.finish(Tile<Scalar>(tile.data(), tile.rows() * items, width));
  }

 private:
  [[nodiscard]] BlockOptions unfinished(BlockOptions options) const {
    const Index frames = options.frames.value_or(options.size);
    detail::require(item_frames_ >= 1 && item_frames_ <= frames, "an item has ", item_frames_,
                    " frames, but must have from 1 to the ", frames, " of a run");
    options.preprocessing = options.preprocessing.unfinished();
    return options;
  }

  Index item_frames_;
  Blocks blocks_;
  Preprocessing steps_;
};

/// Runs that span `options.frames` frames, for `Sequence<Image>`; or, with items of several frames,
/// for `Sequence<Video>`.
Sequences sequences(const Clips auto& clips, const BlockOptions& options = {},
                    Index item_frames = 1) {
  return {clips, options, item_frames};
}

}  // namespace striate
