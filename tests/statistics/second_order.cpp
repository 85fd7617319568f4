#include "pictures.hpp"

namespace {

double exponent_of(const auto& images) { return polar_spectrum(images).fit()->exponent; }

/// Noise of power 1/f^α that slides at a speed, in a direction of its own for each seed.
Clip sliding(double exponent, double speed, std::uint64_t seed) {
  const Picture scene = power_law_noise({.height = 64, .exponent = exponent, .seed = seed});
  const double angle = turn * Random(seed).uniform();
  Clip clip = detail::make_tensor<float>(32L, 64L, 64L);
  for (Index t = 0; t < 32; ++t) {
    auto waves = detail::FourierVolume::of(scene.data(), {1, 64, 64});
    waves.for_each([&](Index /*t*/, Index ky, Index kx) {
      const double f = detail::frequency_of(ky, 64) * std::sin(angle) +
                       detail::frequency_of(kx, 64) * std::cos(angle);
      waves.set(0, ky, kx,
                waves.get(0, ky, kx) * std::polar(1.0, turn * f * speed * static_cast<double>(t)));
    });
    waves.invert(&clip(t, 0, 0));
  }
  return clip;
}

SpaceTimeSpectrum spectrum_of(const std::vector<Clip>& clips) {
  return space_time_spectrum(
      blocks(clips, {.size = 64, .frames = 32, .preprocessing = Preprocessing::none()}));
}

}  // namespace

TEST_CASE("a power spectrum is the Fourier matrix's, and its rings and sectors are sums of it") {
  for (const auto [height, width] : {std::array<Index, 2>{45, 64}, {50, 27}, {1, 9}}) {
    const Picture image = white(height, width, 3, 10);
    const Exact centred = matrix_of(image).array() - matrix_of(image).mean();
    const Exact truth = direct_transform(centred).cwiseAbs2() / static_cast<double>(image.size());
    const Picture power = power_spectrum(image, {.taper = 0});
    Exact shifted = truth;
    Exact table = Exact::Zero(detail::polar_rings, 18);
    for (Index i = 0; i < truth.size(); ++i) {
      const Index ky = i % height;
      const Index kx = i / height;
      shifted((ky + height / 2) % height, (kx + width / 2) % width) = truth(i);
      const double up = -detail::frequency_of(ky, height);
      const double right = detail::frequency_of(kx, width);
      const double f = std::hypot(up, right) * (1 + 1e-12);
      if (f == 0 || f >= 0.5) continue;
      table(static_cast<Index>(-8 * std::log2(2 * f)),
            (std::lround(std::atan2(up, right) * 36 / turn) + 36) % 18) += truth(i) / 2;
    }
    CHECK(gap(matrix_of(power), shifted) < 1e-4);
    CHECK(gap(polar_spectrum(image, {.taper = 0}).power, table) < 1e-3);
  }
}

TEST_CASE("a planted exponent is recovered within 0.05, at odd, prime and mixed sizes") {
  for (std::uint64_t seed = 0; const double exponent : {0.0, 1.0, 2.0, 2.5, 3.0}) {
    CAPTURE(exponent);
    // Cut from a larger field, so that the edges do not meet.
    const Picture field = power_law_noise({.height = 768, .exponent = exponent, .seed = ++seed});
    const auto cut = [&](Index height, Index width) {
      return painted(height, width,
                     [&](double y, double x) { return 5 + field(std::lround(y), std::lround(x)); });
    };
    CHECK(exponent_of(cut(509, 641)) == near(exponent, 0.05));
    CHECK(exponent_of(std::vector{cut(600, 333), cut(127, 700), cut(512, 512)}) ==
          near(exponent, 0.05));
  }
  const PowerLaw law = *polar_spectrum(Picture(3 * white(400, 301))).fit();
  CHECK(law(0.15) == near(9, 0.3));
  CHECK(!polar_spectrum(flat(64, 64, 0.1)).fit());
  CHECK(polar_spectrum(flat(64, 64, 0)).by_orientation().x.empty());
  CHECK(!polar_spectrum(white(1, 1)).fit());
}

TEST_CASE("a grating's power lies at its frequency and its direction") {
  for (const double direction : {0, 30, 90, 140}) {
    const PolarSpectrum spectrum = polar_spectrum(grating(128, 0.2, direction));
    const auto peak = [](const Curve& c) {
      return c.x.data()[std::ranges::max_element(c.y) - c.y.begin()];
    };
    CHECK(peak(spectrum.radial()) == near(0.2, 0.01));
    CHECK(peak(spectrum.by_orientation({0.18, 0.22})) == direction);
  }
}

TEST_CASE("the autocorrelation is the mean product of pixels that far apart") {
  const Picture image = 4 + power_law_noise({.height = 23, .width = 37});
  const Array<double> x = matrix_of(image).array() - matrix_of(image).mean();
  const Autocorrelation found = autocorrelation(image, 30);
  for (const auto [down, right] : {std::array<Index, 2>{0, 0}, {0, 30}, {3, -7}, {22, 5}}) {
    const Index cols = 37 - std::abs(right);
    const double truth = (x.block(0, std::max<Index>(-right, 0), 23 - down, cols) *
                          x.block(down, std::max<Index>(right, 0), 23 - down, cols))
                             .mean();
    CHECK(*found.covariance(down, right) == near(truth, 1e-5));
    CHECK(*found.correlation(-down, -right) == near(truth / x.square().mean(), 1e-5));
  }
  CHECK(!found.covariance(23, 0));
  CHECK(!autocorrelation(flat(9, 9, 0.3)).correlation(0, 1));
  CHECK_REFUSED("beyond the reach", found.covariance(31, 0));
}

TEST_CASE("whitening flattens the spectrum") {
  const Picture pink = power_law_noise({.height = 512});
  CHECK(exponent_of(filtered(pink, kernel_of(AtickRedlich{.knee = HUGE_VAL}))) == near(0, 0.05));
  // Its kernel has a side of 33, so it does not resolve the lowest frequencies.
  CHECK(polar_spectrum(whitening_filter(pink, 100)).fit({0.0625, 0.5})->exponent == near(0, 0.05));

  // Signal and noise are equal at the knee, so there the gain is half of that which whitens.
  const auto gain = [](const Gain& filter, double frequency) {
    return filtered(grating(160, frequency, 0, -turn * frequency * 80), kernel_of(filter))(80, 80);
  };
  CHECK(gain(AtickRedlich{.knee = 0.2}, 0.2) == near(0.1, 1e-3));
  CHECK(gain(CentreSurround{1, 3}, 0.1) ==
        near(std::exp(-0.02 * 9.8696) - std::exp(-0.18 * 9.8696), 1e-3));
  CHECK(summary(filtered(flat(40, 50, 7), kernel_of(CentreSurround{}))).greatest == near(0, 1e-5));
}

TEST_CASE("scrambling keeps a spectrum and loses the edges, and swapping carries them over") {
  const auto scenes = dead_leaves({.count = 2, .size = 191, .noise = 0});
  const Picture scrambled = phase_scrambled(scenes[0], 1);
  const auto amplitudes = [](const Picture& x) {
    return Exact(matrix_of(power_spectrum(x, {.taper = 0})).cwiseSqrt());
  };
  CHECK(gap(amplitudes(scrambled), amplitudes(scenes[0])) < 1e-4);
  CHECK(summary(scrambled).mean == near(summary(scenes[0]).mean, 1e-6));
  const auto kurtosis = [](const Picture& x) { return *summary(whitening_filter(x)).kurtosis(); };
  CHECK(kurtosis(scenes[0]) > 5);
  CHECK(kurtosis(scrambled) == near(3, 0.2));

  const Exact hybrid = matrix_of(whitening_filter(with_phases_of(scenes[0], scenes[1])));
  const auto likeness = [&](const Picture& x) {
    return hybrid.cwiseProduct(matrix_of(whitening_filter(x))).mean();
  };
  CHECK(likeness(scenes[1]) > 0.6);
  CHECK(likeness(scenes[0]) == near(0, 0.1));
  CHECK(phase_scrambled(flat(5, 7, 2)) == flat(5, 7, 2));
  CHECK(summary(with_phases_of(scenes[0], flat(191, 191, 0))).variance() ==
        near(summary(scenes[0]).variance(), 1e-5));
  CHECK_REFUSED("equal shapes", with_phases_of(scenes[0], flat(3, 3, 0)));
}

TEST_CASE("a drifting grating's power lies at its two frequencies, and one frame is an image") {
  Clip clip = detail::make_tensor<float>(21L, 37L, 40L);
  for (Index t = 0; t < 21; ++t) {
    std::copy_n(grating(40, 8.0 / 37, 30, turn * static_cast<double>(t) * 5 / 21).data(), 37 * 40,
                &clip(t, 0, 0));
  }
  Index ring = 0;
  Index column = 0;
  space_time_spectrum(clip).power.maxCoeff(&ring, &column);
  CHECK(ring == 8);
  CHECK(column == 5);

  const Clip still = noise_movie([](double, double) { return 4; }, {1, 300, 300});
  CHECK(space_time_spectrum(still).across_time().y[0] == near(4, 0.2));
  CHECK_REFUSED("at least 10 frames", separability(space_time_spectrum(still)));
  CHECK_REFUSED("twice as many frames", temporal_whitening(space_time_spectrum(still)));
  CHECK_REFUSED("nothing in it moves", separability(space_time_spectrum(Clip(0 * clip))));
  CHECK_REFUSED("nothing in it moves", separability(space_time_spectrum(sliding(2, 0, 1))));
}

TEST_CASE("moving scenes follow Dong and Atick's law, and separable noise does not") {
  std::vector<Clip> moving;
  for (std::uint64_t i = 0; i < 24; ++i) {
    // Speeds with a heavy tail, too slow to alias.
    moving.push_back(sliding(2.3, 0.05 * std::pow(28, static_cast<double>(i) / 23), i));
  }
  const Separability law = separability(spectrum_of(moving), {0.15, 0.35});
  CHECK(law.scaling_error < law.separable_error / 2);

  const auto planted = [&](const std::function<double(double, double)>& power) {
    std::vector<Clip> clips;
    for (std::uint64_t i = 0; i < 12; ++i) clips.push_back(noise_movie(power, {32, 64, 64}, i));
    return spectrum_of(clips);
  };
  const auto scaling = [](double f, double w) {
    return std::pow(f, -3.3) / (1 + std::pow(w / f, 2));
  };
  const SpaceTimeSpectrum measured = planted(scaling);
  const Separability found = separability(measured, {0.08, 0.35});
  CHECK(found.exponent == near(2.3, 0.05));
  CHECK(found.scaling_error < found.separable_error / 1.5);
  CHECK(found.slopes.y.front() > found.slopes.y.back() + 1);
  // A movie that is made from a measured spectrum has that spectrum.
  CHECK(planted(measured)(0.2, 0.3) / measured(0.2, 0.3) == near(1, 0.1));

  const Separability product =
      separability(planted([](double f, double w) { return std::exp(-12 * f - 9 * w); }));
  CHECK(product.separable_error < product.scaling_error / 2);
  CHECK(product.slopes.y.front() == near(product.slopes.y.back(), 0.2));
}

TEST_CASE("the fitted temporal filter undoes a planted persistence") {
  const Clip clip =
      noise_movie([](double, double w) { return 1 / std::norm(1.0 - std::polar(0.8, turn * w)); },
                  {64, 40, 40});
  const auto weights = temporal_whitening(space_time_spectrum(clip), 3);
  CHECK(gap(Exact::Map(weights.data(), 1, 3), Exact{{1, -0.8, 0}}) < 0.04);
  const Clip after = filtered_in_time(clip, weights);
  CHECK(after(0, 3, 4) ==
        near((weights[0] + weights[1] + weights[2]) * double{clip(0, 3, 4)}, 1e-5));
  const Curve flattened = space_time_spectrum(after).across_time();
  for (const double power : flattened.y) CHECK(power == near(1, 0.35));
}
