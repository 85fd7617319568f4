#include <set>
#include <striate/io.hpp>
#include <vector>

#include "support.hpp"

namespace {

/// Each pixel holds its own coordinates, as 1000000·id + 10000·t + 100·y + x.
Clip labelled(Index id, Index frames, Index height, Index width) {
  Clip clip = detail::make_tensor<float>(frames, height, width);
  for (Index i = 0; i < std::ssize(clip); ++i) {
    const Index label =
        1'000'000 * id + 10'000 * (i / (height * width)) + 100 * (i / width % height) + i % width;
    clip.data()[i] = static_cast<float>(label);
  }
  return clip;
}

/// Levels of 8 bits, except in the frames from `finer` on.
Clip speckle(Index frames, Index finer, std::uint64_t seed) {
  Clip clip = detail::make_tensor<float>(frames, Index{9}, Index{11});
  Random random(seed);
  for (Index i = 0; i < std::ssize(clip); ++i) {
    clip.data()[i] = static_cast<float>(random.below(256)) / (i < finer * 99 ? 255.0F : 257.0F);
  }
  return clip;
}

/// Plays a clip, but is wrong about its length.
struct Misjudged {
  Clip clip;
  Index error;

  [[nodiscard]] std::size_t size() const { return 1; }
  [[nodiscard]] ClipOutline outline(std::size_t i) const {
    ClipOutline guess = as_player(clip).outline(i);
    guess.frames += error;
    return guess;
  }
  void play(std::size_t i, const Reduction& how, const FrameCallback& show) const {
    as_player(clip).play(i, how, show);
  }
};

/// The mean squared difference between the first frame and frame t, moved back by whole pixels.
double mismatch(const Clip& clip, Index t, Index down, Index right) {
  double sum = 0;
  for (Index y = 8; y < 24; ++y) {
    for (Index x = 8; x < 24; ++x) sum += std::pow(clip(t, y + down, x + right) - clip(0, y, x), 2);
  }
  return sum / 256;
}

}  // namespace

TEST_CASE("blocks are whole pieces of one shot, and none occurs twice") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Index size = 2 + random.below(3);
    const Index frames = 1 + random.below(4);
    const std::vector clips{labelled(0, 20, 9, 12), labelled(1, random.below(6), 7, 5),
                            labelled(2, 9, 1 + random.below(9), 8)};
    const std::vector<Index> cuts{random.below(21), random.below(21), 4};
    const Index count = seed % 2 == 0 ? 1 + random.below(30) : 1'000'000;
    const RowMatrix<float> x = all_of(blocks(clips, {.size = size,
                                                     .frames = frames,
                                                     .count = count,
                                                     .seed = seed,
                                                     .preprocessing = Preprocessing::none(),
                                                     .cuts = {cuts, {}, {}}}));
    std::set<Index> allowed;
    for (const Clip& clip : clips) {
      for (const float value : clip.storage()) {
        const auto label = static_cast<Index>(value);
        const Index t = label / 10'000 % 100;
        const auto crosses = [&](Index cut) {
          return label < 1'000'000 && t < cut && cut < t + frames;
        };
        if (t + frames <= detail::extent(clip, 0) &&
            label / 100 % 100 + size <= detail::extent(clip, 1) &&
            label % 100 + size <= detail::extent(clip, 2) &&
            std::none_of(cuts.begin(), cuts.end(), crosses)) {
          allowed.insert(label);
        }
      }
    }
    INFO("seed ", seed);
    CHECK(x.rows() == std::min<Index>(count, std::ssize(allowed)));
    const Clip offsets = labelled(0, frames, size, size);
    const auto expected = RowVector<float>::Map(offsets.data(), x.cols());
    for (Index i = 0; i < x.rows(); ++i) {
      REQUIRE(allowed.erase(static_cast<Index>(x(i, 0))) == 1);
      REQUIRE(((x.row(i) - expected).array() == x(i, 0)).all());
    }
  }
}

TEST_CASE("a block has the same bits however its shot is kept") {
  for (const Index finer : {0, 5, 12}) {
    const Clip clip = speckle(12, finer, 1);
    const RowMatrix<float> every = all_of(blocks(clip, {.size = 3}));  // kept as frames
    const RowMatrix<float> few =
        on_threads(1, [&] { return all_of(blocks(clip, {.size = 3, .count = 20})); });
    for (Index i = 0; i < few.rows(); ++i) {
      CHECK((every.rowwise() - few.row(i)).rowwise().norm().minCoeff() == 0);
    }
    const double mean = Vector<float>::Map(clip.data(), std::ssize(clip)).cast<double>().mean();
    CHECK(every(0, 0) == doctest::Approx(std::log(double{clip(0, 0, 0)} / mean + 0.01)));
    CHECK(every(every.size() - 1) ==
          doctest::Approx(std::log(double{clip(11, 8, 10)} / mean + 0.01)));
    for (const Index error : {-4, 3}) {
      CHECK(all_of(blocks(Misjudged{clip, error}, {.size = 3, .count = 20})) == few);
    }
  }
}

TEST_CASE("blocks can be averaged in space and time, within each shot") {
  const Blocks halved =
      blocks(labelled(0, 9, 5, 5),
             {.size = 2, .preprocessing = Preprocessing::none(), .coarser = 2, .cuts = {{5}}});
  const RowMatrix<float> x = all_of(halved);
  REQUIRE(x.rows() == 2);
  CHECK(x(0, 0) == 5050.5F);
  CHECK(x(0, 7) == 25252.5F);
  CHECK(x(1, 0) == 55050.5F);
  CHECK(halved.frames_averaged() == 2);
  CHECK(halved.preprocessing().downsample == 2);
}

TEST_CASE("the defaults of blocks are the paper's") {
  Clip clip = labelled(0, 2, 400, 500);
  const Preprocessing steps =
      blocks(clip, {.size = 2, .preprocessing = {.border = 1}}).preprocessing();
  CHECK(steps.downsample == 3);
  CHECK(steps.intensity == Intensity::logarithm);
  CHECK(steps.remove_mean == false);
  clip(1, 0, 0) = -1e9;
  CHECK(blocks(clip, {.size = 2}).preprocessing().intensity == Intensity::linear);
  CHECK_REFUSED("negative",
                blocks(clip, {.size = 2, .preprocessing = {.intensity = Intensity::logarithm}}));
}

TEST_CASE("blocks that cannot be drawn are refused by their cause") {
  Clip clip = speckle(6, 0, 0);
  CHECK_REFUSED("clip 0 has 6 frames of 9 × 11", blocks(clip, {.size = 7}));
  CHECK_REFUSED("no shot holds", blocks(clip, {.size = 4, .cuts = {{3}}}));
  CHECK_REFUSED("it has 6 frames", blocks(clip, {.size = 2, .cuts = {{7}}}));
  CHECK_REFUSED("cuts for 2", blocks(clip, {.size = 2, .cuts = {{1}, {2}}}));
  CHECK_REFUSED("no clips", blocks(std::vector<Clip>()));
  CHECK_REFUSED("3 axes", blocks(detail::make_tensor<float>(Index{9}, Index{9})));
  CHECK_REFUSED("count", blocks(clip, {.count = 0}));
  CHECK_REFUSED("frames_averaged", blocks(clip, {.frames_averaged = 0}));
  clip(4, 2, 3) = NAN;
  CHECK_REFUSED("frame 4 must be finite, but row 2, column 3", blocks(clip, {.size = 2}));
}

TEST_CASE("a sliding window moves the scene at the velocity asked for") {
  Picture waves = detail::make_tensor<float>(Index{80}, Index{90});
  for (Index i = 0; i < std::ssize(waves); ++i) {
    waves.data()[i] = static_cast<float>(std::sin(0.9 * static_cast<double>(i % 90)) +
                                         std::cos(0.7 * std::floor(static_cast<double>(i) / 90)));
  }
  const std::vector images{waves};
  const Clip whole = sliding_window(images, {.count = 1, .velocity = Velocity{-1, 2}})[0];
  CHECK(mismatch(whole, 3, -6, -3) == 0);
  const Clip part = sliding_window(images, {.count = 1, .velocity = Velocity{0.25, -0.5}})[0];
  CHECK(mismatch(part, 4, 2, 1) == 0);
  // Between pixels: a sinusoid of frequency ω obeys f(a − h) + f(a + h) = 2 cos(ωh) f(a).
  const auto along = [&](Index t) { return part(t, 5, 7) - part(t, 5, 9); };
  CHECK(along(0) + along(2) == doctest::Approx(2 * std::cos(0.9 / 4) * along(1)).epsilon(0.01));
  CHECK_REFUSED("too small", sliding_window(images, {.velocity = Velocity{9, 0}}));
}

TEST_CASE("speeds have the density 1/(v + v0) squared") {
  const Speeds speeds{.v0 = 0.3, .fastest = 5};
  Random random(0);
  double slow = 0;
  double upwards = 0;
  for (int i = 0; i < 20'000; ++i) {
    const Velocity v = speeds.draw(random);
    REQUIRE(std::hypot(v.right, v.up) <= 5);
    slow += std::hypot(v.right, v.up) < 1 ? 1 : 0;
    upwards += v.up > std::abs(v.right) ? 1 : 0;
  }
  CHECK(slow / 20'000 == doctest::Approx((1 / 0.3 - 1 / 1.3) / (1 / 0.3 - 1 / 5.3)).epsilon(0.006));
  CHECK(upwards / 20'000 == doctest::Approx(0.25).epsilon(0.01));
}

TEST_CASE("leaves move, and occlude or add up") {
  MovingLeavesOptions options{
      .leaves = {.count = 1, .size = 32, .smallest_radius = 4, .largest_radius = 16, .noise = 0},
      .frames = 9,
      .speeds = {.fastest = 0.5}};
  const Clip moving = moving_leaves(options)[0];
  CHECK(mismatch(moving, 1, 0, 0) > 0);
  CHECK(mismatch(moving, 8, 0, 0) > 3 * mismatch(moving, 1, 0, 0));
  CHECK(on_threads(1, [&] { return moving_leaves(options)[0].storage(); }) == moving.storage());
  options.speeds.fastest = 0;
  CHECK(mismatch(moving_leaves(options)[0], 8, 0, 0) == 0);

  // The kurtosis of neighbours' differences is high where a few edges divide flat surfaces, and
  // where surfaces differ in variance.
  const auto kurtosis = [](double texture, double spread, bool transparent) {
    const Picture scene = dead_leaves({.count = 1,
                                       .size = 128,
                                       .largest_radius = 40,
                                       .elongation = 1,
                                       .noise = 0,
                                       .texture = texture,
                                       .texture_spread = spread,
                                       .transparent = transparent})[0];
    const Array<float> steps =
        (detail::pixels(scene).leftCols(127) - detail::pixels(scene).rightCols(127))
            .array()
            .square();
    return steps.square().mean() / (steps.mean() * steps.mean());
  };
  CHECK(kurtosis(0, 0, false) > 2 * kurtosis(0, 0, true));
  CHECK(kurtosis(0.1, 1, false) > 1.5F * kurtosis(0.1, 0, false));
}
