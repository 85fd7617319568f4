// Every valid pairing of objective and solver recovers planted sources.

#include "support.hpp"

namespace {

template <class Scalar, class Objective, class Solver>
void check_recovery(const std::vector<Distribution>& sources) {
  for (const std::uint64_t seed : {0U, 1U, 2U}) {
    const auto planted = mixture<Scalar>(sources, 20'000, seed);
    const auto [model, report] =
        Estimator<Linear<Scalar>, Objective, Solver>{{.seed = seed}}.fit(planted.samples);
    const std::string outcome = report.message();
    INFO(std::string(__PRETTY_FUNCTION__), " seed ", seed, ": ", outcome);
    CHECK(report.converged());
    CHECK(report.gradient <= 1e-4);
    CHECK(report.gaussian_components.empty());
    CHECK(amari_distance(model.filters(), planted.basis) < 0.03);
    const Exact y = exact(model.encode(planted.samples));
    CHECK(gap(covariance(y).diagonal(), Vector<double>::Ones(y.cols())) < 1e-4);
    CHECK(gap(exact(model.decode(y)), exact(planted.samples)) < 1e-3);
  }
}

template <class Solver>
void check_contrasts() {
  const std::vector mixed{laplace, uniform, laplace, uniform, laplace};
  check_recovery<float, NonGaussianity<Tanh>, Solver>(mixed);
  check_recovery<double, NonGaussianity<Tanh>, Solver>(mixed);
  check_recovery<float, NonGaussianity<Gauss>, Solver>(mixed);
  check_recovery<float, Kurtosis, Solver>(mixed);
  check_recovery<float, NonGaussianity<Skew>, Solver>(std::vector(4, Distribution::exponential));
}

/// 2 of 6 directions are not Gaussian.
template <class Solver>
void check_partial_set() {
  const auto planted =
      mixture<float>({laplace, uniform, gaussian, gaussian, gaussian, gaussian}, 50'000);
  using Partial = Estimator<Linear<float>, NonGaussianity<Tanh>, Solver>;
  const auto [model, report] = Partial{{.components = 2, .dimensions = 6}}.fit(planted.samples);
  CHECK(report.converged());
  const Exact overlap = times(exact(model.filters()), exact(planted.basis)).cwiseAbs();
  CHECK(overlap.leftCols(2).colwise().maxCoeff().minCoeff() > 0.99);
}

}  // namespace

TEST_CASE("QuasiNewton recovers planted sources") { check_contrasts<QuasiNewton>(); }
TEST_CASE("FixedPoint recovers planted sources") { check_contrasts<FixedPoint>(); }
TEST_CASE("Deflation recovers planted sources") { check_contrasts<Deflation>(); }

TEST_CASE("likelihoods recover the sources that they expect") {
  check_recovery<float, Likelihood<Tanh>, QuasiNewton>(std::vector(5, laplace));
  check_recovery<double, Likelihood<Tanh>, QuasiNewton>(std::vector(5, laplace));
  check_recovery<float, Likelihood<Cube>, QuasiNewton>(std::vector(5, uniform));
}

TEST_CASE("each solver finds a partial set") {
  check_partial_set<QuasiNewton>();
  check_partial_set<FixedPoint>();
  check_partial_set<Deflation>();
}

TEST_CASE_TEMPLATE("a fit through every stage has the gradient that it reports", Scalar, float,
                   double) {
  std::vector sources(40, laplace);
  std::fill_n(sources.begin(), 10, uniform);
  const auto planted = mixture<Scalar>(sources, 24'000);
  for (const Index iterations : {3, 500}) {
    const auto [model, report] = Ica<Scalar>{{.max_iterations = iterations}}.fit(planted.samples);
    CHECK(report.history.front().samples < 24'000);
    CHECK(std::abs(report.gradient - tanh_gradient(exact(model.encode(planted.samples)))) < 2e-6);
    CHECK(report.converged() == (iterations == 500));
    CHECK((amari_distance(model.filters(), planted.basis) < 0.01) == (iterations == 500));
  }
}

TEST_CASE("one seed gives the same bits on 1 and 2 and 5 threads") {
  const Matrix<float> x = mixture<float>(std::vector(36, laplace), 20'000).samples;
  const auto check = [&](const auto& estimator) {
    const auto responses = [&] { return estimator.fit(x).model.encode(x); };
    const Matrix<float> alone = on_threads(1, responses);
    for (const int threads : {2, 5}) CHECK(on_threads(threads, responses) == alone);
  };
  check(SignalIca{});
  check(Infomax{});
  check(FastIca{{.max_iterations = 5}});
  check(Estimator<Linear<float>, NonGaussianity<Tanh>, Deflation>{{.components = 3}});
}
