// Each part of the main job by itself, on the built-in scenes. peers.py has the comparisons.

#include <benchmark/benchmark.h>

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

using namespace striate;

namespace {

const std::vector<Picture>& scenes() {
  static const std::vector<Picture> images = dead_leaves();
  return images;
}

/// 100,000 patches of 16×16.
const RowMatrix<float>& samples() {
  static const RowMatrix<float> rows = [] {
    RowMatrix<float> x(100'000, 256);
    patches(scenes()).write(0, Tile<float>(x.data(), x.rows(), x.cols()));
    return x;
  }();
  return rows;
}

const Linear<float, Image>& model() {
  static const auto fit = ImageIca{{.components = 160}}.fit(samples());
  return fit.model;
}

void count_flops(benchmark::State& state, Index multiplications) {
  state.counters["FLOP/s"] = benchmark::Counter(2 * static_cast<double>(multiplications),
                                                benchmark::Counter::kIsIterationInvariantRate);
}

/// One pass of 100,000 samples. The arguments are the units, and whether to use bfloat16.
template <class Scalar, class G>
void pass(benchmark::State& state) {
  const Index units = state.range(0);
  const Request request{100'000, state.range(1) != 0 ? Precision::bfloat16 : Precision::full};
  const Matrix<Scalar> x = Random(1).normal<Scalar>(request.samples, units);
  const Unmixing<Linear<Scalar>, NonGaussianity<G>> problem(as_source(x), {}, {}, {}, nullptr);
  const Matrix<Scalar> w = orthonormalised(problem.start());
  while (state.KeepRunning()) {
    auto averages = problem.average(w, units, request);
    benchmark::DoNotOptimize(averages);
  }
  count_flops(state, 2 * request.samples * units * units);
  state.SetLabel(backend<Scalar>());
}

/// One early pass of an objective, over 50,000 items in runs of 8, with 160 units.
template <class Objective>
void objective_pass(benchmark::State& state) {
  const Request request{6250, Precision::bfloat16};
  const Matrix<float> x = Random(1).normal<float>(request.samples, Index{8} * 160);
  const Unmixing<Linear<float, Sequence<>>, Objective> problem(
      as_source(x), {}, {.components = 160}, {.shape = {8, 160}}, nullptr);
  const Matrix<float> w = orthonormalised(problem.start());
  while (state.KeepRunning()) {
    auto averages = problem.average(w, 160, request);
    benchmark::DoNotOptimize(averages);
  }
}

template <class Scalar, class Objective, class Solver>
void fit(benchmark::State& state) {
  const Estimator<Linear<Scalar>, Objective, Solver> estimator{{.components = state.range(0)}};
  const RowMatrix<float>& x = samples();
  while (state.KeepRunning()) {
    const Report report = estimator.fit(x).report;
    state.counters["passes"] = report.passes;
    state.counters["gradient"] = report.gradient;
  }
}

/// 10,000 whitened patches of 12×12, and 288 atoms for them.
const Patches& whitened() {
  static const Patches all =
      patches(scenes(), {.size = 12, .count = 10'000, .preprocessing = {.whitening_cutoff = 0.39}});
  return all;
}

const Overcomplete<float, Image>& atoms() {
  static const auto fit = SparseCoding{{.components = 288, .max_iterations = 10}}.fit(whitened());
  return fit.model;
}

template <class G, class Inference>
void infer(benchmark::State& state) {
  const auto coder = atoms().with(Sparsity<G>{}.suited(1), Inference{});
  while (state.KeepRunning()) {
    auto codes = coder.encode(whitened());
    benchmark::DoNotOptimize(codes);
  }
}

/// Times `operation`, after one run that builds what it needs.
template <class Operation>
void timed(benchmark::State& state, Operation operation) {
  auto result = operation();
  while (state.KeepRunning()) {
    result = operation();
    benchmark::DoNotOptimize(result);
  }
}

}  // namespace

#define WALL_CLOCK UseRealTime()->Unit(benchmark::kMillisecond)

BENCHMARK_TEMPLATE(pass, float, Tanh)->ArgsProduct({{8, 63, 160, 512}, {0, 1}})->WALL_CLOCK;
BENCHMARK_TEMPLATE(pass, float, Gauss)->Args({160, 0})->WALL_CLOCK;
BENCHMARK_TEMPLATE(pass, double, Tanh)->ArgsProduct({{160}, {0, 1}})->WALL_CLOCK;

BENCHMARK_TEMPLATE(objective_pass, NonGaussianity<Tanh>)->WALL_CLOCK;
BENCHMARK_TEMPLATE(objective_pass, Sparsity<SmoothAbs, Subspaces>)->WALL_CLOCK;
BENCHMARK_TEMPLATE(objective_pass, Sparsity<SmoothAbs, Topography>)->WALL_CLOCK;
BENCHMARK_TEMPLATE(objective_pass, Sparsity<SmoothAbs, Bubbles>)->WALL_CLOCK;
BENCHMARK_TEMPLATE(objective_pass, Energy<SmoothAbs, Minimize>)->WALL_CLOCK;
BENCHMARK_TEMPLATE(objective_pass, Coherence<Tanh>)->WALL_CLOCK;

BENCHMARK_TEMPLATE(fit, float, NonGaussianity<Tanh>, QuasiNewton)->Arg(40)->Arg(160)->WALL_CLOCK;
BENCHMARK_TEMPLATE(fit, double, NonGaussianity<Tanh>, QuasiNewton)->Arg(160)->WALL_CLOCK;
BENCHMARK_TEMPLATE(fit, float, Likelihood<Tanh>, QuasiNewton)->Arg(160)->WALL_CLOCK;
BENCHMARK_TEMPLATE(fit, float, NonGaussianity<Tanh>, FixedPoint)->Arg(40)->WALL_CLOCK;
BENCHMARK_TEMPLATE(fit, float, NonGaussianity<Gauss>, Deflation)->Arg(15)->WALL_CLOCK;

BENCHMARK_TEMPLATE(infer, Abs, Lasso)->WALL_CLOCK;
BENCHMARK_TEMPLATE(infer, Abs, Pursuit)->WALL_CLOCK;
BENCHMARK_TEMPLATE(infer, Abs, Dynamics)->WALL_CLOCK;
BENCHMARK_TEMPLATE(infer, Cauchy, Dynamics)->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, denoise, [] { return denoise(atoms(), scenes()[0], 0.05); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, reconstruct, [] { return reconstruct(atoms(), scenes()[0]); })->WALL_CLOCK;

BENCHMARK_CAPTURE(timed, whitening, [] { return whitening<float>(samples()); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, encode, [] { return model().encode(samples()); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, log_density, [] { return model().log_density(samples()); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, sample, [] { return model().sample(100'000); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, respond, [] { return respond(model(), scenes()[0]); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, measure_bank, [] {
  return measure_bank(filter_pictures(model()));
})->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, moving_leaves, [] { return moving_leaves(); })->WALL_CLOCK;
BENCHMARK_CAPTURE(timed, dead_leaves, [] { return dead_leaves(); })->WALL_CLOCK;
