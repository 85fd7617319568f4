#pragma once

#include <vector>

#include "striate/recognition/online_selection.hpp"
#include "striate/recognition/parts.hpp"

namespace striate {

template <class Rule>
struct OnlinePartsOptions {
  OnlineOptions<Rule> selection{};  ///< For each class.
  Index offers = 20;                ///< Candidates that are cut from each image of a class.
  /// A candidate cannot choose its threshold by images that are gone, so it draws one from these.
  std::array<double, 2> thresholds{0.4, 0.7};
  Cutting cutting{};
  std::uint64_t seed = 0;
};

/// Online selection of fragments, for each class against the rest.
template <class Rule = BayesianRule>
class OnlineParts {
 public:
  explicit OnlineParts(Index classes, const OnlinePartsOptions<Rule>& options = {})
      : options_(options), random_(options.seed) {
    detail::require(classes >= 1 && classes <= detail::most_classes, "there cannot be ", classes,
                    " classes");
    detail::require(options.offers >= 1, "there must be at least 1 offer for each image");
    selectors_.assign(static_cast<std::size_t>(classes),
                      OnlineSelector<Fragment, Rule>(options.selection));
  }

  void learn(const Tensor auto& image, Index label) {
    detail::require_label(label, std::ssize(selectors_));
    const Picture& picture = detail::as_picture(image);
    const Searchable searchable(picture);
    if (options_.cutting.reach && shape_.empty()) {
      shape_ = {searchable.height(), searchable.width()};
    }
    detail::require_shape(shape_, searchable.height(), searchable.width());
    std::vector<Fragment> cut;
    while (label != background && std::ssize(cut) < options_.offers) {
      cut.push_back(options_.cutting(picture, random_));
      cut.back().threshold = static_cast<float>(
          std::lerp(options_.thresholds[0], options_.thresholds[1], random_.uniform()));
    }
    detail::run_jobs(std::ssize(selectors_), [&](Index c, int /*thread*/) {
      selectors_.data()[c].learn(searchable, c == label);
    });
    for (Fragment& one : cut) selectors_.data()[label].offer(std::move(one));
    seen_background_ = seen_background_ || label == background;
  }

  [[nodiscard]] const std::vector<OnlineSelector<Fragment, Rule>>& selectors() const {
    return selectors_;
  }

  /// As it stands now.
  [[nodiscard]] PartsClassifier classifier() const {
    auto parts = PartsClassifier::empty(std::ssize(selectors_), seen_background_);
    for (Index c = 0; const auto& selector : selectors_) {
      std::vector<Fragment> own;
      for (const auto& entry : selector.pool()) own.push_back(entry.feature);
      parts.add(c++, own, selector.classifier());
    }
    parts.shape = shape_;
    return parts;
  }

 private:
  OnlinePartsOptions<Rule> options_;
  Random random_;
  std::vector<OnlineSelector<Fragment, Rule>> selectors_;
  Shape shape_;
  bool seen_background_ = false;
};

}  // namespace striate
