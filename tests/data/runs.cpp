// Runs of time series and of video, and patches in colour.

#include <set>
#include <striate/io.hpp>
#include <striate/media.hpp>

#include "support.hpp"

TEST_CASE("runs hold every step of every series, and none between two") {
  Random random(0);
  for (int round = 0; round < 30; ++round) {
    const Index length = 2 + random.below(6);
    std::vector<Matrix<float>> series;
    std::set<float> steps;  // by the value that they leave
    for (const float start : {0.0F, 1000.0F, 2000.0F}) {
      const Index count = length + random.below(20);
      series.emplace_back(
          Vector<float>::LinSpaced(count, start, start + static_cast<float>(count - 1)));
      steps.insert(series.back().data(), series.back().data() + count - 1);
    }
    const RowMatrix<float> x = all_of(runs(series, length));
    CHECK(((x.rightCols(length - 1) - x.leftCols(length - 1)).array() == 1).all());
    const Matrix<float> left = x.leftCols(length - 1);
    CHECK(std::set<float>(left.data(), left.data() + left.size()) == steps);
  }
  const auto kept = runs(Matrix<float>(Matrix<float>::Ones(100'000, 2)));  // a temporary
  CHECK(all_of(kept).sum() == 200'000);

  Matrix<float> series = Matrix<float>::Zero(10, 2);
  CHECK(runs(series).shape() == Shape{10, 2});
  CHECK_REFUSED("has 10 items, fewer than a run of 11", runs(series, 11));
  CHECK_REFUSED("at least 2 items", runs(series, 1));
  series(7, 1) = NAN;
  CHECK_REFUSED("row 7, column 1 is NaN", all_of(runs(series, 3)));
}

TEST_CASE("the items of a run of video are its frames, each without its mean") {
  Clip clip = detail::make_tensor<float>(Index{4}, Index{3}, Index{3});
  Tile<float> frames(clip.data(), 4, 9);
  frames = Random(1).normal<float>(4, 9);
  const auto centred = [](const Exact& x) -> Exact { return x.colwise() - x.rowwise().mean(); };
  const BlockOptions whole{.size = 3, .frames = 4};

  const Sequences single = sequences(clip, whole);
  CHECK(single.shape() == Shape{4, 3, 3});
  CHECK(gap(exact(all_of(single)), centred(exact(frames)).reshaped<Eigen::RowMajor>(1, 36)) < 1e-6);

  const Sequences pairs = sequences(clip, whole, 2);
  CHECK(pairs.shape() == Shape{3, 2, 3, 3});
  Exact expected(3, 18);
  expected << exact(frames.topRows(3)), exact(frames.bottomRows(3));
  CHECK(gap(exact(all_of(pairs)), centred(expected).reshaped<Eigen::RowMajor>(1, 54)) < 1e-6);
  CHECK_REFUSED("an item has 5 frames", sequences(clip, whole, 5));
}

TEST_CASE("colour patches keep their hue, and a colour model responds, draws and is saved") {
  ColourPicture image = detail::make_tensor<float>(Index{60}, Index{50}, Index{3});
  Random random(2);
  for (float& value : image.storage()) value = static_cast<float>(random.uniform());

  // So few that only the patches are kept, and so many that the image is.
  for (const Index count : {3, 10'000}) {
    const Patches drawn =
        colour_patches(image, {.size = 2, .count = count, .preprocessing = Preprocessing::none()});
    CHECK(drawn.shape() == Shape{2, 2, 3});
    const RowMatrix<float> x = all_of(drawn);
    for (Index i = 0; i < 3; ++i) {
      const float* corner =
          std::search(image.data(), image.data() + image.size(), &x(i, 0), &x(i, 6));
      REQUIRE(corner + 156 <= image.data() + image.size());
      CHECK((corner - image.data()) % 3 == 0);
      CHECK(std::equal(corner + 150, corner + 156, &x(i, 6)));
    }
  }

  const Patches all = colour_patches(
      image, {.size = 2, .preprocessing = {.downsample = 2, .intensity = Intensity::logarithm}});
  const auto model = ColourIca{{.max_iterations = 3}}.fit(all).model;
  CHECK(model.components() == 11);  // one mean is gone, not three
  CHECK(respond(model, image)(4, 1, 2) == doctest::Approx(model.encode(all)(24 + 2, 4)));

  const Scratch scratch;
  save(scratch / "model", model);
  CHECK(load<Linear<float, ColourImage>>(scratch / "model").encode(all) == model.encode(all));
  const ColourPicture grid = mosaic(model, {.zoom = 1});
  const float peak = model.basis().col(0).cwiseAbs().maxCoeff();
  CHECK(grid(1, 2, 1) == doctest::Approx((1 + model.basis()(4, 0) / peak) / 2));
  write_image(scratch / "grid.png", grid);
  CHECK(xt::allclose(read_colour_image(scratch / "grid.png"), grid, 0, 0.51 / 255));
  CHECK_REFUSED("not colour patches",
                ColourIca{}.fit(patches(dead_leaves({.count = 1, .size = 32}), {.size = 4})));
}
