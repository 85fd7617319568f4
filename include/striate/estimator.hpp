#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "striate/core/matrix_source.hpp"
#include "striate/solver/alternating.hpp"
#include "striate/solver/quasi_newton.hpp"

namespace striate {

/// The settings of an estimator. Those of its parts nest under `model`, `objective` and `solver`.
template <class Model, class Objective, class Solver>
struct EstimatorOptions {
  /// Units learned. By default `dimensions` if that is given, or else the rank of the samples.
  /// For `Overcomplete` it is twice that.
  std::optional<Index> components{};
  /// Principal directions searched. By default `components`, or the rank under `Deflation` and
  /// `ClosedForm`.
  std::optional<Index> dimensions{};
  std::uint64_t seed = 0;
  /// A fit has converged when the largest entry of its gradient is at most this.
  double tolerance = 1e-4;
  /// Under `Deflation`, for each unit. Under `Alternating`, epochs.
  Index max_iterations = 500;
  typename Model::Options model{};
  Objective objective{};
  Solver solver{};
  /// Gets the record of each iteration, on the caller's thread, and returns whether to go on.
  std::function<bool(const Iteration&)> callback{};
};

/// A model that can be fitted to an objective names the problem that this poses.
template <class Model, class Objective>
concept ModelFor = Real<typename Model::Scalar> && requires {
  typename Model::Options;
  typename Model::template Problem<Objective>;
};

namespace detail {

/// `QuasiNewton`, unless the objective names a `Solver`, or the problem an `Inference`.
template <class Model, class Objective>
auto usual_solver() {
  if constexpr (requires { typename Objective::Solver; }) {
    return typename Objective::Solver{};
  } else if constexpr (requires { typename Model::template Problem<Objective>::Inference; }) {
    return Alternating<typename Model::template Problem<Objective>::Inference>{};
  } else {
    return QuasiNewton{};
  }
}

}  // namespace detail

/// Every learner: a model of how samples are made, an objective that says what good responses look
/// like, and a solver that moves the parameters.
///
///     using Ica = Estimator<Linear<float>, NonGaussianity<Tanh>>;
///     auto [model, report] = Ica{{.components = 160}}.fit(samples);
template <class Model, class Objective,
          class Solver = decltype(detail::usual_solver<Model, Objective>())>
  requires ModelFor<Model, Objective> &&
           SolverFor<Solver, typename Model::template Problem<Objective>>
class Estimator {
  using Problem = typename Model::template Problem<Objective>;

 public:
  using Scalar = typename Model::Scalar;
  using Options = EstimatorOptions<Model, Objective, Solver>;
  /// `Model`. A generative one gains the objective's penalty and the solver's inference.
  using Fitted = detail::FittedBy<Solver, Problem>;

  Estimator() = default;

  explicit Estimator(Options options) : options_(std::move(options)) {
    const Index components = options_.components.value_or(1);
    const Index dimensions = options_.dimensions.value_or(1);
    detail::require(components >= 1, "components must be at least 1, but is ", components);
    detail::require(dimensions >= 1, "dimensions must be at least 1, but is ", dimensions);
    detail::require(options_.tolerance >= 0 && std::isfinite(options_.tolerance),
                    "tolerance must be finite and at least 0, but is ", options_.tolerance);
    detail::require(options_.max_iterations >= 0, "max_iterations must be at least 0, but is ",
                    options_.max_iterations);
  }

  [[nodiscard]] const Options& options() const { return options_; }

  /// Fits from a random start. `samples` has one sample in each row, or is a source.
  [[nodiscard]] Fit<Fitted> fit(const Samples<Scalar> auto& samples) const {
    return run(as_source(samples), nullptr);
  }

  /// Fits from a warm start: the parameters as a matrix, such as k×d filters or d×k atoms.
  [[nodiscard]] Fit<Fitted> fit(const Samples<Scalar> auto& samples,
                                const Matrix<Scalar>& start) const {
    return run(as_source(samples), &start);
  }

  /// Fits from where another fit ended. A sparse model keeps its cost, unless λ is given.
  [[nodiscard]] Fit<Fitted> fit(const Samples<Scalar> auto& samples, const Fitted& start) const {
    Estimator resumed = *this;
    if constexpr (requires { start.resume(resumed.options_.model); }) {
      start.resume(resumed.options_.model);
    }
    if constexpr (requires { Objective(start.sparsity()).lambda; }) {
      if (!options_.objective.lambda) resumed.options_.objective = start.sparsity();
    }
    return resumed.fit(samples, Problem::parameters(start));
  }

 private:
  [[gnu::cold]] Fit<Fitted> run(const SampleSource<Scalar> auto& source,
                                const Matrix<Scalar>* start) const {
    const auto seconds = [began = std::chrono::steady_clock::now()] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    };
    constexpr bool one_by_one = requires { requires Solver::one_by_one; };
    const Setup setup{options_.components, options_.dimensions, options_.seed, one_by_one};
    const Limits limits{options_.tolerance, options_.max_iterations};
    const Problem problem(source, options_.objective, setup, options_.model, start);
    const Solver& solver = options_.solver;

    Report report;
    auto state = solver.start(problem, limits);
    Progress& progress = state.progress;
    while (!progress.stop) {
      solver.step(problem, limits, state);
      report.history.push_back({progress, report.iterations() + 1, seconds()});
      const bool go_on = !options_.callback || options_.callback(report.history.back());
      if (!go_on && !progress.stop) progress.stop = Stop::callback;
    }
    report.stop = *progress.stop;
    Fitted model = problem.finish(solver.conclude(problem, state), report);
    report.objective = progress.objective;
    report.gradient = progress.gradient;
    report.passes = progress.passes;
    report.backend = backend<Scalar>();
    report.seconds = seconds();
    return {std::move(model), std::move(report)};
  }

  Options options_;
};

}  // namespace striate
