#include "pictures.hpp"

namespace {

/// The amplitude of a pair's response to a grating, far from the edges.
double amplitude(const FilterBank& pair, double frequency, double degrees) {
  const auto maps = pair(grating(101, frequency, degrees));
  return std::hypot(maps(0, 50, 50), maps(1, 50, 50));
}

FilterBank log_gabor_pair(Passband band) {
  auto kernels = detail::make_tensor<float>(2L, 81L, 81L);
  for (Index k = 0; k < 2; ++k, band.phase += 90) {
    std::ranges::copy(kernel_of(band.log_gabor(), 40), &kernels(k, 0, 0));
  }
  return FilterBank(kernels);
}

}  // namespace

TEST_CASE("Gabors and log-Gabors pass what their passband says") {
  const Passband band{.frequency = 0.15, .direction = 30, .octaves = 1, .degrees = 30};
  const FilterBank gabors = gabor_bank({.scales = 1, .orientations = 1, .finest = band});
  const double peak = amplitude(gabors, 0.15, 30);
  CHECK(amplitude(gabors, 0.1, 30) / peak == near(0.5, 0.01));
  CHECK(amplitude(gabors, 0.2, 30) / peak == near(0.5, 0.01));
  CHECK(amplitude(gabors, 0.15, 45) / peak == near(0.5, 0.01));
  CHECK(amplitude(gabors, 0, 0) == near(0, 1e-5));

  const FilterBank logs = log_gabor_pair(band);
  CHECK(amplitude(logs, 0.15, 30) == near(1, 0.01));
  CHECK(amplitude(logs, 0.15 * std::sqrt(2), 30) == near(0.5, 0.01));
  CHECK(amplitude(logs, 0.15, 15) == near(0.5, 0.01));
  // Both kinds mean the same by a phase.
  const Picture stripes = grating(101, 0.15, 30, 1);
  for (const int k : {0, 1}) {
    CHECK(logs(stripes)(k, 50, 50) == near(double{gabors(stripes)(k, 50, 50)} / peak, 0.01));
  }
}

TEST_CASE("a bank's responses are Gaussian for noise, and the same by maps, sums and patches") {
  const FilterBank bank = gabor_bank({.scales = 2});
  const Picture noise = white(500, 611);
  const auto maps = bank(noise);
  const auto sums = bank.gather(noise, Summary{});
  REQUIRE(sums.size() == 16);
  for (const Summary& one : sums) {
    CHECK(one.variance() == near(1, 0.06));
    CHECK(*one.kurtosis() == near(3, 0.15));
  }
  CHECK(sums[0].count == 500 * 611);
  CHECK(sums[0].variance() ==
        near(Eigen::ArrayXf::Map(maps.data(), 500L * 611).square().mean(), 1e-4));
  const Index side = detail::extent(bank.kernels(), 1);
  const Picture corner = painted(
      side, side, [&](double y, double x) { return noise(std::lround(y), std::lround(x)); });
  CHECK(bank.encode(patches(corner, {.size = side, .preprocessing = Preprocessing::none()}))(
            0, 5) == near(maps(5, side / 2, side / 2), 1e-4));
  CHECK(!bank.gather(flat(700, 90, 0.7), Summary{})[0].kurtosis());
}

TEST_CASE("the sweep finds the bandwidth of the wavelets that made an image") {
  Random random(4);
  const Passband truth{.frequency = 0.125, .octaves = 1, .degrees = 30};
  const Picture spikes =
      painted(384, 384, [&](double, double) { return random.below(4000) == 0 ? 200 : 0; });
  const std::vector images{
      Picture(filtered(spikes, kernel_of(truth.log_gabor())) + 2.5F * white(384, 384)),
      flat(50, 50, 1)};
  std::vector bands(5, truth);
  bands[1].octaves = 0.25;
  bands[2].octaves = 6;
  bands[3].degrees = 8;
  bands[4].degrees = 170;
  const auto kurtoses = sparseness(images, bands, 1);
  CHECK(std::ranges::max_element(kurtoses) == kurtoses.begin());
  CHECK(sparseness(std::vector{white(400, 400)}, {truth})[0] == near(3, 0.1));
  CHECK_REFUSED("flat images", sparseness(std::vector{images[1]}, {truth}));
}

TEST_CASE("a shared variance makes a bow tie, whose energies correlate as theory says") {
  Random random(3);
  Matrix<float> y = random.normal<float>(200'000, 3);
  for (Index i = 0; i < y.rows(); i += 2) y.row(i).head(2) *= 3;
  const double k = 41.0 / 25;  // E[σ⁴]/E[σ²]²
  CHECK(*covariation(y).correlation(0, 1) == near(0, 0.01));
  CHECK(*energy_covariation(y).correlation(0, 1) == near((k - 1) / (3 * k - 1), 0.01));
  CHECK(*energy_covariation(y).correlation(0, 2) == near(0, 0.01));

  const Bins bins{-7, 7, 7};
  const JointHistogram tied = joint_histogram(y.col(0), y.col(1), bins, bins);
  CHECK(tied.conditional()(3, 0) == 1);
  CHECK(tied.conditional()(1, 0) > 3 * tied.conditional()(1, 3));
  CHECK(tied.joint()(0, 0) > 1.8 * tied.product_of_marginals()(0, 0));
  const JointHistogram free = joint_histogram(y.col(0), y.col(2), bins, bins);
  CHECK(gap(free.joint(), free.product_of_marginals()) < 2e-3);
  CHECK(joint_histogram(y.col(0), y.col(1), {50, 60, 2}, bins).conditional().maxCoeff() == 0);

  CHECK(mutual_information(y.col(0), y.col(2)) == near(0, 3e-4));
  for (const Index n : {50, 200, 800}) {
    CHECK(mutual_information(y.col(0).head(n), y.col(2).head(n)) < 0.05);
  }
  const Matrix<float> z = random.normal<float>(100'000, 2);
  CHECK(mutual_information(z.col(0), 0.6F * z.col(0) + 0.8F * z.col(1), 64) ==
        near(-std::log2(0.8), 0.01));
  CHECK(mutual_information(z.col(0), 0 * z.col(0)) == near(0, 1e-12));
  CHECK_REFUSED("values of x", mutual_information(y.col(0), z.col(0)));
}

TEST_CASE("normalisation recovers planted weights, and removes the dependence") {
  const auto draw = [](std::uint64_t seed) {
    Matrix<float> y = Random(seed).normal<float>(100'000, 4);
    y.col(2) *= 100;
    y.col(0).array() *=
        (0.3F + 2 * y.col(1).array().square() + 5e-5F * y.col(2).array().square()).sqrt();
    return y;
  };
  const Matrix<float> training = draw(1);
  const Normalisation fitted = fit_normalisation(training);
  CHECK(fitted.converged);
  CHECK(fitted.constants(0) == near(0.3, 0.03));
  CHECK(fitted.weights(0, 1) == near(2, 0.06));
  CHECK(fitted.weights(0, 2) == near(5e-5, 3e-6));
  CHECK(fitted.weights(0, 3) == near(0, 0.01));
  CHECK(fitted.weights.minCoeff() == 0);
  CHECK(fitted.weights.diagonal().maxCoeff() == 0);
  CHECK(gap(exact(fitted(training)).cwiseAbs2().colwise().mean(), Exact::Ones(1, 4)) < 1e-5);

  const Matrix<float> fresh = draw(2);
  CHECK(mutual_information(fresh.col(0), fresh.col(1)) > 0.1);
  CHECK(mutual_information(fitted(fresh).col(0), fresh.col(1)) < 1e-3);
  CHECK(*summary(fitted(fresh).col(0)).kurtosis() == near(3, 0.1));

  Matrix<float> with_sky = training;
  with_sky.topRows(50'000).setZero();
  CHECK(detail::all_finite(fit_normalisation(with_sky)(with_sky)));
  with_sky.col(3).setZero();
  CHECK_REFUSED("unit 3 never responds", fit_normalisation(with_sky));
}

TEST_CASE("covariations add up, and predict held-out samples by least squares") {
  Matrix<float> x = Random(1).normal<float>(40'000, 4);
  x.col(3) = x.col(1);
  x.col(0) += 3 * x.col(1);
  x.col(0).array() += 5;
  x.topRows(99).col(2).array() += 9;
  Covariation parts;
  for (const Index top : {0, 100}) parts += covariation(x.middleRows(top, top == 0 ? 100 : 19'900));
  parts += Covariation{};
  CHECK(gap(parts.moments.covariance, covariance(exact(x.topRows(20'000)))) < 1e-9);
  const Prediction line = parts.predict(0, {1, 2, 3});
  CHECK(line.weights(1) + line.weights(3) == near(3, 0.03));
  CHECK(line.offset == near(5, 0.03));
  CHECK(*covariation(x.bottomRows(20'000)).explained(line) == near(0.9, 0.01));
  x.col(0).array() += 1;
  CHECK(*covariation(x.bottomRows(20'000)).explained(line) == near(0.8, 0.01));
  CHECK(!covariation(Matrix<float>::Ones(9, 2)).correlation(0, 1));
  CHECK_REFUSED("no variable 4", parts.predict(0, {4}));
}

TEST_CASE("a synthesised image has the variance of its patches, and part of their sparseness") {
  struct LaplacePixels {
    [[nodiscard]] Shape shape() const { return {8, 7}; }
    [[nodiscard]] Exact sample(Index count, std::uint64_t seed) const {
      Random random(seed);
      return Exact::NullaryExpr(count, 56,
                                [&] { return random.sign() * std::log(random.uniform()); });
    }
  };
  const Picture image = synthesise(LaplacePixels{}, 601, 590);
  CHECK(summary(image).variance() == near(2, 0.03));
  // Excess kurtosis falls by the sum of the fourth powers of four windows, whose mean is (3/4)².
  CHECK(*summary(image).kurtosis() == near(3 + 3 * 0.5625, 0.2));
  CHECK(synthesise(LaplacePixels{}, 601, 590) == image);
  CHECK(
      synthesise(Overcomplete<float, Image>(cosine_basis(4, 4), {1}, {}, {{4, 4}}), 1, 9).size() ==
      9);
}
