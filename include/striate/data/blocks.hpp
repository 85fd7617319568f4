#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "striate/core/memory.hpp"
#include "striate/core/threads.hpp"
#include "striate/data/clips.hpp"
#include "striate/data/shot.hpp"

namespace striate {

struct BlockOptions {
  Index size = 12;                ///< The side, in pixels of the reduced frames.
  std::optional<Index> frames{};  ///< The duration. By default `size`.
  Index count = 100'000;  ///< If the clips hold no more than this, every block is taken once.
  std::uint64_t seed = 0;
  /// By default, as van Hateren & Ruderman (1998): frames are reduced as far as leaves 128 pixels
  /// on their shorter side, the logarithm is taken, and each block keeps its mean. Clips that have
  /// negative values stay linear. Under either filter, each frame is first treated as a still image
  /// would be, and a shot is taken to have stood still before it began.
  Preprocessing preprocessing{};
  Index frames_averaged = 1;  ///< Each run of this many frames becomes one.
  Index coarser = 1;  ///< Multiplies both that and each clip's `downsample`: 2 averages 2×2×2.
  /// For each clip, in order, the first frame of every shot after the first, counted from 0.
  std::vector<std::vector<Index>> cuts{};
};

/// A source of space-time blocks, frames × height × width, spread evenly over some clips. No block
/// crosses a cut or the end of a clip.
///
/// The clips are played once, and never held at full size. Of each shot the source keeps the
/// reduced frames or, if they are smaller, its blocks.
class Blocks {
 public:
  template <Clips Source>
  Blocks(const Source& clips, BlockOptions options)
      : options_(std::move(options)),
        block_{options_.frames.value_or(options_.size), options_.size, options_.size} {
    const auto& player = as_player(clips);
    check(player.size());
    clips_.resize(player.size());
    for_each_clip([&](std::size_t i) { clips_[i].outline = player.outline(i); });
    gather([&](std::size_t i, const Reduction& how, const FrameCallback& show) {
      player.play(i, how, show);
    });
  }

  [[nodiscard]] Index count() const { return places_.count(); }
  [[nodiscard]] Shape shape() const { return {block_[0], block_[1], block_[2]}; }

  /// The steps that were taken. `downsample` is set if it came out the same for all clips.
  [[nodiscard]] const Preprocessing& preprocessing() const { return options_.preprocessing; }
  [[nodiscard]] Index frames_averaged() const { return options_.frames_averaged; }

  /// What became of a clip.
  struct Prepared {
    ClipOutline outline;
    Reduction reduction;
    Extents size{};  ///< Once reduced in space and time.
    Index blocks = 0;
  };
  [[nodiscard]] const std::vector<Prepared>& clips() const { return clips_; }

  /// Whether two of the clips' known frame rates are over 1% apart. A velocity, which is in pixels
  /// per frame, then stands for different speeds in different clips.
  [[nodiscard]] bool frame_rates_differ() const {
    double slowest = HUGE_VAL;
    double fastest = 0;
    for (const Prepared& clip : clips_) {
      slowest = std::min(slowest, clip.outline.frame_rate.value_or(slowest));
      fastest = std::max(fastest, clip.outline.frame_rate.value_or(fastest));
    }
    return fastest > 1.01 * slowest;
  }

  template <Real Scalar>
  void write(Index first, Tile<Scalar> tile) const {
    for (Index i = 0; i < tile.rows(); ++i) {
      const Index position = places_[first + i];
      std::partition_point(shots_.begin(), shots_.end(), [&](const detail::Shot& shot) {
        return shot.end_position() <= position;
      })->write(first + i, position, tile.data() + i * tile.cols());
    }
    preprocessing().finish(tile);
  }

 private:
  using Play = std::function<void(std::size_t, const Reduction&, const FrameCallback&)>;

  void for_each_clip(const std::function<void(std::size_t)>& work) const {
    detail::run_jobs(std::ssize(clips_),
                     [&](Index job, int /*thread*/) { work(static_cast<std::size_t>(job)); });
  }

  [[gnu::cold]] void check(std::size_t clips) {
    using detail::require;
    require(std::min(block_[0], block_[1]) >= 1 && std::max(block_[0], block_[1]) <= 1 << 16,
            "a block's size and frames must be from 1 to 65536, but are ", block_[1], " and ",
            block_[0]);
    require(options_.count >= 1, "the count must be at least 1, but is ", options_.count);
    require(frames_averaged() >= 1 && frames_averaged() <= 1 << 16,
            "frames_averaged must be from 1 to 65536, but is ", frames_averaged());
    require(options_.coarser >= 1 && options_.coarser <= 1024,
            "coarser must be from 1 to 1024, but is ", options_.coarser);
    options_.frames_averaged *= options_.coarser;
    for (const double weight : preprocessing().temporal_filter) {
      require(std::abs(weight) <= 1e15, "the temporal filter has the weight ", weight);
    }
    if (preprocessing().filters()) {
      options_.preprocessing = preprocessing().or_else(0, Intensity::logarithm);
    }
    require(clips > 0, "there are no clips to draw blocks from");
    auto& cuts = options_.cuts;
    require(cuts.empty() || cuts.size() == clips, "there are ", clips, " clips, but cuts for ",
            cuts.size());
    cuts.resize(clips);
    for (std::vector<Index>& frames : cuts) std::sort(frames.begin(), frames.end());
  }

  /// The positions depend on the clips' lengths, so a wrong estimate of one means playing again.
  [[gnu::cold]] void gather(const Play& play) {
    for (int round = 0;; ++round) {
      const std::vector<std::size_t> first_shots = lay_out();
      std::atomic<bool> as_expected = true;
      for_each_clip([&](std::size_t i) {
        const std::vector<Index>& cuts = options_.cuts[i];
        Prepared& clip = clips_[i];
        Index t = 0;
        play(i, clip.reduction, [&](const Picture& frame) {
          detail::require(
              detail::extent(frame, 0) == clip.size[1] && detail::extent(frame, 1) == clip.size[2],
              "frame ", t, " has another size than the clip's first");
          const auto shot = std::upper_bound(cuts.begin(), cuts.end(), t++) - cuts.begin();
          shots_[first_shots[i] + static_cast<std::size_t>(shot)].feed(frame, preprocessing());
        });
        if (std::exchange(clip.outline.frames, t) != t) as_expected = false;
        detail::require(cuts.empty() || (cuts.front() >= 0 && cuts.back() <= t), clip.outline.name,
                        ": it has ", t, " frames, so its cuts must be from 0 to that");
      });
      if (as_expected) break;
      detail::require(round == 0, "a clip changed while it was being read");
    }
    settle_defaults();
    detail::run_jobs(std::ssize(shots_), [&](Index job, int /*thread*/) {
      shots_[static_cast<std::size_t>(job)].finish(preprocessing());
    });
  }

  /// Divides the clips into shots, and the blocks among those. Returns each clip's first shot.
  [[gnu::cold]] std::vector<std::size_t> lay_out() {
    shots_.clear();
    std::vector<std::size_t> first_shots;
    Index positions = 0;
    constexpr Index most = 1 << 30;
    for (std::size_t i = 0; i < clips_.size(); ++i) {
      auto& [outline, reduction, size, blocks] = clips_[i];
      const Index usual = std::max<Index>(std::min(outline.height, outline.width) / 128, 1);
      reduction = {std::clamp<Index>(preprocessing().downsample.value_or(usual), -most, most) *
                       options_.coarser,
                   preprocessing().border.value_or(0)};
      size = {outline.frames / frames_averaged(), reduction.left_of(outline.height),
              reduction.left_of(outline.width)};
      first_shots.push_back(shots_.size());
      std::vector<Index> ends = options_.cuts[i];
      ends.push_back(outline.frames);
      for (Index begin = 0; Index end : ends) {
        end = std::clamp<Index>(end, 0, outline.frames);
        const Index frames = (end - std::exchange(begin, end)) / frames_averaged();
        shots_.emplace_back(Extents{frames, size[1], size[2]}, block_, frames_averaged(),
                            positions);
        positions = shots_.back().end_position();
      }
    }
    const Prepared& first = clips_.front();
    detail::require(positions > 0, "no shot holds a block of ", block_[0], " frames of ", block_[1],
                    " × ", block_[2], ": once reduced, ", first.outline.name, " has ",
                    first.size[0], " frames of ", first.size[1], " × ", first.size[2]);
    places_ = {positions, options_.count, options_.seed};
    double values = 0;
    for (detail::Shot& shot : shots_) values += static_cast<double>(shot.claim(places_));
    detail::require_memory(values * sizeof(float), detail::text("drawing ", count(), " blocks"));
    for (Index later = count(), i = std::ssize(clips_); i-- > 0;) {
      const auto clip = static_cast<std::size_t>(i);
      const Index before = places_.before(shots_[first_shots[clip]].first_position());
      clips_[clip].blocks = std::exchange(later, before) - before;
    }
    return first_shots;
  }

  [[gnu::cold]] void settle_defaults() {
    Preprocessing& steps = options_.preprocessing;
    const bool negative = std::any_of(shots_.begin(), shots_.end(),
                                      [](const detail::Shot& shot) { return shot.has_negative(); });
    steps = steps.or_else(0, negative ? Intensity::linear : Intensity::logarithm);
    detail::require(!negative || steps.intensity == Intensity::linear,
                    "the clips have negative values, so they need linear intensity");
    steps.remove_mean = steps.remove_mean.value_or(false);
    steps.downsample = clips_.front().reduction.factor;
    for (const Prepared& clip : clips_) {
      if (clip.reduction.factor != steps.downsample) steps.downsample.reset();
    }
  }

  BlockOptions options_;
  Extents block_;
  std::vector<Prepared> clips_;
  std::vector<detail::Shot> shots_;
  detail::Places places_;
};

/// Blocks of some clips. The source does not refer to `clips` afterwards.
Blocks blocks(const Clips auto& clips, const BlockOptions& options = {}) {
  return {clips, options};
}

}  // namespace striate
