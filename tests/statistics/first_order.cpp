#include <atomic>

#include "pictures.hpp"

TEST_CASE("a summary has the moments of its values, whatever their mean and however they arrive") {
  Random random(1);
  const Picture x =
      painted(301, 499, [&](double, double) { return 1000 - std::log(random.uniform()); });
  const Array<double> centred = matrix_of(x).array() - matrix_of(x).mean();
  const double variance = centred.square().mean();
  const Summary all = summary(x);
  CHECK(all.count == 301 * 499);
  CHECK(all.mean == near(matrix_of(x).mean(), 1e-9));
  CHECK(all.least == matrix_of(x).minCoeff());
  CHECK(all.greatest == matrix_of(x).maxCoeff());
  CHECK(all.variance() == near(variance, 1e-9));
  CHECK(*all.skewness() == near(centred.cube().mean() / std::pow(variance, 1.5), 1e-8));
  CHECK(*all.kurtosis() == near(centred.square().square().mean() / variance / variance, 1e-8));
  CHECK(*all.kurtosis() == near(9, 1));  // of an exponential distribution
  CHECK(summary(matrix_of(x)).fourth == all.fourth);

  // Three zeros and a four: a Bernoulli variable with p = ¼.
  const Summary both = summary(std::vector{flat(3, 7, 0), flat(7, 1, 4)});
  CHECK(both.variance() == near(3, 1e-12));
  CHECK(*both.kurtosis() == near(7.0 / 3, 1e-12));
  CHECK(!summary(flat(9, 9, 0.1)).kurtosis());
  CHECK(summary(standardised(flat(9, 9, 0.1))).greatest == 0);
}

TEST_CASE("a histogram counts each value once, in the bin that holds it") {
  const Picture x{{-1, 0, 0.24F, 0.25F}, {0.5F, 0.99F, 1, 7}};
  const Histogram h = histogram(x, {0, 1, 4});
  CHECK(std::ranges::equal(h.counts(), std::array{2, 1, 1, 2}));
  CHECK(h.below() == 1);
  CHECK(h.above() == 1);
  CHECK(h.entropy() == near(2.5, 1e-12));
  CHECK(h.cumulative().y == std::vector{1 / 8., 3 / 8., 4 / 8., 5 / 8., 7 / 8.});
  CHECK(h.density().y[0] == near(1, 1e-12));

  for (const Index step : {1, 3, 7, 41, 47, 61}) {  // whole numbers that lie on the edges
    const auto size = static_cast<double>(step);
    const Picture ramp = painted(1, 100 * step, [](double, double at) { return at; });
    const Histogram even = histogram(ramp, {0, 100 * size, 100});
    CHECK(std::ranges::count(even.counts(), size) == 100);
  }
  CHECK(histogram(x, {.count = 8}).bins() == Bins{-1, 7, 8});
  CHECK(histogram(flat(5, 5, 0)).entropy() == 0);

  const Picture noise = white(700, 700);
  const Histogram bell = histogram(noise, {-4, 4, 32});
  const Curve gaussian = gaussian_like(summary(noise), bell.bins());
  for (std::size_t i = 0; i < 32; ++i) CHECK(bell.density().y[i] == near(gaussian.y[i], 0.006));
}

TEST_CASE("equalisation flattens a histogram, and matching brings one back") {
  const Picture skewed = xt::exp(white(211, 101));
  CHECK(histogram(equalised(skewed), {0, 1, 16}).entropy() == near(4, 1e-5));
  const Histogram curve = histogram(skewed, Bins::spanning(summary(skewed), 4096));
  CHECK(gap(matrix_of(equalised(skewed, curve)), matrix_of(equalised(skewed))) < 0.003);
  CHECK(match_histogram(equalised(skewed), skewed) == skewed);
  CHECK(equalised(flat(3, 3, 2)) == flat(3, 3, 0.5));
  CHECK(quartile_spread(Picture{{9, 1, 2}, {4, 3, 100}}) == near(7.75 - 2.25, 1e-12));
  CHECK(quartile_spread(white(300, 300)) == near(1.349, 0.02));

  CHECK(weber_contrast(Picture{{1, 3}}) == Picture{{-0.5F, 0.5F}});
  CHECK(weber_contrast(flat(2, 2, 0)) == flat(2, 2, 0));

  const Picture smooth = power_law_noise();
  CHECK(std::ranges::equal(histogram(shuffled(smooth)).counts(), histogram(smooth).counts()));
  CHECK(polar_spectrum(shuffled(smooth)).fit()->exponent == near(0, 0.1));
}

namespace {

/// Images that count how many of them exist.
struct Counted {
  std::shared_ptr<int> token = std::make_shared<int>();
  mutable std::atomic<long> most = 0;

  [[nodiscard]] std::size_t size() const { return 40; }
  auto operator[](std::size_t i) const {
    most = std::max(most.load(), token.use_count());
    return xt::make_lambda_xfunction([held = token](float x) { return x; },
                                     white(30 + static_cast<Index>(i), 41, i));
  }
};

}  // namespace

TEST_CASE("a collection is held one image to a thread, and gives the same bits on any number") {
  const Counted images;
  const auto measure = [&] {
    return std::array{summary(images).fourth, polar_spectrum(images).fit()->exponent,
                      *autocorrelation(images).correlation(1, 2),
                      gather(images, gabor_bank({.scales = 1}), Summary{})[3].fourth};
  };
  const auto alone = on_threads(1, measure);
  CHECK(images.most == 1);
  CHECK(on_threads(3, measure) == alone);
  CHECK(images.most <= 3);
  CHECK(measure_each(images, [](const Picture& image) { return image.shape()[0]; })[9] == 39);
}

TEST_CASE("prepared images are not reduced again, and other types of array are measured alike") {
  const std::vector large{flat(1100, 1000, 1)};
  CHECK(patches(prepared(large, {.downsample = 1}), {.count = 1}).prepared(0).height == 1100);
  CHECK_REFUSED("no pixels are left", summary(prepared(large, {.border = 500})));

  const Picture image = white(30, 4);
  const xt::xtensor<double, 2> wide = image;
  CHECK(phase_scrambled(wide) == phase_scrambled(image));
  CHECK(with_phases_of(wide, wide) == with_phases_of(image, image));
  CHECK(standardised(wide) == standardised(image));
  CHECK(covariation(wide).correlation(0, 1) == covariation(matrix_of(image)).correlation(0, 1));
  CHECK(fit_normalisation(wide)(wide) == fit_normalisation(image)(matrix_of(image)));
  CHECK(summary(std::vector{1.0, 3.0}).variance() == 1);
}

TEST_CASE("bad values are refused, with the image that holds them") {
  std::vector images{white(40, 40), white(40, 40)};
  images[1](7, 9) = NAN;
  CHECK_REFUSED("image 1: the values must be finite", summary(images));
  CHECK_REFUSED("image 1: the values must be finite", histogram(images, {0, 1}));
  CHECK_REFUSED("image 1: pixels must be finite, but row 7, column 9", polar_spectrum(images));
  CHECK_REFUSED("image 1: pixels must be finite, but row 7, column 9", autocorrelation(images));
  CHECK_REFUSED("image 1: pixels must be finite", summary(prepared(images)));
  CHECK_REFUSED("row 7, column 9", gabor_bank()(images[1]));
  CHECK_REFUSED("must be finite", equalised(images[1]));
  CHECK_REFUSED("must be finite", phase_scrambled(images[1]));
  CHECK_REFUSED("no images", summary(std::vector<Picture>()));
  CHECK_REFUSED("no values", summary(flat(0, 3, 1)));
  CHECK_REFUSED("no pixels", polar_spectrum(flat(0, 3, 1)));
  CHECK_REFUSED("no pixels", LocalContrast()(flat(0, 3, 1)));
  CHECK_REFUSED("too large", polar_spectrum(Picture(1e25F * images[0])));
  CHECK_REFUSED("at least 0", LocalContrast()(images[0]));
  CHECK_REFUSED("range that rises", Histogram({1, 1, 4}));
  CHECK_REFUSED("bins agree", Histogram({0, 1, 4}) += Histogram({0, 2, 4}));
}
