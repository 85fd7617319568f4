// Gratings and two-bar stimuli, on units whose answers are known.

#include <numbers>
#include <striate/analysis.hpp>

#include "support.hpp"

namespace {

/// Linear units with these fields.
Units linear_units(const Shape& shape, const std::vector<Field>& fields) {
  Exact w(volume(shape), std::ssize(fields));
  for (Index j = 0; const auto& field : fields) w.col(j++) = field.largest() * field.values();
  return {shape, [w](const RowMatrix<double>& x) -> Exact { return product(x, w).array() + 7; }};
}

Units from_zero(const Units& units) {
  return {units.shape, [units](const RowMatrix<double>& x) { return units.evoked(x); }};
}

}  // namespace

TEST_CASE("phase tuning tells a filter, its square and a quadrature pair apart") {
  Gabor even{.row = 7.5, .column = 7.5, .direction = 30, .sigma_across = 2.5, .sigma_along = 2.5};
  Gabor odd = even;
  odd.phase = 90;
  const Units filters = linear_units({16, 16}, {even.picture(16, 16), odd.picture(16, 16)});

  const PhaseTuning linear = phase_tuning(filters)[0];
  CHECK(linear.best.direction == 30);
  CHECK(linear.best.spatial_frequency == doctest::Approx(0.25));
  CHECK(std::abs(linear.f1_over_f0.value() - std::numbers::pi / 2) < 0.03);
  CHECK(linear.invariance == 0);

  const PhaseTuning square = phase_tuning(subspace_energies(from_zero(filters), 1))[0];
  CHECK(square.f1_over_f0.value() < 1e-9);
  CHECK(square.f2_over_f0.value() == doctest::Approx(1));
  CHECK(square.invariance.value() < 0.04);

  const PhaseTuning energy = phase_tuning(subspace_energies(from_zero(filters), 2))[0];
  CHECK(energy.best.direction == 30);
  CHECK(energy.f1_over_f0.value() < 1e-9);
  CHECK(energy.invariance.value() > 0.99);

  const Units silent = linear_units({4, 4}, {xt::zeros<double>({4, 4})});
  CHECK_FALSE(phase_tuning(silent)[0].f1_over_f0.has_value());
  CHECK_FALSE(angle_tuning(silent)[0].conjunction().has_value());
  CHECK_REFUSED("groups of 3 do not divide 2", phase_tuning(subspace_energies(filters, 3)));
}

TEST_CASE("a moving unit prefers its own direction") {
  const Gabor moving{
      .row = 3.5, .column = 3.5, .direction = 225, .time = 1.5, .temporal_frequency = 0.25};
  const Grating best = phase_tuning(linear_units({4, 8, 8}, {moving.block(4, 8, 8)}))[0].best;
  CHECK(best.direction == 225);
  CHECK(best.temporal_frequency == 0.25);
}

TEST_CASE("two bars find the corner that a product signals, and no conjunction in a filter") {
  // Two arms, away from the vertex where they would overlap.
  const auto arm = [](double direction, double row, double column) {
    return TwoBars{row, column, direction, 0, 1, 0}.picture(11, 11);
  };
  const Units filters = from_zero(linear_units({11, 11}, {arm(0, 7, 6), arm(90, 4, 3)}));
  const AngleTuning corner = angle_tuning(pair_products(filters))[0];
  CHECK(corner.best.row == 7);
  CHECK(corner.best.column == 3);
  CHECK(corner.best.angle() == 90);
  CHECK(corner.conjunction().value() > 0.99);
  CHECK(corner.responses(0, 3) == corner.response);
  CHECK(std::abs(corner.responses(0, 6)) < 0.01 * corner.response);

  for (const AngleTuning& unit : angle_tuning(filters)) {
    CHECK(std::abs(unit.conjunction().value()) < 1e-9);
  }
  for (const AngleTuning& unit : angle_tuning(subspace_energies(filters, 1))) {
    CHECK(unit.conjunction().value() <= 0.5 + 1e-9);
  }
}
