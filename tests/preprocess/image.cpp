#include <striate/io.hpp>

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

TEST_CASE("the whitening filter has its stated gain, and a model keeps it") {
  // Cosines that are mirrored at the edges, at frequencies between those that the kernel fits.
  const auto wave = [](double down, double across) {
    Picture image = detail::make_tensor<float>(Index{100}, Index{50});
    const auto along = [](double f, Index i) {
      return std::cos(2 * std::numbers::pi * f * (static_cast<double>(i) + 0.5));
    };
    for (Index i = 0; i < 5000; ++i) {
      image.data()[i] = static_cast<float>(along(down, i / 50) * along(across, i % 50));
    }
    return image;
  };
  const auto gain = [](double f) { return f * std::exp(-std::pow(f / 0.39, 4)); };
  Picture expected = gain(0.1) * wave(0.06, 0.08) + gain(0.5) * wave(0.4, 0.3);
  expected /= detail::pixels(expected).norm() / std::sqrt(5000.0F);
  CHECK(xt::allclose(whitening_filter(3 + wave(0.06, 0.08) + wave(0.4, 0.3)), expected, 0, 0.01));
  CHECK(xt::all(xt::equal(whitening_filter(0.3F * wave(0, 0)), 0)));

  const auto scenes = dead_leaves({.count = 1, .size = 24});
  const Patches all = patches(scenes, {.size = 3, .preprocessing = {.whitening_cutoff = 0.3}});
  const Scratch scratch;
  save(scratch / "model", ImageIca{{.max_iterations = 1}}.fit(all).model);
  const auto model = load<Linear<float, Image>>(scratch / "model");
  CHECK(respond(model, scenes[0])(1, 0, 5) == doctest::Approx(model.encode(all)(5, 1)));
  CHECK_REFUSED("not preprocessed as", model.encode(patches(scenes, {.size = 3})));
}
