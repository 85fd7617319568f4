#pragma once

#include <algorithm>
#include <cmath>

#include "striate/solver/fixed_point.hpp"

namespace striate {

/// FastICA by deflation (Hyvärinen & Oja 1997): one filter at a time takes fixed-point steps among
/// the directions that those before it have left. Units keep their order of recovery.
///
/// A unit's gradient is the length of E[z g] among the directions in which it may turn.
/// `max_iterations` holds for each unit, and the fit's gradient is the largest of theirs.
struct Deflation {
  static constexpr bool one_by_one = true;

  template <Real Scalar>
  struct State {
    Matrix<Scalar> w{};  ///< The rows before `unit` are final. Those after it are still the start.
    Index unit = 0;
    Index iterations = 0;  ///< Of this unit.
    double pace = 1;       ///< The multiple of the fixed-point step that it takes.
    Matrix<Scalar> last_move{};
    Stop outcome = Stop::converged;  ///< Of the finished units.
    Progress progress{};             ///< Of this unit, until the fit concludes.
  };

  template <ContrastProblem P>
  [[nodiscard]] State<typename P::Scalar> start(const P& problem, const Limits& limits) const {
    State<typename P::Scalar> state{.w = problem.start()};
    detail::normalise_rows(state.w);
    if (limits.max_iterations == 0) state.progress.stop = Stop::iteration_limit;
    return state;
  }

  template <ContrastProblem P, Real Scalar>
  void step(const P& problem, const Limits& limits, State<Scalar>& state) const {
    const Matrix<Scalar> found = state.w.topRows(state.unit);
    const Matrix<Scalar> w = state.w.middleRows(state.unit, 1);
    const Averages<Scalar> averages = problem.average(w, 1, {problem.samples()});
    const Matrix<Scalar> next = detail::fixed_point_step(averages, w);

    // A start may overlap the filters found. It has not converged until a step has removed that.
    Progress& progress = state.progress;
    const double before = state.iterations >= 2 ? progress.gradient : 0;
    const double overlap = (w - detail::without(w, found)).norm();
    progress.gradient = detail::without(detail::without(averages.gradient, w), found).norm();
    if (state.iterations == 0) progress.gradient += overlap;
    progress.objective = averages.value(0);
    progress.samples = problem.samples();
    ++progress.passes;

    const bool unsettled = !problem.warm() && !limits.closing_in(before, progress.gradient);
    auto verdict = limits.unless(unsettled).verdict(progress, ++state.iterations);
    if (!detail::all_finite(next)) verdict = Stop::not_finite;
    if (!verdict) return advance(state, unit_beside(next, found), found);
    if (state.iterations == 1) state.w.middleRows(state.unit, 1) = unit_beside(w, found);
    if (verdict != Stop::converged) state.outcome = *verdict;
    ++state.unit;
    state.iterations = 0;
    state.pace = 1;
    if (state.unit == problem.units() || verdict == Stop::not_finite) progress.stop = state.outcome;
  }

  template <ContrastProblem P, Real Scalar>
  Matrix<Scalar> conclude(const P& problem, State<Scalar>& state) const {
    Matrix<Scalar>& w = state.w;
    for (Index i = state.unit; i < w.rows(); ++i) {
      w.middleRows(i, 1) = unit_beside<Scalar>(w.middleRows(i, 1), w.topRows(i));
    }
    const Averages<Scalar> averages = problem.average(w, w.rows(), {problem.samples()});
    Progress& progress = state.progress;
    ++progress.passes;
    progress.objective = averages.value.mean();
    progress.gradient = 0;
    for (Index i = 0; i < w.rows(); ++i) {
      const double size =
          detail::without<Scalar>(averages.gradient.middleRows(i, 1), w.topRows(i + 1)).norm();
      if (!(size <= progress.gradient)) progress.gradient = size;
    }
    return w;
  }

 private:
  /// The row x without its parts along some orthonormal rows, at unit length. If nothing but
  /// rounding is left, any direction that is.
  template <Real Scalar>
  static Matrix<Scalar> unit_beside(const Matrix<Scalar>& x, const Matrix<Scalar>& rows) {
    const Matrix<Scalar> once = detail::without(x, rows);
    const Matrix<Scalar> twice = detail::without(once, rows);
    const Scalar length = twice.norm();
    if (length > once.norm() / 2) return twice / length;
    return complement(rows).topRows(1);
  }

  /// Moves the unit towards `target`. The plain iteration can swing between two points for ever, or
  /// creep. So once it has had time to settle, the pace comes from how the last step changed the
  /// move (Barzilai & Borwein 1988).
  template <Real Scalar>
  static void advance(State<Scalar>& state, const Matrix<Scalar>& target,
                      const Matrix<Scalar>& found) {
    const Matrix<Scalar> w = state.w.middleRows(state.unit, 1);
    const Matrix<Scalar> move = target - w;
    if (state.iterations > 10) {
      const Matrix<Scalar> change = state.last_move - move;
      const double secant = detail::dot(state.last_move, change) / detail::dot(change, change);
      state.pace *= secant > 0 ? secant : 2;
      state.pace = std::min(std::max(state.pace, 0.01), 0.2 / detail::norm(move));
    }
    state.last_move = move;
    state.w.middleRows(state.unit, 1) =
        unit_beside<Scalar>(w + static_cast<Scalar>(state.pace) * move, found);
  }
};

}  // namespace striate
