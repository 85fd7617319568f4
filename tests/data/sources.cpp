#if __has_include(<xtensor/views/xview.hpp>)
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xview.hpp>
#endif

#include <set>

#include "support.hpp"

namespace {

/// Each pixel holds `first` plus its place in reading order.
Picture numbered(Index height, Index width, float first = 0) {
  Picture image = detail::make_tensor<float>(height, width);
  std::iota(image.begin(), image.end(), first);
  return image;
}

}  // namespace

TEST_CASE("arrays of any layout and type give the same samples") {
  Picture tensor = numbered(37, 6);
  const RowMatrix<float> rows = detail::pixels(tensor);
  const auto same = [&](const auto& x) { return all_of(as_source(x)) == rows; };

  Matrix<float> wide = Matrix<float>::Zero(74, 18);
  const Eigen::Map<Matrix<float>, 0, Eigen::Stride<-1, -1>> gappy(wide.data(), 37, 6,
                                                                  {3 * wide.rows(), 2});
  for (Index i = 0; i < rows.size(); ++i) wide(i / 6 * 2, i % 6 * 3) = rows(i);
  const Matrix<float> turned = rows.transpose();
  CHECK(same(rows));
  CHECK(same(Matrix<int>(rows.cast<int>())));
  CHECK(same(gappy));
  CHECK(same(turned.transpose()));
  CHECK(same(rows.array() * 1));

  const xt::xtensor<double, 2, xt::layout_type::column_major> columns = tensor;
  const Picture upside_down = xt::flip(tensor, 0);
  xt::xtensor<float, 2> framed = xt::zeros<float>({40, 13});
  auto inside = xt::view(framed, xt::range(2, 39), xt::range(1, 13, 2));
  inside = tensor;
  CHECK(same(tensor));
  CHECK(same(columns));
  CHECK(same(inside));
  CHECK(same(xt::flip(upside_down, 0)));
  CHECK(same(columns * 1.0));

  xt::xtensor<float, 3, xt::layout_type::column_major> stack = xt::zeros<float>({37, 2, 3});
  for (Index i = 0; i < rows.size(); ++i) stack(i / 6, i % 6 / 3, i % 3) = rows(i);
  CHECK(same(stack));
  CHECK(as_source(stack).shape() == Shape{2, 3});
  CHECK_REFUSED("1 axis", as_source(xt::xtensor<float, 1>{1, 2}));
}

TEST_CASE("patches are distinct pieces of the images and depend only on the seed") {
  Random random(6);
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<Picture> images;
    images.reserve(4);
    for (int i = 0; i < 4; ++i) {
      images.push_back(
          numbered(i == 3 ? 9 : 1 + random.below(60), 50, static_cast<float>(10'000 * i)));
    }
    // Few patches make the source keep those in place of the images.
    const PatchOptions options{1 + random.below(5), trial % 2 == 0 ? 5 : 1 + random.below(200),
                               random.bits(), Preprocessing::none()};
    const Patches source = patches(images, options);
    const RowMatrix<float> x = all_of(source);
    REQUIRE(x.rows() == options.count);
    std::set<float> corners;
    for (Index i = 0; i < x.rows(); ++i) {
      corners.insert(x(i, 0));
      CHECK(std::lround(x(i, 0)) % 50 + options.size <= 50);
      for (Index j = 0; j < x.cols(); ++j) {
        REQUIRE(std::lround(x(i, j) - x(i, 0)) == j / options.size * 50 + j % options.size);
      }
    }
    CHECK(std::ssize(corners) == options.count);
    CHECK(x == on_threads(3, [&] { return all_of(patches(images, options)); }));
    RowMatrix<float> last(1, x.cols());
    source.write(x.rows() - 1, Tile<float>(last.data(), 1, x.cols()));
    CHECK(last == x.bottomRows(1));
  }
}

TEST_CASE("images give patches in proportion to their positions") {
  const std::vector<Picture> images{numbered(100, 100), numbered(100, 300, 1e5)};
  PatchOptions options{.size = 1, .count = 400, .preprocessing = Preprocessing::none()};
  const RowMatrix<float> x = all_of(patches(images, options));
  CHECK((x.array() < 1e5F).count() == 100);
  options.seed = 1;
  CHECK(x != all_of(patches(images, options)));
}

TEST_CASE("every patch of a large image is drawn lazily and refused before it is allocated") {
  const Patches all =
      patches(numbered(2000, 2000), {100, Index{1} << 40, 0, Preprocessing::none()});
  CHECK(all.count() == 1901 * 1901);
  RowMatrix<float> last(1, 10'000);
  all.write(all.count() - 1, Tile<float>(last.data(), 1, 10'000));
  CHECK(last(9999) == 2000 * 2000 - 1);
  // 23 TB, so that no machine has room.
  const Patches vast =
      patches(numbered(4000, 4000), {750, Index{1} << 40, 0, Preprocessing::none()});
  CHECK_REFUSED("GB of memory", ImageIca{}.fit(vast));
}

TEST_CASE("patches that cannot be drawn are refused") {
  const Picture image = numbered(10, 20);
  CHECK_REFUSED("the tallest is 10 × 20", patches(image, {.size = 11}));
  CHECK_REFUSED("size", patches(image, {.size = 0}));
  CHECK_REFUSED("count", patches(image, {.size = 2, .count = 0}));
  CHECK_REFUSED("no images", patches(std::vector<Picture>{}));
  CHECK_REFUSED("image 1: pixels must be finite", patches(std::vector{image, Picture{{NAN}}}));
}

TEST_CASE("dead leaves cover the scene and depend only on the seed") {
  const auto scenes = dead_leaves({.count = 2, .size = 64, .noise = 0});
  CHECK(detail::pixels(scenes[0]).minCoeff() >= 0.099F);
  CHECK(detail::pixels(scenes[0]).maxCoeff() <= 0.901F);
  CHECK(scenes[0] != scenes[1]);
  CHECK(scenes[0] == dead_leaves({.count = 1, .size = 64, .noise = 0})[0]);
  CHECK(scenes[0] != dead_leaves({.count = 1, .size = 64, .noise = 0, .seed = 1})[0]);
  CHECK_REFUSED("radii", dead_leaves({.smallest_radius = 0}));
}

TEST_CASE("the Amari distance runs from 0 to 1") {
  const Exact identity = Exact::Identity(2, 2);
  CHECK(amari_distance(Exact{{0, -3}, {2, 0}}, identity) == 0);
  CHECK(amari_distance(Exact{{1, 1}, {1, -1}}, identity) == 1);
}
