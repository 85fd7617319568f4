#include <striate/analysis.hpp>
#include <striate/io.hpp>

#include "support.hpp"

namespace {

Blocks rigid_movement(Velocity velocity, Index frames) {
  const auto stills = dead_leaves(
      {.count = 2, .size = 128, .smallest_radius = 6, .largest_radius = 60, .noise = 0.01});
  return blocks(
      sliding_window(stills, {.count = 120, .size = 20, .frames = frames, .velocity = velocity}),
      {.size = 6, .frames = frames, .count = 12'000, .preprocessing = Preprocessing::none()});
}

}  // namespace

TEST_CASE("video of one velocity gives filters that move at that velocity") {
  for (const Velocity planted : {Velocity{1, 0}, Velocity{0, -1}}) {
    const auto [model, report] = VideoIca{{.tolerance = 1e-3}}.fit(rigid_movement(planted, 5));
    CHECK(report.converged());
    CHECK(report.rank == 6 * 10);  // a block is a 6 × 10 picture, seen through a moving window
    // Each frame of a filter is the one before it, moved.
    const auto w = filter_pictures(model);
    const auto right = static_cast<Index>(planted.right);
    const auto down = static_cast<Index>(-planted.up);
    for (Index unit = 0; unit < model.components(); ++unit) {
      float worst = 0;
      for (Index i = 0; i < 4L * 5 * 5; ++i) {
        const Index t = i / 25;
        const Index y = i / 5 % 5;
        const Index x = i % 5;
        worst = std::max(worst, std::abs(w(unit, t + 1, y + down, x + right) - w(unit, t, y, x)));
      }
      CHECK(worst < 1e-4F * model.filters().row(unit).norm());
    }
    // The edges of so small a block shift the peaks of the spectra a little.
    for (const auto& bank : {measure_bank(filter_pictures(model), {.gabor = false}),
                             measure_bank(basis_pictures(model), {.gabor = false})}) {
      const Velocity found = common_velocity(bank).value_or(Velocity{});
      CHECK(std::hypot(found.right - planted.right, found.up - planted.up) < 0.05);
      // Each unit on its own: its stripes move at the part of the velocity that crosses them.
      const Column errors = column(bank, [&](const Measures& m) -> std::optional<double> {
        if (!m.peak.velocity) return std::nullopt;
        const Coordinates& f = m.peak.frequency;
        return std::abs(std::remainder(f[0] + planted.right * f[2] - planted.up * f[1], 1)) /
               *m.peak.spatial_frequency;
      });
      CHECK(median(errors).count >= 30);
      CHECK(median(errors).value.value_or(1) < 0.05);
    }
  }
}

TEST_CASE("the paper's recipe gives the first components of the whole space") {
  const Blocks x = blocks(
      moving_leaves({.leaves = {.count = 2, .size = 48, .smallest_radius = 6, .largest_radius = 24},
                     .frames = 10}),
      {.size = 4, .count = 8000});
  const auto [model, report] = VanHaterenRuderman{{.components = 20, .tolerance = 1e-3}}.fit(x);
  CHECK(report.converged());
  CHECK(report.dimensions == 64);
  CHECK(model.shape() == Shape{4, 4, 4});
  const Exact samples = exact(all_of(x));
  const Exact w = exact(model.filters());
  CHECK(gap(exact(model.basis()), times(covariance(samples), w.transpose())) < 1e-4);

  // Each response is stationary against every direction that those before it have left.
  const Exact y = exact(model.encode(x));
  const Exact z = exact(whitening<float>(x).encode(x));
  const Exact g = y.array() * (-y.array().square() / 2).exp();
  const Exact total = times(g.transpose(), z) / 8000;
  const Exact along = times(g.transpose(), y) / 8000;
  CHECK(gap_to_identity(covariance(y)) < 1e-4);
  for (Index i = 0; i < 20; ++i) {
    CHECK(total.row(i).squaredNorm() - along.row(i).head(i + 1).squaredNorm() < 1.5e-6);
  }
}

TEST_CASE("deflation recovers planted sources with any window") {
  const auto planted = mixture<float>(std::vector(12, laplace), 20'000);
  for (const Index window : {1, 5, 40}) {
    const auto fit =
        Estimator<Linear<float>, NonGaussianity<Gauss>, Deflation>{{.solver = {.window = window}}}
            .fit(planted.samples);
    CHECK(fit.report.converged());
    CHECK(fit.report.gradient <= 1e-4);
    CHECK(amari_distance(fit.model.filters(), planted.basis) < 0.02);
  }
}

TEST_CASE("a model of video keeps its shape and preprocessing when it is saved") {
  const auto clips =
      moving_leaves({.leaves = {.count = 1, .size = 40, .smallest_radius = 6, .largest_radius = 20},
                     .frames = 12});
  const Blocks x = blocks(clips, {.size = 3, .frames = 2, .frames_averaged = 2});
  const auto model = VideoIca{{.max_iterations = 3}}.fit(x).model;
  const Scratch scratch;
  save(scratch / "model.safetensors", model);
  const auto loaded = load<Linear<float, Video>>(scratch / "model.safetensors");
  CHECK(loaded.shape() == Shape{2, 3, 3});
  CHECK(loaded.domain().frames_averaged == 2);
  CHECK(loaded.domain().preprocessing == x.preprocessing());
  CHECK(loaded.encode(x) == model.encode(x));
  CHECK_REFUSED("'video'", load<Linear<float, Image>>(scratch / "model.safetensors"));
  CHECK_REFUSED("not preprocessed",
                model.encode(blocks(
                    clips, {.size = 3, .frames = 2, .preprocessing = Preprocessing::none()})));
  CHECK_REFUSED("not cubes", VideoIca{}.fit(all_of(x)));

  // Block 38·38 + 2·38 + 5 begins at frame 1, row 2 and column 5.
  const auto maps = respond(loaded, clips[0]);
  CHECK(maps.shape() == std::array<std::size_t, 4>{18, 5, 38, 38});
  CHECK(maps(7, 1, 2, 5) == doctest::Approx(model.encode(x)(38 * 38 + 2 * 38 + 5, 7)));
}
