#include "support.hpp"

TEST_CASE_TEMPLATE("PCA whitening finds planted axes", Scalar, float, double) {
  const Exact axes = orthonormalised(Random(1).normal<double>(3, 3));
  const Exact z =
      whitening<double>(Random(2).normal<double>(500, 3)).encode(Random(2).normal<double>(500, 3));
  for (const Vector<double>& deviations :
       {Vector<double>{{3, 2, 1}}, Vector<double>{{100, 1, 0.02}}}) {
    const Matrix<Scalar> x = (times(z * deviations.asDiagonal(), axes).array() + 5).cast<Scalar>();
    const auto white = whitening<Scalar>(x);
    CHECK(white.rank == 3);
    CHECK(gap_to_identity(covariance(exact(white.encode(x)))) < 2e-3);
    const Exact lengths = times(axes, exact(white.basis)).cwiseAbs();
    CHECK(gap_to_identity(lengths * deviations.cwiseInverse().asDiagonal()) < 1e-3);
    CHECK(gap(exact(white.decode(white.encode(x))), exact(x)) < 1e-3);
  }
}

TEST_CASE("ZCA that keeps 2 of 3 dimensions gives a projector") {
  const Exact x = mixture<double>({laplace, uniform, gaussian}, 2000).samples;
  const auto zca = whitening<double>(x, {.kind = WhiteningKind::zca, .dimensions = 2});
  const Exact c = covariance(zca.encode(x));
  CHECK(c.rows() == 3);
  CHECK(gap(times(c, c), c) < 1e-10);
  CHECK(std::abs(c.trace() - 2) < 1e-10);
  CHECK(gap(zca.filters, zca.filters.transpose()) < 1e-10);
  CHECK_REFUSED("rank 3", whitening<double>(x, {.dimensions = 4}));
  CHECK_REFUSED("at least 1", whitening<double>(x, {.dimensions = 0}));
}

TEST_CASE_TEMPLATE("the rank is found whatever the units and the offset", Scalar, float, double) {
  Random random(5);
  for (int trial = 0; trial < 40; ++trial) {
    const Index width = 2 + random.below(12);
    const Index rank = 1 + random.below(width);
    const Exact mixing = orthonormalised(random.normal<double>(rank, width));
    Exact x = times(random.normal<double>(400, rank), mixing);
    for (Index j = 0; j < width; ++j) {
      const double unit = trial % 2 == 0 ? 1 : std::pow(10, 12 * random.uniform() - 9);
      x.col(j) = unit * (x.col(j).array() / x.col(j).norm() * 20 + (trial % 3 == 0 ? 3000 : 0));
    }
    const Matrix<Scalar> samples = x.cast<Scalar>();
    const auto white = whitening<Scalar>(samples);
    CAPTURE(trial);
    CHECK(white.rank == rank);
    CHECK(whitening<double>(samples).rank == rank);
    CHECK(gap_to_identity(covariance(exact(white.encode(samples)))) < 1e-3);
  }
}

TEST_CASE("an exact constraint among expanded terms is removed with no ridge") {
  Exact x(1000, 5);
  for (Index i = 0; i < x.rows(); ++i) {
    const double s = std::sin(static_cast<double>(i) / 50);
    const double c = std::cos(static_cast<double>(i) / 50);
    x.row(i) << s, c, s * s, s * c, c * c;
  }
  const auto white = whitening<double>(x);
  CHECK(white.rank == 4);
  CHECK(gap_to_identity(covariance(white.encode(x))) < 1e-10);
}
