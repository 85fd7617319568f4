#pragma once

// Features that are selected as they and the examples arrive (Lindgren 2008, §5.4). The thesis does
// not give its two algorithms, so these are reconstructions.

#include <algorithm>
#include <cmath>
#include <list>
#include <numbers>
#include <utility>
#include <vector>

#include "striate/recognition/naive_bayes.hpp"

namespace striate {

/// How often a feature has fired since it arrived: in the background, and in the class.
struct Record {
  Eigen::Array2d tried{0, 0}, fired{0, 0};

  /// The means of the rates' Beta posteriors, from uniform priors.
  [[nodiscard]] Eigen::Array2d rates() const { return (fired + 1) / (tried + 2); }
  /// How far apart the two rates are, and the posterior variance of that.
  [[nodiscard]] double worth() const { return std::abs(rates()[1] - rates()[0]); }
  [[nodiscard]] double doubt() const { return (rates() * (1 - rates()) / (tried + 3)).sum(); }
};

enum class Verdict { wait, replace, drop };

/// Decides once it is sure enough, with each worth's posterior taken as Gaussian.
struct BayesianRule {
  double risk = 0.25;

  [[nodiscard]] static double chance_better(const Record& candidate, const Record& member) {
    const double z =
        (candidate.worth() - member.worth()) / std::sqrt(candidate.doubt() + member.doubt());
    return std::erfc(-z / std::numbers::sqrt2) / 2;
  }

  Verdict operator()(const Record& candidate, const Record& weakest) const {
    detail::require(risk > 0 && risk <= 0.5, "the risk must be in (0, 0.5], but is ", risk);
    const double chance = chance_better(candidate, weakest);
    if (chance > 1 - risk) return Verdict::replace;
    return chance < risk * risk * risk ? Verdict::drop : Verdict::wait;
  }
};

/// Decides after a fixed probation, by the estimates alone.
struct HeuristicRule {
  Index probation = 50;  ///< Examples of the class, and as many of the background.

  Verdict operator()(const Record& candidate, const Record& weakest) const {
    if (candidate.tried.minCoeff() < static_cast<double>(probation)) return Verdict::wait;
    return candidate.worth() > weakest.worth() ? Verdict::replace : Verdict::drop;
  }
};

template <class Rule>
struct OnlineOptions {
  Index pool = 100;
  Index waiting = 2000;  ///< Candidates at most. When there is no room, the least promising goes.
  Rule rule{};
};

/// Keeps a pool of features that tell one class from the background. A feature is anything that can
/// be called on an example to give a `bool`. No example is kept.
template <class Feature, class Rule = BayesianRule>
class OnlineSelector {
 public:
  struct Entry {
    Feature feature;
    Record record{};
  };

  explicit OnlineSelector(const OnlineOptions<Rule>& options = {}) : options_(options) {
    detail::require(options.pool >= 1 && options.waiting >= 1,
                    "the pool and the candidates that may wait must be at least 1");
  }

  /// It is judged on later examples alone, so offer it after the example that it came from.
  void offer(Feature feature) {
    if (std::ssize(pool_) < options_.pool) return pool_.push_back({std::move(feature)});
    if (std::ssize(waiting_) < options_.waiting) return waiting_.push_back({std::move(feature)});
    const auto promise = [](const Entry& e) {
      return e.record.worth() + 2 * std::sqrt(e.record.doubt());
    };
    waiting_.erase(std::ranges::min_element(waiting_, {}, promise));
    waiting_.push_back({std::move(feature)});
  }

  template <class Example>
  void learn(const Example& example, bool in_class) {
    // All are tested before any count changes, in case one throws.
    std::vector<bool> fired;
    for (const auto* entries : {&pool_, &waiting_}) {
      for (const Entry& entry : *entries) fired.push_back(entry.feature(example));
    }
    const Index row = in_class ? 1 : 0;
    ++examples_(row);
    for (std::size_t i = 0; auto* entries : {&pool_, &waiting_}) {
      for (Entry& entry : *entries) {
        ++entry.record.tried(row);
        if (fired[i++]) ++entry.record.fired(row);
      }
    }
    judge();
  }

  [[nodiscard]] const std::list<Entry>& pool() const { return pool_; }
  [[nodiscard]] Index waiting() const { return std::ssize(waiting_); }
  [[nodiscard]] Index replacements() const { return replacements_; }

  /// Naive Bayes on the pool's features, in their order.
  [[nodiscard]] LinearClassifier classifier() const {
    const auto tried = [](const Entry& entry) { return entry.record.tried.minCoeff() > 0; };
    detail::require(pool_.empty() || std::ranges::any_of(pool_, tried),
                    "no feature has yet been tried both in its class and outside it: mix the "
                    "classes in the stream");
    auto counts = NaiveBayes::empty(1, std::ssize(pool_));
    counts.examples = examples_.array() + 1;
    for (Index k = 0; const Entry& entry : pool_) {
      counts.tried.col(k) = entry.record.tried;
      counts.fired.col(k++) = entry.record.fired;
    }
    return counts.classifier();
  }

 private:
  void judge() {
    const auto find_weakest = [&] {
      return std::ranges::min_element(pool_, {}, [](const Entry& e) { return e.record.worth(); });
    };
    auto weakest = find_weakest();
    for (auto next = waiting_.begin(); next != waiting_.end();) {
      const auto candidate = next++;
      const Verdict verdict = options_.rule(candidate->record, weakest->record);
      if (verdict == Verdict::drop) waiting_.erase(candidate);
      if (verdict != Verdict::replace) continue;
      pool_.splice(pool_.erase(weakest), waiting_, candidate);
      weakest = find_weakest();
      ++replacements_;
    }
  }

  OnlineOptions<Rule> options_;
  std::list<Entry> pool_, waiting_;  // lists, since a lambda cannot be assigned
  Eigen::Vector2d examples_{0, 0};
  Index replacements_ = 0;
};

}  // namespace striate
