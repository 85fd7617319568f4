#include "pictures.hpp"

TEST_CASE("local contrast is m/√2 for a grating, a slope for a ramp, and blind to gain") {
  const LocalContrast window(12);
  const Picture stripes = 50 * (1 + 0.4F * grating(97, 0.23, 20));
  const LocalMaps maps = window(stripes);
  CHECK(maps.luminance(40, 51) == near(50, 0.1));
  CHECK(maps.contrast(40, 51) == near(0.4 / std::sqrt(2), 1e-3));
  CHECK(gap(matrix_of(window(Picture(1e-9F * stripes)).contrast), matrix_of(maps.contrast)) < 1e-6);

  // The window's variance along one axis is r² (π⁴ − 12π² + 48)/(4π²(π² − 4)).
  const double pi2 = turn * turn / 4;
  const double sigma = 12 * std::sqrt((pi2 * pi2 - 12 * pi2 + 48) / (4 * pi2 * (pi2 - 4)));
  const LocalMaps ramp = window(painted(50, 90, [](double, double x) { return 3 * x; }));
  CHECK(ramp.contrast(25, 40) * ramp.luminance(25, 40) == near(3 * sigma, 0.01));

  for (const double level : {0.0, 0.3}) {
    CHECK(window(flat(31, 700, level)).contrast == flat(31, 700, 0));
  }
  const LocalMaps half = window(painted(60, 90, [](double, double x) { return x < 45 ? 0.7 : 0; }));
  CHECK(half.contrast(30, 5) == 0);
  CHECK(half.contrast(30, 80) == 0);
  CHECK(summary(half.luminance).least >= 0);
}

TEST_CASE("log contrast has the moments of log |Gaussian|, and shows an envelope") {
  const Picture noise = white(384, 384);
  const Summary plain = summary(log_contrast(noise, 1e-9));
  CHECK(plain.mean == near(-0.635, 0.01));
  CHECK(plain.variance() == near(turn * turn / 32, 0.03));
  const auto slow = [](const Picture& x) { return power_spectrum(log_contrast(x))(192, 192 + 4); };
  CHECK(slow(Picture(noise * (1 + 0.8F * grating(384, 4.0 / 384, 0)))) > 100 * slow(noise));
  CHECK(summary(log_contrast(flat(9, 9, 0))).deviation() == 0);
}

TEST_CASE("neighbouring luminances predict the contrast of leaves, unless sites are shuffled") {
  const LocalContrast window(6);
  const auto explained = [&](const std::vector<Picture>& images, const SiteOptions& options,
                             const std::vector<Index>& from) {
    const auto each = measure_each(
        images, [&](const Picture& image) { return covariation(sites(image, window, options)); });
    return *each[1].explained(each[0].predict(Site::log_contrast, from));
  };
  const auto leaves = dead_leaves({.count = 2, .noise = 0.005});
  CHECK(explained(leaves, {}, Site::neighbourhood()) > 0.7);
  CHECK(explained(leaves, {}, {Site::log_luminance}) < 0.2);
  CHECK(explained(leaves, {.shuffle = 1}, Site::neighbourhood()) == near(0, 0.03));
  CHECK(explained({white(384, 384, 1, 9), white(384, 384, 2, 9)}, {.spacing = 12},
                  Site::neighbourhood()) < 0.05);

  // On a ramp, C is in proportion to the difference of the flanks over their sum.
  const Covariation ramp =
      covariation(sites(painted(60, 300, [](double, double x) { return x; }), window));
  CHECK(*ramp.correlation(Site::log_contrast, Site::triplet_across) > 0.9999);
  CHECK(sites(flat(99, 99, 0), window).rows() == 0);
  CHECK(sites(white(9, 9, 1, 9), window).rows() == 0);
}

TEST_CASE("patches of the two together hold the standardised logarithms of both maps") {
  const std::vector images{white(41, 43, 1, 9)};
  const LocalContrast window(4);
  const Patches both = luminance_contrast_patches(images, window, {.size = 10});
  REQUIRE(both.shape() == Shape{10, 10, 2});
  const LocalMaps maps = window(images[0]);
  Matrix<float> table(100, 4);
  table.leftCols(2) = ConstTile<float>(all_of(both).data(), 100, 2);
  for (Index i = 0; i < 100; ++i) {
    table(i, 2) = std::log(maps.luminance(i / 10 * 4 + 2, i % 10 * 4 + 2));
    table(i, 3) = std::log(maps.contrast(i / 10 * 4 + 2, i % 10 * 4 + 2));
  }
  const Covariation all = covariation(table);
  CHECK(*all.correlation(0, 2) > 0.9999);
  CHECK(*all.correlation(1, 3) > 0.9999);
  CHECK(all.moments.covariance(1, 1) == near(1, 1e-5));
}
