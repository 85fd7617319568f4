#include "support.hpp"

static_assert(std::is_aggregate_v<SignalIca::Options>);

TEST_CASE("responses have unit variance at any number of samples") {
  for (const Index count : {1000, 100'000}) {
    const Matrix<float> x = mixture<float>({laplace, uniform, laplace}, count).samples;
    CHECK(gap_to_identity(covariance(exact(SignalIca{}.fit(x).model.encode(x)))) < 1e-5);
  }
}

TEST_CASE("the layout of the samples does not change a bit") {
  const Matrix<float> x = mixture<float>(std::vector(4, laplace), 3000).samples;
  const Matrix<float> expected = SignalIca{}.fit(x).model.filters();
  Matrix<float> wide = Matrix<float>::Constant(3001, 9, NAN);
  wide.block(1, 2, 3000, 4) = x;
  Picture tensor = detail::make_tensor<float>(x.rows(), x.cols());
  detail::pixels(tensor) = x;
  CHECK(SignalIca{}.fit(RowMatrix<float>(x)).model.filters() == expected);
  CHECK(SignalIca{}.fit(wide.block(1, 2, 3000, 4)).model.filters() == expected);
  CHECK(SignalIca{}.fit(exact(x)).model.filters() == expected);
  CHECK(SignalIca{}.fit(tensor).model.filters() == expected);
}

TEST_CASE("a constant column is dropped and reported") {
  Matrix<float> x = mixture<float>(std::vector(4, laplace), 1000).sources;
  x.col(2).setConstant(0.1F);
  const auto [model, report] = SignalIca{}.fit(x);
  CHECK(report.rank == 3);
  CHECK(model.components() == 3);
  CHECK(gap(exact(model.decode(model.encode(x))), exact(x)) < 1e-4);
  CHECK(model.log_density(x).allFinite());
  CHECK_REFUSED("all the same", SignalIca{}.fit(Matrix<float>::Constant(1000, 4, 0.1F)));
}

TEST_CASE("sources are recovered whatever the channels' units") {
  const auto planted = mixture<float>({laplace, uniform, laplace}, 20'000);
  for (const Vector<float>& units :
       {Vector<float>{{1e-12F, 1, 1e6F}}, Vector<float>{{1e-25F, 1e-25F, 1e-25F}},
        Vector<float>{{1e25F, 1e25F, 1e25F}}}) {
    const auto model = SignalIca{}.fit(Matrix<float>(planted.samples * units.asDiagonal())).model;
    REQUIRE(model.components() == 3);
    CHECK(amari_distance<float>(model.filters() * units.asDiagonal(), planted.basis) < 0.02);
  }
}

TEST_CASE("a value that is not finite is refused with its place") {
  Exact x = mixture<double>(std::vector(3, laplace), 9000).samples;
  x(8000, 0) = x(4321, 2) = NAN;
  CHECK_REFUSED("row 4321, column 2 is NaN", SignalIca{}.fit(x));
  x(17, 1) = -HUGE_VAL;
  CHECK_REFUSED("row 17, column 1 is infinite", Ica<double>{}.fit(x));
  CHECK_REFUSED("too large", Ica<double>{}.fit(Exact(1e200 * x.topRows(10))));
}

TEST_CASE("sizes and options that cannot work are refused by name") {
  const Matrix<float> few = Random(1).normal<float>(9, 100);
  CHECK_REFUSED("9 samples allow at most 8", SignalIca{{.components = 10}}.fit(few));
  CHECK(SignalIca{}.fit(few).model.components() == 8);
  const Matrix<float> x = Random(1).normal<float>(100, 4);
  CHECK_REFUSED("at least 2 samples", SignalIca{}.fit(Matrix<float>(0, 4)));
  CHECK_REFUSED("no values", SignalIca{}.fit(Matrix<float>(5, 0)));
  CHECK_REFUSED("components is 5, but the samples have rank 4",
                SignalIca{{.components = 5}}.fit(x));
  CHECK_REFUSED("dimensions is 5", SignalIca{{.dimensions = 5}}.fit(x));
  CHECK_REFUSED("components is 3, but dimensions is only 2",
                SignalIca{{.components = 3, .dimensions = 2}}.fit(x));
  CHECK_REFUSED("as many components as dimensions",
                Infomax{{.components = 2, .dimensions = 3}}.fit(x));
  CHECK_REFUSED("components must be", SignalIca{{.components = 0}});
  CHECK_REFUSED("dimensions must be", SignalIca{{.dimensions = -1}});
  CHECK_REFUSED("tolerance", SignalIca{{.tolerance = NAN}});
  CHECK_REFUSED("max_iterations", SignalIca{{.max_iterations = -1}});
  CHECK_REFUSED("solver.memory", SignalIca{{.solver = {.memory = -1}}}.fit(x));
  CHECK_REFUSED("start's filters have 3 values", SignalIca{}.fit(x, Matrix<float>::Ones(2, 3)));
  CHECK_REFUSED("start has 2 filters",
                SignalIca{{.components = 3}}.fit(x, Matrix<float>::Ones(2, 4)));
  CHECK_REFUSED("does not respond", SignalIca{}.fit(x, Matrix<float>::Zero(2, 4)));
  CHECK_REFUSED("must be finite", SignalIca{}.fit(x, Matrix<float>::Constant(2, 4, NAN)));
}

TEST_CASE("dimensions default to the components but to the rank under deflation") {
  const Matrix<float> x = mixture<float>(std::vector(5, laplace), 2000).samples;
  using OneByOne = Estimator<Linear<float>, NonGaussianity<Tanh>, Deflation>;
  CHECK(SignalIca{{.components = 2}}.fit(x).report.dimensions == 2);
  CHECK(SignalIca{{.dimensions = 3}}.fit(x).model.components() == 3);
  CHECK(OneByOne{{.components = 2}}.fit(x).report.dimensions == 5);
}

TEST_CASE("the reported objective is that of the responses") {
  const Exact x = mixture<double>({laplace, uniform, laplace}, 5000).samples;
  const auto [model, report] = Estimator<Linear<float>, Kurtosis>{}.fit(x);
  const Array<double> fourth = exact(model.encode(x)).array().square().square().colwise().mean();
  CHECK(std::abs(report.objective + (fourth - 3).abs().mean() / 4) < 1e-5);
}
