#include "pictures.hpp"

TEST_CASE("the transform of any size agrees with the Fourier matrix, and inverts") {
  Random random(5);
  std::vector<std::array<Index, 2>> sizes{{1, 1}, {1, 37}, {37, 1}, {2, 2}, {64, 96}, {67, 101}};
  for (int i = 0; i < 20; ++i) sizes.push_back({1 + random.below(70), 1 + random.below(70)});
  for (const auto& size : sizes) {
    CAPTURE(size[0]);
    CAPTURE(size[1]);
    const Picture image = white(size[0], size[1], random.bits());
    const Eigen::MatrixXcd truth = direct_transform(matrix_of(image));
    auto waves = detail::FourierVolume::of(image.data(), {1, size[0], size[1]});
    double error = 0;
    waves.for_each([&](Index t, Index ky, Index kx) {
      error = std::max(error, std::abs(waves.get(t, ky, kx) - truth(ky, kx)));
    });
    CHECK(error < 1e-5 * std::sqrt(image.size()));
    Picture back(image.shape());
    waves.invert(back.data());
    CHECK(gap(matrix_of(back), matrix_of(image)) < 1e-5);
  }
}

TEST_CASE("a moving wave has one coefficient, and a clip survives the round trip") {
  const Extents size{7, 12, 10};
  const auto wave = [](Index t, Index y, Index x) {
    return static_cast<float>(
        std::cos(turn * static_cast<double>(120 * t + 105 * y + 168 * x) / 420));
  };
  detail::FourierVolume waves(size, [&](Index t) { return std::bind_front(wave, t); });
  waves.for_each([&](Index t, Index ky, Index kx) {
    CHECK(std::abs(waves.get(t, ky, kx) - (t == 2 && ky == 3 && kx == 4 ? 420.0 : 0.0)) < 1e-3);
  });
  Clip back = detail::make_tensor<float>(size[0], size[1], size[2]);
  waves.invert(back.data());
  for (Index t = 0; t < size[0]; ++t) CHECK(back(t, 5, 3) == near(wave(t, 5, 3), 1e-5));
}

TEST_CASE("a filter bank gives the sums over mirrored pixels, at any size") {
  Random random(2);
  // Image height and width, and then the kernels'. The second has many tiles.
  std::vector<std::array<Index, 4>> cases{{1, 1, 5, 5}, {701, 613, 3, 4}, {3, 2, 40, 31}};
  for (int i = 0; i < 8; ++i) {
    cases.push_back(
        {1 + random.below(80), 1 + random.below(80), 1 + random.below(12), 1 + random.below(12)});
  }
  const auto reflect = [](Index i, Index n) {
    while (i < 0 || i >= n) i = i < 0 ? -1 - i : 2 * n - 1 - i;
    return i;
  };
  for (const auto [height, width, high, wide] : cases) {
    const Picture image = white(height, width, random.bits(), 3);
    auto kernels = detail::make_tensor<float>(Index{2}, high, wide);
    for (float& weight : kernels) weight = static_cast<float>(random.normal());
    const auto maps = FilterBank(kernels)(image);
    double error = 0;
    for (Index i = 0; i < std::ssize(maps); i += 1 + height * width / 5000) {
      const Index k = i / (height * width);
      double sum = 0;
      for (Index j = 0; j < high * wide; ++j) {
        sum += double{kernels(k, j / wide, j % wide)} *
               double{image(reflect(i / width % height + j / wide - high / 2, height),
                            reflect(i % width + j % wide - wide / 2, width))};
      }
      error = std::max(error, std::abs(sum - double{maps.data()[i]}));
    }
    CHECK(error < 2e-5 * std::sqrt(high * wide));
  }
}

TEST_CASE("local luminance and contrast are the sums under the window, even beside the sun") {
  Random random(1);
  const Picture image = painted(61, 83, [&](double y, double x) {
    return y < 6 && x < 6 ? 6e4 : 1 + 0.01 * random.normal();
  });
  const LocalMaps maps = LocalContrast(7, 0.5)(image);
  for (const Index site : {7, 10, 14, 30, 50}) {
    std::array<double, 3> sums{};
    for (Index i = 0; i < 15L * 15; ++i) {
      const double r = std::hypot(i / 15 - 7, i % 15 - 7);
      const double x = image(site + i / 15 - 7, site + i % 15 - 7);
      const double w = r < 7 ? 1 + std::cos(turn * r / 14) : 0;
      sums = {sums[0] + w, sums[1] + w * x, sums[2] + w * x * x};
    }
    const double mean = sums[1] / sums[0];
    const double contrast = std::sqrt(sums[2] / sums[0] - mean * mean) / (mean + 0.5);
    CHECK(double{maps.luminance(site, site)} / mean == near(1, 1e-6));
    CHECK(double{maps.contrast(site, site)} / contrast == near(1, 2e-3));
  }
}
