#include <striate/analysis.hpp>

#include "support.hpp"

namespace {

xt::xtensor<double, 3> noise_field(Index frames, Index side, double deviation, std::uint64_t seed) {
  auto field = detail::make_tensor<double>(frames, side, side);
  Vector<double>::Map(field.data(), std::ssize(field)) =
      deviation * Random(seed).normal<double>(std::ssize(field), 1);
  return field;
}

Measures peaking_at(double spatial, double temporal, double orientation) {
  return {.peak = {.spatial_frequency = spatial,
                   .temporal_frequency = temporal,
                   .orientation = orientation,
                   .velocity = temporal / spatial}};
}

}  // namespace

TEST_CASE("zeros, a pixel and noise get bounded Gabors that say they are poor") {
  for (const Index frames : {1, 8}) {
    for (const double deviation : {0.0, 0.01, 1.0}) {
      for (const double pixel : {0.0, 1.0}) {
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
          INFO(frames, " frames, noise ", deviation, ", pixel ", pixel, ", seed ", seed);
          auto field = noise_field(frames, 8, deviation, seed);
          field(frames / 2, 3, 5) += pixel;
          const Measures m = measure(field);
          const Gabor& g = m.fit.gabor;
          CHECK_FALSE(m.fit.good());
          CHECK(g.amplitude <= 20 * Field(field).largest());
          CHECK(std::max(std::abs(g.row - 4), std::abs(g.column - 4)) <= 8);
          CHECK(std::max({g.sigma_across, g.sigma_along, g.sigma_time}) <= 16);
          for (const auto& entry : detail::cells(m)) {
            CHECK(std::isfinite(entry.second.value_or(0)));
            if (deviation == 0) {
              CHECK(entry.second.has_value() == (entry.first == std::string("gabor_good")));
            }
          }
        }
      }
    }
  }
}

TEST_CASE("what a field does not determine is left empty") {
  const Gabor blob{
      .row = 5, .column = 6, .spatial_frequency = 0, .time = 5, .temporal_frequency = 0.2};
  const Measures flicker = measure(blob.block(12, 12, 12));
  CHECK(flicker.peak.temporal_frequency.value_or(0) == doctest::Approx(0.2).epsilon(1e-3));
  CHECK_FALSE(flicker.peak.spatial_frequency);
  CHECK_FALSE(flicker.peak.velocity);
  CHECK_FALSE(flicker.peak.orientation);

  const Peak flash =
      find_peak(Gabor{.row = 5, .column = 6, .time = 2, .sigma_time = 0.01}.block(5, 12, 12));
  CHECK(flash.spatial_frequency);
  CHECK_FALSE(flash.velocity);

  const Measures checks = measure(
      Gabor{.row = 5, .column = 6, .direction = 45, .spatial_frequency = std::sqrt(0.5)}.picture(
          12, 12));
  CHECK(checks.peak.spatial_frequency.value_or(0) == doctest::Approx(std::sqrt(0.5)).epsilon(1e-4));
  CHECK_FALSE(checks.peak.orientation);
  CHECK_FALSE(checks.bandwidths.spatial);
  CHECK_FALSE(checks.bandwidths.orientation);
}

TEST_CASE("a standing wave has no direction, and the same duration at any phase") {
  for (const double phase : {0, 45, 90}) {
    Gabor g{.row = 6,
            .column = 6,
            .direction = 30,
            .phase = phase,
            .time = 7,
            .temporal_frequency = 0.25};
    const auto one_way = g.block(15, 13, 13);
    g.direction += 180;
    const Measures m = measure(one_way + g.block(15, 13, 13));
    CHECK(m.peak.orientation.value_or(0) == doctest::Approx(30).epsilon(1e-3));
    CHECK(m.extent.duration.value_or(0) == doctest::Approx(2.355 * 2).epsilon(0.02));
    CHECK_FALSE(m.peak.direction);
    CHECK_FALSE(m.group_velocity);
  }
}

TEST_CASE("a round field has no orientation, and a rounded pixel no frequency") {
  const auto blob = [](double sigma) {
    return Gabor{.amplitude = 1 / (sigma * sigma),
                 .row = 8,
                 .column = 8,
                 .spatial_frequency = 0,
                 .sigma_across = sigma,
                 .sigma_along = sigma}
        .picture(17, 17);
  };
  const Measures m = measure(blob(1) - blob(2));
  CHECK(m.peak.spatial_frequency.value_or(0) ==
        doctest::Approx(std::sqrt(std::log(4) / 6) / std::numbers::pi).epsilon(1e-3));
  CHECK_FALSE(m.peak.orientation);
  CHECK_FALSE(m.extent.aspect_ratio);
  auto pixel = noise_field(1, 12, 1e-7, 0);
  pixel(0, 4, 4) = 1;
  CHECK_FALSE(find_peak(pixel).spatial_frequency);
}

TEST_CASE("measures do not depend on scale or threads") {
  auto bank = noise_field(6, 9, 1, 0);  // six fields without time
  const auto table = [&] {
    const Scratch scratch;
    write_csv(scratch / "bank.csv", measure_bank(bank));
    return contents(scratch / "bank.csv");
  };
  const std::string usual = table();
  CHECK(on_threads(1, table) == usual);
  CHECK(std::count(usual.begin(), usual.end(), '\n') == 7);
  const Measures before = measure_bank(bank)[3];
  for (const double scale : {0x1p-700, 0x1p700}) {
    const Measures after = measure_bank(scale * bank)[3];
    CHECK(after.peak.spatial_frequency == before.peak.spatial_frequency);
    CHECK(after.extent.length == before.extent.length);
    CHECK(after.fit.explained == before.fit.explained);
  }
  CHECK_REFUSED("height", measure_bank(bank, {.height = 1}));
  CHECK_REFUSED("has 2 axes", measure_bank(Gabor{}.picture(4, 4)));
  bank(4, 0, 0) = HUGE_VAL;
  CHECK_REFUSED("unit 4", measure_bank(bank));
}

TEST_CASE("statistics leave out, and count, the units that have no value") {
  const Column x{1, 2, std::nullopt, 3, 4};
  const Column y{2, 1, 100, 4, 3};
  CHECK(median(x).value == 2.5);
  CHECK(quantile(y, 1).value == 100);
  CHECK(regression(x, y).r.count == 4);
  CHECK(regression(x, y).r.value.value_or(0) == doctest::Approx(0.6));
  CHECK_FALSE(regression(Column(5, 0.1), y).r.value);
  CHECK_FALSE(median(Column(3)).value);

  std::vector<Measures> basis{{}, peaking_at(0.1, 0, 3)};
  std::vector<Measures> filters{{}, peaking_at(0.2, 0, 178)};
  for (const double f : {0.05, 0.1, 0.2}) {
    basis.push_back(peaking_at(f, 0.01 / std::sqrt(f), 800 * f));
    filters.push_back(peaking_at(2 * f, 0.03 / std::sqrt(f), 800 * f - 5));
  }
  const MotionStatistics s = motion_statistics(basis, filters);
  CHECK(s.spatial_ratio.value == 2);
  CHECK(s.spatial_ratio.count == 4);
  CHECK(s.temporal_ratio.value.value_or(0) == doctest::Approx(3));
  CHECK(s.filters.velocity.slope.value.value_or(0) == doctest::Approx(-1.5));
  CHECK(s.filters.velocity.r.count == 3);
  CHECK(s.orientation.value.value_or(0) == doctest::Approx(1));
  CHECK(s.orientation_gap.value == 5);
  CHECK(s.velocity.value.value_or(0) == doctest::Approx(1));
}
