#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/inference/atoms.hpp"
#include "striate/inference/largest.hpp"

namespace striate::detail {

/// The lasso of one sample by coordinate descent on the residual r = x − Da. Each code touches only
/// its own frames, so the work grows in proportion to a movie's length.
///
/// A round takes all correlations Dᵀr as one product, admits in each frame the codes that most want
/// to leave zero (so many that the active ones could double), and sweeps a few times over those
/// that are in play.
template <Real Scalar>
class CoordinateDescent {
 public:
  explicit CoordinateDescent(const Atoms<Scalar>& atoms) : atoms_(&atoms) {}

  /// Improves `a` until no correlation is more than `slack` from where it should be.
  void solve(ConstTile<Scalar> x, Scalar lambda, Scalar slack, Index rounds, Tile<Scalar> a) {
    residual_.resize(1, x.cols());
    c_.resize(1, a.cols());
    for (Index round = 0; round < rounds; ++round) {
      if (round % 64 == 0) {  // rounding gathers in the residual
        atoms_->synthesise(view_of(a), tile_of(residual_));
        residual_ = x - residual_;
      }
      atoms_->correlate(view_of(residual_), tile_of(c_));
      if (choose(a.data(), lambda, slack) <= slack) return;
      for (Index sweep = 0; sweep < std::min<Index>(2 + round / 2, 10); ++sweep) {
        for (const Code& code : in_play_) move(code, lambda, a(code.number));
      }
    }
  }

 private:
  /// The part of a unit that lies within the sample.
  struct Code {
    Index number;
    const Scalar* atom;
    Scalar* residual;
    Index values;
    Scalar energy;
  };

  /// Puts codes in play, and returns the largest breach of the conditions.
  Scalar choose(const Scalar* a, Scalar lambda, Scalar slack) {
    const Index k = atoms_->units();
    const Scalar* c = c_.data();
    in_play_.clear();
    Scalar breach = 0;
    for (Index row = 0; row < c_.size(); row += k) {
      const Index earlier = std::ssize(in_play_);
      for (Index j = row; j < row + k; ++j) {
        if (a[j] == 0) continue;
        breach = std::max(breach, std::abs(c[j] - std::copysign(lambda, a[j])));
        in_play_.push_back(code(j));
        c_(j) = 0;
      }
      for (Index room = 4 + std::ssize(in_play_) - earlier; room > 0; --room) {
        const Index i = largest<Scalar>(k, [here = c + row, bound = lambda + slack](auto j) {
          return std::abs(here[j]) - bound;
        });
        if (i < 0) break;
        breach = std::max(breach, 2 * slack);
        in_play_.push_back(code(row + i));
        c_(row + i) = 0;
      }
    }
    return breach;
  }

  Code code(Index number) {
    const Index d = atoms_->frame();
    const Index begin = (number / atoms_->units() - atoms_->lags() + 1) * d;
    const Index first = std::max<Index>(begin, 0);
    const Index values = std::min(begin + atoms_->lags() * d, residual_.size()) - first;
    const Scalar* atom = atoms_->basis().col(number % atoms_->units()).data() + first - begin;
    return {number, atom, residual_.data() + first, values, dot(atom, atom, values)};
  }

  /// To the code's own minimum.
  static void move(const Code& code, Scalar lambda, Scalar& a) {
    const Scalar step = 1 / code.energy;
    const Scalar z = a + step * dot(code.atom, code.residual, code.values);
    const Scalar next = z - std::clamp(z, -step * lambda, step * lambda);
    if (next != a) add_scaled(a - next, code.atom, code.residual, code.values);
    a = next;
  }

  const Atoms<Scalar>* atoms_;
  RowMatrix<Scalar> residual_, c_;
  std::vector<Code> in_play_;
};

}  // namespace striate::detail
