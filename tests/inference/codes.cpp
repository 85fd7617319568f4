#include "planted.hpp"

TEST_CASE_TEMPLATE("lasso codes meet their conditions for any dictionary and λ", Scalar, float,
                   double) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Index d = 1 + random.below(24);
    const Index k = 1 + random.below(70);
    Exact basis = unit_atoms(d, k, seed + 100);
    if (seed % 3 == 1) basis = (basis.array() + 1.1).matrix();                  // all much alike
    if (seed % 4 == 2) basis.col(k - 1) = -basis.col(0);                        // a twin
    if (seed % 5 == 3) basis.col(k / 2) = basis.col(0) + basis.col(k / 3) / 3;  // a sum of others
    basis.col(0) *= seed % 2 == 0 ? 1 : 0.1;
    Exact x = random.normal<double>(20, d);
    x.row(0).setZero();
    x.row(1) = 3 * basis.col(0).transpose();
    for (const double lambda : {0.0, 1e-5, 0.01, 0.3, 2.0, 100.0}) {
      CAPTURE(seed);
      CAPTURE(lambda);
      const Overcomplete<Scalar> model(basis, {.lambda = lambda});
      const double rounding = 300 * double{epsilon<Scalar>} * times(x, basis).cwiseAbs().maxCoeff();
      CHECK(lasso_breach(basis, x, exact(model.encode(x)), lambda) <= 1e-4 * lambda + rounding);
    }
  }
}

TEST_CASE_TEMPLATE("lasso codes meet their conditions for atoms of any length", Scalar, float,
                   double) {
  const Exact unit = unit_atoms(32, 100, 1);
  const Exact x = Random(2).normal<double>(30, 32);
  const auto check = [&](const Exact& basis, const Exact& samples, double lambda) {
    const Overcomplete<Scalar> model(basis, {.lambda = lambda});
    const double rounding =
        300 * double{epsilon<Scalar>} * times(samples, basis).cwiseAbs().maxCoeff();
    CHECK(lasso_breach(basis, samples, exact(model.encode(samples)), lambda) <=
          1e-4 * lambda + rounding);
  };
  for (const double length : {1e-8, 1e-4, 100.0, 1e3, 1e8}) check(length * unit, x, 0.1 * length);
  const Vector<double> lengths = Eigen::ArrayXd::LinSpaced(100, -3, 3).exp();
  check(unit * lengths.asDiagonal(), x, 0.1);
  check(500 * unit.cwiseAbs(), 100 * x.cwiseAbs(), 100);  // as raw pixels are
}

TEST_CASE("for an orthonormal basis, inference is thresholding") {
  const Exact basis = orthonormalised(Random(1).normal<double>(20, 20));
  const Exact x = Random(2).normal<double>(70, 20);
  const Eigen::ArrayXXd b = times(x, basis);
  const Exact soft = b.sign() * (b.abs() - 0.7).max(0);
  const Overcomplete<double> model(basis, {.lambda = 0.7}, {.tolerance = 0});
  CHECK(gap(model.encode(x), soft) < 1e-12);
  CHECK(gap(model.with(model.sparsity(), Dynamics{}).encode(x), soft) < 1e-9);
  CHECK(gap(model.with(model.sparsity(), Pursuit{}).encode(x), (b.abs() > 0.7).select(b, 0)) <
        1e-12);
  CHECK(gap(model.with(Sparsity<Positive>{0.35, {2}}).encode(x), (b - 0.7).max(0)) < 1e-9);
  const Exact costs = (x - times(soft, basis.transpose())).rowwise().squaredNorm() / 2 +
                      0.7 * soft.cwiseAbs().rowwise().sum();
  CHECK(gap(model.cost(x), costs) < 1e-12);
}

TEST_CASE("codes scale with the samples and λ") {
  const Exact basis = unit_atoms(10, 25, 1);
  const Exact x = Random(2).normal<double>(30, 10);
  const auto codes = [&](double gain, const auto& inference) -> Exact {
    const Overcomplete<float> model(basis, {.lambda = 0.4 * gain});
    return exact(model.with(model.sparsity(), inference).encode(gain * x)) / gain;
  };
  for (const double gain : {0x1p-30, 0x1p30}) {
    CHECK(gap(codes(gain, Lasso{}), codes(1, Lasso{})) < 1e-5);
    CHECK(gap(codes(gain, Pursuit{}), codes(1, Pursuit{})) < 1e-5);
    CHECK(gap(codes(gain, Dynamics{}), codes(1, Dynamics{})) < 1e-5);
  }
}

TEST_CASE("the network follows its equation, and settles where the drive is balanced") {
  const Exact basis = unit_atoms(12, 30, 1);
  const Exact x = Random(2).normal<double>(40, 12);
  const Overcomplete<double, Signals, Cauchy> model(basis, {0.2, {.scale = 0.5}},
                                                    {.tolerance = 1e-8});
  const auto drive = [&](const Exact& samples, const Exact& a) -> Exact {
    return times(samples - times(a, basis.transpose()), basis).array() -
           0.2 * 2 * a.array() / (0.25 + a.array().square());
  };
  CHECK(drive(x, model.encode(x)).cwiseAbs().maxCoeff() < 1e-6);

  const Exact path = model.trajectory(x.topRows(1), {.time_step = 0.05, .steps = 40});
  REQUIRE(path.rows() == 41);
  Exact a = Exact::Zero(1, 30);
  for (Index step = 0; step <= 40; ++step) {
    CHECK(gap(path.row(step), a) < 1e-12);
    a += 0.05 * drive(x.topRows(1), a);
  }
  // A step that is too long for the equation is shortened.
  const Exact wild =
      model.trajectory(x.topRows(1), {.time_step = 50, .steps = 100'000, .tolerance = 1e-6});
  CHECK(drive(x.topRows(1), wild.bottomRows(1)).cwiseAbs().maxCoeff() < 1e-4);
  CHECK(check_nonlinearity(Cauchy{0.5}).passed());
}

TEST_CASE("the network finds the lasso's cost") {
  const Overcomplete<float> model(unit_atoms(30, 80, 1), {.lambda = 0.3});
  const Exact x = Random(2).normal<double>(100, 30);
  for (const float length : {1.0F, 1e-5F, 1e5F}) {
    const Overcomplete<float, Signals, Abs, Dynamics> network(length * model.basis(),
                                                              {0.3 * length});
    CHECK(gap(network.cost(x), model.cost(x)) < 1e-3);
  }
}

TEST_CASE("convolution, its adjoint and its Hebbian product are those of the matrix") {
  for (const auto& [lags, frames] : {std::pair{1, 5}, {3, 1}, {4, 9}, {3, 300}}) {
    const Exact basis = unit_atoms(lags * 2L, 3, 1);
    const Exact matrix = written_out(basis, lags, frames);
    const Convolution<double> link(basis, lags);
    const RowMatrix<double> a = Random(2).normal<double>(3, matrix.cols());
    const RowMatrix<double> r = Random(3).normal<double>(3, matrix.rows());
    RowMatrix<double> x = r;
    RowMatrix<double> c = a;
    link.synthesise(detail::view_of(a), detail::tile_of(x));
    link.correlate(detail::view_of(r), detail::tile_of(c));
    CHECK(gap(x, times(a, matrix.transpose())) < 1e-12);
    CHECK(gap(c, times(r, matrix)) < 1e-12);

    Exact hebb = 0 * basis;
    link.accumulate(detail::view_of(r), detail::view_of(a), hebb);
    const Exact change = Random(4).normal<double>(basis.rows(), 3);
    CHECK(hebb.cwiseProduct(change).sum() ==
          doctest::Approx(times(r, written_out(change, lags, frames)).cwiseProduct(a).sum()));
  }
}

TEST_CASE_TEMPLATE("space-time codes meet the lasso's conditions, at the ends too", Scalar, float,
                   double) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Index lags = 1 + random.below(5);
    const Index d = 1 + random.below(8);
    const Index frames = 1 + random.below(30);
    Exact basis = unit_atoms(lags * d, 2 + random.below(10), seed + 100);
    if (lags > 1) basis.col(0).tail(d).setZero();  // so that one code reaches no frame
    const Exact x = random.normal<double>(4, frames * d);
    const Convolutional<Scalar> model({basis, lags}, {.lambda = 0.3});
    CAPTURE(seed);
    CHECK(lasso_breach(written_out(basis, lags, frames), x, exact(model.encode(x)), 0.3) < 6e-5);
  }
}

TEST_CASE("functions of one frame give the static model's codes") {
  const Exact basis = unit_atoms(6, 15, 1);
  const RowMatrix<double> x = Random(2).normal<double>(8, 6);
  const RowMatrix<double> still = Overcomplete<double>(basis, {.lambda = 0.2}).encode(x);
  const Convolutional<double> moving({basis, 1}, {.lambda = 0.2});
  CHECK(gap(moving.encode(ConstTile<double>(x.data(), 1, 48)),
            ConstTile<double>(still.data(), 1, 120)) < 1e-12);
}

TEST_CASE("pursuit finds planted events at their times") {
  const Exact basis = unit_atoms(5L * 20, 8, 1);
  const Convolutional<double> model({basis, 5}, {.lambda = 1e-9});
  Exact a = Exact::Zero(1, 44L * 8);
  a(17L * 8 + 3) = -2;
  CHECK(gap(model.with(model.sparsity(), Pursuit{1}).encode(model.decode(a)), a) < 1e-12);
  a(19L * 8 + 6) = 1.5;
  a(30L * 8) = 1;
  CHECK(gap(model.with(model.sparsity(), Pursuit{}).encode(model.decode(a)), a) < 1e-7);
  CHECK(gap(model.with(Sparsity<Abs>{1e-3}).encode(model.decode(a)), a) < 3e-3);
}

TEST_CASE("pursuit takes the steps of its definition") {
  for (const Index lags : {1, 3}) {
    const Exact basis = 2 * unit_atoms(lags * 4, 9, 1);
    const Exact matrix = written_out(basis, lags, 10);
    const Exact x = Random(2).normal<double>(1, 40);
    Exact a = Exact::Zero(1, matrix.cols());
    for (int event = 0; event < 25; ++event) {
      const RowVector<double> c = times(x - times(a, matrix.transpose()), matrix);
      Index best = 0;
      c.cwiseAbs().maxCoeff(&best);
      a(best) += c(best) / 4;
    }
    const Convolutional<double, Signals, Abs, Pursuit> model({basis, lags}, {.lambda = 0}, {25});
    CHECK(gap(model.encode(x), a) < 1e-12);
  }
}

TEST_CASE("one variance component under a flat prior is the responses' common scale") {
  for (const double q : {0.7, 1.0, 2.0}) {
    const Exact u = 3 * Random(1).normal<double>(5, 50).array().abs() + 0.01;
    const VarianceComponents<double> model({Exact::Ones(50, 1), q}, {.lambda = 0},
                                           {.tolerance = 1e-9});
    const Eigen::ArrayXd powers =
        (u.array() / GeneralisedGaussian{q}.scale()).pow(q).rowwise().mean();
    CHECK(gap(model.encode(u), (q * powers).log() / q) < 1e-7);
  }
  // With σ = 1 and q = 2, the cost is that of a standard normal.
  const Exact u = Exact::Constant(1, 4, 1.5);
  const VarianceComponents<double> gaussians({Exact::Ones(4, 1), 2}, {.lambda = 1e3});
  CHECK(gaussians.cost(u)(0) == doctest::Approx(4 * (1.125 + std::log(2 * std::numbers::pi) / 2)));

  const VarianceComponents<float> model(unit_atoms(50, 4, 1).cwiseAbs(), {.lambda = 1});
  Exact extremes = Exact::Zero(2, 50);
  extremes(1, 0) = 1e6;
  CHECK(model.cost(extremes).allFinite());
  CHECK(model.encode(extremes).cwiseAbs().maxCoeff() < 200);
}

TEST_CASE("dictionaries and settings that make no sense are refused") {
  Exact basis = unit_atoms(6, 9, 1);
  const Overcomplete<float> model(basis, {.lambda = 1});
  CHECK_REFUSED("lambda must be from 0", Overcomplete<float>(basis, {.lambda = -1}));
  CHECK_REFUSED("lambda must be from 0", Overcomplete<float>(basis, {.lambda = NAN}));
  CHECK_REFUSED("needs its lambda", Overcomplete<float>(basis, {}));
  CHECK_REFUSED("must hold 6 values, as an atom does, but these hold 9",
                model.encode(Exact::Ones(2, 9)));
  CHECK_REFUSED("must hold 9 codes", model.decode(Exact::Ones(2, 18)));
  CHECK_REFUSED("row 0, column 0 is NaN", model.encode(Exact::Constant(2, 6, NAN)));
  CHECK_REFUSED("too large to square", model.encode(Exact::Constant(2, 6, 1e30)));
  CHECK_REFUSED("events must be", model.with(model.sparsity(), Pursuit{-1}));
  CHECK_REFUSED("tolerance must be", model.with(model.sparsity(), Lasso{-1}));
  CHECK_REFUSED("time step", model.trajectory(Exact::Ones(1, 6), {.time_step = 0}));
  CHECK_REFUSED("of one sample", model.trajectory(Exact::Ones(2, 6), {}));
  CHECK_REFUSED("scale must be", model.with(Sparsity<Cauchy>{1, {0}}));
  CHECK_REFUSED("does not have 4 frames", Convolutional<float>({basis, 4}, {.lambda = 1}));
  CHECK_REFUSED("whole frames of 3",
                Convolutional<float>({basis, 2}, {.lambda = 1}).encode(Exact::Ones(1, 10)));
  CHECK_REFUSED("exponent must be", VarianceComponents<float>({basis, 0}, {.lambda = 1}));
  CHECK_REFUSED("is empty", Overcomplete<float>(Exact(), {.lambda = 1}));
  basis.col(4).setZero();
  CHECK_REFUSED("atom 4 is zero", Overcomplete<float>(basis, {.lambda = 1}));
  basis(0, 2) = NAN;
  CHECK_REFUSED("atom 2 is not finite", Overcomplete<float>(basis, {.lambda = 1}));
}
