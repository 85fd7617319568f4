#pragma once

#include "striate/solver/geometry.hpp"
#include "striate/solver/solver.hpp"

namespace striate {
namespace detail {

/// E[g′]w − E[z g] for each filter: Newton's step for independent responses, before it is scaled
/// to unit length. With oriented averages it points along w, so rows do not flip at every step.
template <Real Scalar>
Matrix<Scalar> fixed_point_step(const Averages<Scalar>& averages, const Matrix<Scalar>& w) {
  return averages.curvature.asDiagonal() * w - averages.gradient;
}

}  // namespace detail

/// Symmetric FastICA (Hyvärinen 1999): every filter takes the fixed-point step, and together they
/// are made orthonormal again. Every pass is on all samples at full precision.
struct FixedPoint {
  template <Real Scalar>
  struct State {
    Matrix<Scalar> w{};
    Matrix<Scalar> next{};  ///< Where the step leads, not yet orthonormal.
    Index iterations = 0;
    Progress progress{};
  };

  template <ContrastProblem P>
  [[nodiscard]] State<typename P::Scalar> start(const P& problem, const Limits& limits) const {
    State<typename P::Scalar> state{.next = problem.start()};
    arrive(problem, limits, state);
    return state;
  }

  template <ContrastProblem P>
  void step(const P& problem, const Limits& limits, State<typename P::Scalar>& state) const {
    ++state.iterations;
    arrive(problem, limits, state);
  }

  template <Real Scalar>
  Matrix<Scalar> conclude(const auto& /*problem*/, State<Scalar>& state) const {
    return state.w;
  }

 private:
  template <class P, Real Scalar>
  static void arrive(const P& problem, const Limits& limits, State<Scalar>& state) {
    using Rotations = detail::Rotations<Scalar>;
    const Matrix<Scalar> frame = Rotations::frame(state.next);
    state.w = frame.topRows(problem.units());
    const Averages<Scalar> averages = problem.average(state.w, problem.units(), {problem.samples()});
    state.next = detail::fixed_point_step(averages, state.w);

    Progress& progress = state.progress;
    progress.objective = averages.value.mean();
    progress.gradient =
        Rotations::size(Rotations::gradient(product(averages.gradient, frame.transpose())));
    progress.samples = problem.samples();
    ++progress.passes;
    progress.stop = limits.verdict(progress, state.iterations);
    if (!detail::all_finite(state.next)) progress.stop = Stop::not_finite;
  }
};

}  // namespace striate
