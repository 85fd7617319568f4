#include "support.hpp"

TEST_CASE("the logarithm is finite at black and ignores gain") {
  const Picture image{{0, 1}, {2, 5}};
  const Picture logs = logarithm(image);
  CHECK(logs(0, 0) == doctest::Approx(std::log(0.01)));
  CHECK(logs(1, 1) == doctest::Approx(std::log(2.5 + 0.01)));
  CHECK(logarithm(Picture(image * 257.0F))(0, 1) == doctest::Approx(logs(0, 1)));
  CHECK(logarithm(Picture{{0, 0}})(0, 1) == doctest::Approx(std::log(0.01)));
  CHECK_REFUSED("at least 0", logarithm(Picture{{1, -1}}));
  CHECK_REFUSED("row 0, column 1 is NaN", logarithm(Picture{{1, NAN}}));
  CHECK_REFUSED("offset", logarithm(image, 0));
}

TEST_CASE("Naka-Rushton is one half at the mean and zero on a black image") {
  const Picture response = naka_rushton(Picture{{0, 2}, {2, 4}}, 2);
  CHECK(response(0, 0) == 0);
  CHECK(response(0, 1) == doctest::Approx(0.5));
  CHECK(response(1, 1) == doctest::Approx(16.0 / (16 + 4)));
  CHECK(naka_rushton(Picture{{0, 0}})(0, 0) == 0);
  CHECK_REFUSED("exponent", naka_rushton(response, NAN));
}

TEST_CASE("block averaging crops and drops what does not fill a block") {
  const Picture image{{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, {11, 12, 13, 14, 15}};
  CHECK(block_average(image, 2) == Picture{{4, 6}});
  CHECK(block_average(image, 1, 1) == Picture{{7, 8, 9}});
  CHECK(block_average(image, 9).size() == 0);
  CHECK(block_average(image, 1, 9).size() == 0);
  CHECK_REFUSED("factor", block_average(image, 0));
  CHECK_REFUSED("border", block_average(image, 1, -1));
}

TEST_CASE("large photographs are reduced by default") {
  const auto factor = [](Index height, Index width) {
    return Preprocessing{}.downsample_for(detail::make_tensor<float>(height, width));
  };
  CHECK(factor(1024, 1024) == 1);
  CHECK(factor(1024, 1536) == 2);
  CHECK(factor(3024, 4032) == 4);
}

TEST_CASE("a flat patch stays zero under contrast normalisation") {
  RowMatrix<float> x{{0.1F, 0.1F, 0.1F}, {1, 2, 6}};
  Preprocessing{.normalise_contrast = true}.finish(Tile<float>(x.data(), 2, 3));
  const double deviation = std::sqrt(14.0 / 3);
  CHECK(x.row(0).isZero(0));
  CHECK(gap(exact(x.row(1)), Exact{{-2, -1, 3}} / deviation) < 1e-6);
}
