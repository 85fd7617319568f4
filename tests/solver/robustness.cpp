#include "support.hpp"

namespace {

template <class Solver>
using IcaBy = Estimator<Linear<float>, NonGaussianity<Tanh>, Solver>;

/// Its slope is the wrong way round.
struct Backwards {
  void operator()(Block<float>& block) const {
    block.apply(Tanh{});
    block.slope *= -1;
  }
};

struct Overflowing {
  template <class T>
  Derivatives<T> operator()(const T& y) const {
    const T huge = y * y * 1e30 * 1e30;
    return {huge, huge, huge};
  }
};

}  // namespace

TYPE_TO_STRING(QuasiNewton);
TYPE_TO_STRING(FixedPoint);
TYPE_TO_STRING(Deflation);

TEST_CASE_TEMPLATE("a start with two equal rows ends orthogonal", Solver, QuasiNewton, FixedPoint,
                   Deflation) {
  const auto planted = mixture<float>(std::vector(4, laplace), 5000);
  Matrix<float> start = Random(1).normal<float>(4, 4);
  start.row(1) = start.row(0).array() + 1e-8F;
  for (const Index iterations : {0, 1, 500}) {
    const auto [model, report] =
        IcaBy<Solver>{{.max_iterations = iterations}}.fit(planted.samples, start);
    CHECK(gap_to_identity(covariance(exact(model.encode(planted.samples)))) < 1e-4);
    CHECK(report.converged() == (iterations == 500));
  }
  CHECK(amari_distance(Infomax{}.fit(planted.samples, start).model.filters(), planted.basis) <
        0.03);
}

TEST_CASE_TEMPLATE("a warm start goes on from where a fit ended", Solver, QuasiNewton, FixedPoint,
                   Deflation) {
  const Matrix<float> x = mixture<float>(std::vector(5, laplace), 8000).samples;
  const auto first = IcaBy<Solver>{{.tolerance = 2e-5}}.fit(x);
  const auto second = IcaBy<Solver>{{.seed = 1}}.fit(x, first.model);
  CHECK(first.report.iterations() < 60);  // though tanh flips a Laplace unit at each plain step
  CHECK(second.report.converged());
  CHECK(second.report.iterations() == (std::same_as<Solver, Deflation> ? 5 : 0));
  CHECK(gap(exact(second.model.filters()), exact(first.model.filters())) < 1e-4);
}

TEST_CASE_TEMPLATE("the stop reason is the true one", Solver, QuasiNewton, FixedPoint, Deflation) {
  const Matrix<float> x =
      mixture<float>({laplace, laplace, gaussian, gaussian, gaussian, gaussian}, 10'000).samples;
  const Report full = IcaBy<Solver>{}.fit(x).report;
  CHECK(full.converged() == (full.gradient <= 1e-4));
  CHECK(full.gaussian_components.size() == 4);

  const Report capped = IcaBy<Solver>{{.max_iterations = 2}}.fit(x).report;
  CHECK(capped.stop == Stop::iteration_limit);
  CHECK(capped.iterations() <= (std::same_as<Solver, Deflation> ? 12 : 2));
  CHECK(capped.gradient > 1e-4);
  CHECK(capped.message().find("max_iterations") != std::string::npos);

  std::vector<Index> seen;
  const auto three = [&](const Iteration& now) {
    seen.push_back(now.number);
    return now.number < 3;
  };
  const auto stopped = IcaBy<Solver>{{.callback = three}}.fit(x);
  CHECK(stopped.report.stop == Stop::callback);
  CHECK(seen == std::vector<Index>{1, 2, 3});
  CHECK(gap_to_identity(covariance(exact(stopped.model.encode(x)))) < 1e-4);

  const auto overflow = Estimator<Linear<float>, NonGaussianity<Overflowing>, Solver>{}.fit(x);
  CHECK(overflow.report.stop == Stop::not_finite);
  CHECK(overflow.model.filters().allFinite());
}

TEST_CASE_TEMPLATE("a random start that happens to be stationary is not an answer", Solver,
                   QuasiNewton, FixedPoint, Deflation) {
  const auto planted = mixture<float>({uniform, laplace}, 1000, 8);
  double worst = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const auto fit = IcaBy<Solver>{{.seed = seed}}.fit(planted.samples);
    worst = std::max(worst, amari_distance(fit.model.filters(), planted.basis));
  }
  CHECK(worst < 0.1);
}

TEST_CASE("a likelihood resumes where it ended") {
  const Matrix<float> x = mixture<float>(std::vector(5, laplace), 8000).samples;
  const Report resumed = Infomax{}.fit(x, Infomax{{.tolerance = 2e-5}}.fit(x).model).report;
  CHECK(resumed.converged());
  CHECK(resumed.iterations() == 0);
}

TEST_CASE("a partial set is not cut down to be a start") {
  const Matrix<float> x = mixture<float>(std::vector(6, laplace), 8000).samples;
  const SignalIca partial{{.components = 2, .dimensions = 6}};
  const auto first = partial.fit(x);
  CHECK_REFUSED("set dimensions", SignalIca{}.fit(x, first.model));
  CHECK(partial.fit(x, first.model).report.objective == doctest::Approx(first.report.objective));
  const auto reduced = SignalIca{{.components = 3}}.fit(x.topRows(4000)).model;
  CHECK(SignalIca{}.fit(x.bottomRows(4000), reduced).report.converged());
}

TEST_CASE("a wrong derivative stalls and says so") {
  const Matrix<float> x = mixture<float>(std::vector(3, laplace), 2000).samples;
  CHECK_FALSE(Estimator<Linear<float>, Backwards>{}.fit(x).report.converged());
  CHECK(Estimator<Linear<float>, Backwards>{}.fit(x).report.stop == Stop::stalled);
}

TEST_CASE("double reaches a far smaller tolerance") {
  const Exact x = mixture<double>({laplace, uniform, laplace}, 5000).samples;
  const auto [model, report] = Ica<double>{{.tolerance = 1e-12}}.fit(x);
  CHECK(report.converged());
  CHECK(tanh_gradient(model.encode(x)) < 2e-12);
}

TEST_CASE("defaults converge on random problems") {
  Random random(7);
  for (std::uint64_t trial = 0; trial < 60; ++trial) {
    std::vector<Distribution> sources(static_cast<std::size_t>(1 + random.below(12)));
    for (Distribution& source : sources) source = static_cast<Distribution>(random.below(4));
    const Matrix<float> x = mixture<float>(sources, 200 + random.below(6000), trial).samples;
    const auto [model, report] = SignalIca{{.seed = trial}}.fit(x);
    const std::string outcome = report.message();
    INFO("trial ", trial, ": ", outcome);
    CHECK(report.converged());
    CHECK(tanh_gradient(exact(model.encode(x))) < 1.02e-4);
    CHECK(Infomax{{.seed = trial}}.fit(x).report.converged());
  }
}

TEST_CASE("many sub-Gaussian sources are not lost among chance outliers") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const auto planted = mixture<float>(std::vector(64, uniform), 8000, seed);
    const auto fit = SignalIca{{.seed = seed}}.fit(planted.samples);
    CHECK(amari_distance(fit.model.filters(), planted.basis) < 0.01);
  }
}

TEST_CASE("sorted samples give the same sources") {
  auto planted = mixture<float>({laplace, uniform, laplace, uniform}, 40'000);
  std::sort(planted.sources.col(0).begin(), planted.sources.col(0).end());
  const auto fit = SignalIca{}.fit(product(planted.sources, planted.basis.transpose()));
  CHECK(amari_distance(fit.model.filters(), planted.basis) < 0.01);
  CHECK(fit.report.passes < 15);
}

TEST_CASE("a solver's state is a value that can be resumed") {
  const Matrix<float> x = mixture<float>(std::vector(6, laplace), 9000).samples;
  const Unmixing<Linear<float>, NonGaussianity<Tanh>> problem(as_source(x), {}, {}, {}, nullptr);
  const QuasiNewton solver;
  const Limits limits{1e-4, 500};
  auto state = solver.start(problem, limits);
  for (int i = 0; i < 3; ++i) solver.step(problem, limits, state);
  auto copy = state;
  while (!state.progress.stop) solver.step(problem, limits, state);
  while (!copy.progress.stop) solver.step(problem, limits, copy);
  CHECK(solver.conclude(problem, state) == solver.conclude(problem, copy));
}
