#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/core/vectors.hpp"
#include "striate/core/weighted_sum.hpp"
#include "striate/inference/largest.hpp"

namespace striate::detail {

/// The lasso of one sample, by an active set: minimise ½aᵀGa − bᵀa + λ‖a‖₁.
///
/// At the minimum the correlations c = b − Ga are λ · sign(aᵢ) for active atoms, and at most λ in
/// size for the others. An atom that breaks this moves until it holds, while the active ones move
/// so that it goes on holding for them; any that reaches zero leaves. This is the method of
/// Goldfarb & Idnani (1983) on the lasso's dual. The cost falls at each step, so it ends, and atoms
/// that depend on each other do no harm.
///
/// One vector y holds c for the atoms that are not active, and Gᵢᵢaᵢ, which has the same units, for
/// those that are. When atom j moves by t, y moves by −t Mⱼ, with M the Gram matrix swept on the
/// active set. Entering or leaving changes M by
///
///     −vvᵀ/Mⱼⱼ ∓ 2Gⱼⱼeⱼeⱼᵀ,   v = Mⱼ ∓ Gⱼⱼeⱼ.
///
/// So only the v are kept, and a column of M is a weighted sum of them. There is no triangular
/// solve, and all work is on whole vectors in the first-level cache.
template <Real Scalar>
class Pivoting {
 public:
  explicit Pivoting(const Matrix<Scalar>& gram)
      : gram_(&gram),
        k_(gram.rows()),
        y_(k_),
        m_(k_),
        open_(k_),
        energy_(gram.diagonal()),
        inverse_(energy_.cwiseInverse()) {}

  /// Moves `a` from zero until no correlation is more than `slack` from where it should be. Returns
  /// whether it got there; if not, rounding was in the way. `strongest` is the largest |b|.
  bool solve(const Scalar* b, Scalar strongest, Scalar lambda, Scalar slack, Scalar* a) {
    // Fewer atoms come and go if a small λ is approached by way of larger ones.
    for (lambda_ = strongest / 6; lambda > 0 && lambda_ > 4 * std::max(lambda, slack);
         lambda_ /= 6) {
      restart(b, a);
      advance(b, lambda_ / 5, a);
    }
    lambda_ = lambda;
    // Each round begins from the true correlations, which mends the last one's rounding.
    Scalar breach = restart(b, a);
    if (!(cost(b) <= 0)) {
      std::fill_n(a, k_, 0);
      breach = restart(b, a);
    }
    for (int round = 0; round < 16 && !(breach <= slack); ++round) {
      const double before = cost(b);
      kept_ = ConstValues<Scalar>(a, k_);
      advance(b, slack, a);
      breach = restart(b, a);
      if (cost(b) <= before + 1e-3 * std::abs(before)) continue;
      std::copy_n(kept_.data(), k_, a);
      return false;
    }
    return breach <= slack;
  }

 private:
  using Column = Vector<Scalar>;
  using Terms = std::vector<Weighted<Scalar>>;

  /// Empties the active set, lists the codes that are not zero in `terms_`, and returns the largest
  /// breach of the conditions.
  Scalar restart(const Scalar* b, const Scalar* a) {
    active_.clear();
    pivots_.clear();
    terms_.clear();
    for (Index j = 0; j < k_; ++j) {
      if (a[j] != 0) terms_.push_back({j, a[j]});
    }
    weighted_sum(terms_, gram_->data(), k_, k_, y_.data());
    y_ = ConstValues<Scalar>(b, k_) - y_;
    open_.setOnes();
    Scalar breach = y_.cwiseAbs().maxCoeff() - lambda_;
    for (const auto& [j, value] : terms_) {
      breach = std::max(breach, std::abs(y_(j) - std::copysign(lambda_, value)));
    }
    return breach;
  }

  /// After a restart: the most that the cost can be, given the rounding of large codes that cancel.
  [[nodiscard]] double cost(const Scalar* b) const {
    double sum = 0;
    for (const auto& [j, value] : terms_) {
      sum += double{lambda_ * std::abs(value) - value * (b[j] + y_(j)) / 2 +
                    4 * epsilon<Scalar> * value * value * energy_(j)};
    }
    return sum;
  }

  /// After a restart: makes the codes active again, and admits atoms until none wants to enter.
  void advance(const Scalar* b, Scalar slack, Scalar* a) {
    const auto resume = [&] {
      for (const auto& [j, value] : Terms(terms_)) settle(j, value);
    };
    const auto write = [&] {
      std::fill_n(a, k_, 0);
      for (const auto& [j, sign] : active_) a[j] = sign * y_(j) < 0 ? 0 : y_(j) * inverse_(j);
    };
    resume();
    for (Index moves = 0; moves < 16 * k_; ++moves) {
      const Index j = entrant(slack);
      if (j < 0) break;
      settle(j, 0);
      if (std::ssize(pivots_) <= 2 * std::ssize(active_) + 32) continue;
      write();  // and forget the pivots of atoms that have come and gone
      restart(b, a);
      resume();
    }
    write();
  }

  /// The atom that most wants to enter.
  [[nodiscard]] Index entrant(Scalar slack) const {
    return largest<Scalar>(k_, [y = y_.data(), open = open_.data(), bound = lambda_ + slack / 2](
                                   auto j) { return open[j] * std::abs(y[j]) - bound; });
  }

  /// Moves an atom that is not active from `value`, until it is active or rests at zero.
  void settle(Index j, Scalar value) {
    // Without a penalty, codes pass through zero freely.
    const Scalar sign = lambda_ > 0 ? std::copysign(Scalar{1}, value != 0 ? value : y_(j)) : 0;
    const Scalar way = std::copysign(Scalar{1}, y_(j) - sign * lambda_);
    while (true) {
      column(j);
      // If the active atoms span this one, its correlation stays put, and it can only replace one.
      Scalar rounding = energy_(j);
      Scalar saving = -way * sign;  // of Σ|a|
      for (const auto& [i, its_sign] : active_) {
        rounding += m_(i) * inverse_(i) * m_(i);
        saving += way * its_sign * m_(i) * inverse_(i);
      }
      const bool spanned = !(m_(j) > 8 * epsilon<Scalar> * rounding);
      if (spanned && !(saving > std::sqrt(epsilon<Scalar>))) return dismiss(j, value);
      Scalar step = spanned ? std::numeric_limits<Scalar>::max()
                            : std::max(way * (y_(j) - sign * lambda_) / m_(j), Scalar{0});
      const bool returns = way * sign < 0 && std::abs(value) <= step;
      if (returns) step = std::abs(value);
      auto leaver = active_.end();
      for (auto other = active_.begin(); other != active_.end(); ++other) {
        const Scalar fall = way * other->weight * m_(other->index);
        const Scalar height = std::max(other->weight * y_(other->index), Scalar{0});
        if (fall * step > height) {
          step = height / fall;
          leaver = other;
        }
      }
      const bool blocked = leaver != active_.end();
      if (spanned && !returns && !blocked) return dismiss(j, value);
      y_ -= way * step * m_;
      value += way * step;
      if (!blocked) {
        if (returns) return;
        pivot(j, -1, value * energy_(j));
        return active_.push_back({j, sign});
      }
      const auto [i, its_sign] = *leaver;
      column(i);
      pivot(i, 1, its_sign * lambda_);
      *leaver = active_.back();
      active_.pop_back();
    }
  }

  /// Leaves out an atom that adds nothing, for this round. Those that span it take over its value.
  void dismiss(Index j, Scalar value) {
    y_ += value * m_;
    open_(j) = 0;
  }

  /// m = Mⱼ.
  void column(Index j) {
    terms_.resize(pivots_.size());
    for (Index t = 0; t < std::ssize(pivots_); ++t) {
      terms_.data()[t] = {t, history_(j, t) * pivots_.data()[t].weight};
    }
    weighted_sum(terms_, history_.data(), history_.rows(), k_, m_.data());
    m_ = gram_->col(j) - m_;
    m_(j) -= 2 * (1 - open_(j)) * energy_(j);
  }

  /// Lets atom j enter (−1) or leave (1), given m = Mⱼ. Its entry of y becomes `value`.
  void pivot(Index j, Scalar way, Scalar value) {
    const Index t = std::ssize(pivots_);
    const Index rows = (k_ + 15) / 16 * 16;  // whole cache lines
    if (t == history_.cols()) history_.conservativeResize(rows, 2 * t + 64);
    pivots_.push_back({j, 1 / m_(j)});
    Values<Scalar>(&history_(0, t), k_) = m_;
    history_(j, t) = m_(j) + way * energy_(j);
    open_(j) = way > 0 ? 1 : 0;
    y_(j) = value;
  }

  const Matrix<Scalar>* gram_;
  Index k_;
  Scalar lambda_ = 0;
  Column y_, m_, kept_;
  Column open_;              // 1 for the atoms that may enter, else 0
  Column energy_, inverse_;  // Gᵢᵢ and 1/Gᵢᵢ
  Terms active_;             // with their signs
  Terms pivots_;             // with 1/Mⱼⱼ
  Matrix<Scalar> history_;   // their v
  Terms terms_;
};

}  // namespace striate::detail
