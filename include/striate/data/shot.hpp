#pragma once

#include <algorithm>

#include "striate/data/pixel_store.hpp"
#include "striate/data/places.hpp"
#include "striate/preprocess/image.hpp"

namespace striate::detail {

/// The part of a clip between two cuts, and its share of the blocks. It is fed frame by frame, and
/// keeps either the frames or just its blocks, whichever is smaller.
class Shot {
 public:
  /// `size` counts frames after each `averaged` of them have become one.
  Shot(Extents size, Extents block, Index averaged, Index first_position)
      : size_(size), block_(block), averaged_(averaged), first_position_(first_position) {}

  [[nodiscard]] Index first_position() const { return first_position_; }
  [[nodiscard]] Index end_position() const {
    return first_position_ + positions(size_[0], block_[0]) * per_frame();
  }
  [[nodiscard]] bool has_negative() const { return negative_; }

  /// Takes its share of the places. Returns the number of values that it will keep.
  Index claim(const Places& places) {
    places_ = places;
    first_block_ = next_block_ = places.before(first_position_);
    blocks_ = places.before(end_position()) - first_block_;
    keeps_blocks_ = blocks_ < size_[0] * area() / volume();
    const Index values = keeps_blocks_ ? blocks_ * volume() : size_[0] * area();
    kept_ = PixelStore(values);
    return values;
  }

  void feed(const Picture& frame, const Preprocessing& steps) {
    if (blocks_ == 0 || fed_ == size_[0] * averaged_) return;
    if (fed_ == 0) latest_ = make_tensor<float>(keeps_blocks_ ? block_[0] : 1, area());
    const Index t = fed_ / averaged_;
    float* to = latest(t);
    if (fed_ % averaged_ == 0) std::fill_n(to, area(), 0.0F);
    add_scaled(1 / static_cast<float>(averaged_), frame.data(), to, area());
    if (++fed_ % averaged_ != 0) return;

    if (steps.filters()) {
      filter(t, frame, steps, to);
    } else {
      total_ += double{sum(to, area())};
      negative_ = negative_ || ConstValues<float>(to, area()).minCoeff() < 0;
    }
    if (keeps_blocks_) {
      keep_blocks_before(first_position_ + positions(t + 1, block_[0]) * per_frame());
    } else {
      kept_.append(to, area());
    }
    if (t + 1 == size_[0]) latest_ = stills_ = Picture();
  }

  /// Transforms the intensities, relative to the mean of the whole shot, unless `feed` has.
  void finish(const Preprocessing& steps) {
    if (blocks_ == 0 || steps.filters()) return;
    const double mean = total_ / static_cast<double>(size_[0] * area());
    kept_.transform([&](Picture values) { return steps.transform(std::move(values), mean); });
  }

  template <Real Scalar>
  void write(Index block, Index position, Scalar* out) const {
    if (keeps_blocks_) return kept_.copy((block - first_block_) * volume(), volume(), out);
    for_each_row(position, [&](Index t, Index offset) {
      kept_.copy(t * area() + offset, block_[2], out);
      out += block_[2];
    });
  }

 private:
  [[nodiscard]] Index area() const { return size_[1] * size_[2]; }
  [[nodiscard]] Index volume() const { return block_[0] * block_[1] * block_[2]; }
  [[nodiscard]] Index across() const { return positions(size_[2], block_[2]); }
  [[nodiscard]] Index per_frame() const { return positions(size_[1], block_[1]) * across(); }

  float* latest(Index t) { return latest_.data() + t % extent(latest_, 0) * area(); }

  /// Transforms and filters frame t in place. `still` has its shape.
  void filter(Index t, Picture still, const Preprocessing& steps, float* frame) {
    std::copy_n(frame, area(), still.data());
    still = steps.filter(steps.transform(std::move(still)));
    const Index taps = std::ssize(steps.temporal_filter);
    if (taps == 0) return void(std::copy_n(still.data(), area(), frame));
    if (t == 0) stills_ = make_tensor<float>(taps, area());
    std::copy_n(still.data(), area(), stills_.data() + t % taps * area());
    weigh_past(steps.temporal_filter, t, {stills_.data(), taps, area()}, frame);
  }

  /// Gives the frame of each row of a block, and where in that frame the row begins.
  void for_each_row(Index position, const auto& take) const {
    const Index start = (position - first_position_) / per_frame();
    const Index place = (position - first_position_) % per_frame();
    const Index corner = place / across() * size_[2] + place % across();
    for (Index t = start; t < start + block_[0]; ++t) {
      for (Index y = 0; y < block_[1]; ++y) take(t, corner + y * size_[2]);
    }
  }

  void keep_blocks_before(Index position) {
    for (; next_block_ < first_block_ + blocks_ && places_[next_block_] < position; ++next_block_) {
      for_each_row(places_[next_block_],
                   [&](Index t, Index offset) { kept_.append(latest(t) + offset, block_[2]); });
    }
  }

  Extents size_, block_;
  Index averaged_, first_position_;
  Places places_;
  Index first_block_ = 0, blocks_ = 0;
  bool keeps_blocks_ = false;
  Picture latest_;  // a ring of frames, one in each row
  Picture stills_;  // the same, before the temporal filter
  PixelStore kept_;
  Index fed_ = 0, next_block_ = 0;
  double total_ = 0;
  bool negative_ = false;
};

}  // namespace striate::detail
