#pragma once

// Classes, and how well they are told apart.

#include <algorithm>
#include <type_traits>
#include <vector>

#include "striate/core/error.hpp"
#include "striate/core/types.hpp"

namespace striate {

/// The class of each example, from 0 to k − 1, or `background`.
using Labels = std::vector<Index>;
inline constexpr Index background = -1;

namespace detail {

inline constexpr Index most_classes = 10'000;

inline void require_label(Index label, Index classes) {
  require(label >= background && label < classes, "a label must be from 0 to ", classes - 1,
          ", or background, but one is ", label);
}

inline bool has_background(const Labels& labels) {
  return std::ranges::count(labels, background) > 0;
}

/// The number of classes besides the background, in labels that can be learned from.
inline Index classes_in(const Labels& labels, Index examples) {
  require(std::ssize(labels) == examples, "there are ", examples, " examples, but ", labels.size(),
          " labels");
  require(examples > 0, "there are no examples");
  for (const Index label : labels) require_label(label, most_classes);
  const Index classes = std::ranges::max(labels) + 1;
  for (Index c = 0; c < classes; ++c) {
    require(std::ranges::find(labels, c) != labels.end(), "class ", c, " has no examples");
  }
  require(classes + (has_background(labels) ? 1 : 0) >= 2,
          "learning needs two classes, or one and the background");
  return classes;
}

/// One class as class 0, and all else as background.
inline Labels against_the_rest(Labels labels, Index chosen) {
  for (Index& label : labels) label = label == chosen ? 0 : background;
  return labels;
}

}  // namespace detail

/// The items with these numbers.
template <class T>
std::vector<T> picked(const std::vector<T>& all, const std::vector<Index>& numbers) {
  std::vector<T> some;
  some.reserve(numbers.size());
  for (const Index i : numbers) {
    detail::require(i >= 0 && i < std::ssize(all), "there is no item ", i, " among ", all.size());
    some.push_back(all.data()[i]);
  }
  return some;
}

/// The same of a collection, such as files, which are then held in memory.
template <class Images>
  requires requires(const Images& images) { images.name(0); }
auto picked(const Images& images, const std::vector<Index>& numbers) {
  std::vector<std::remove_cvref_t<decltype(images[0])>> some;
  some.reserve(numbers.size());
  for (const Index i : numbers) some.push_back(images[static_cast<std::size_t>(i)]);
  return some;
}

/// The share of the predictions that are right.
inline double accuracy(const Labels& predicted, const Labels& truth) {
  detail::require(predicted.size() == truth.size() && !truth.empty(), "there are ",
                  predicted.size(), " predictions for ", truth.size(), " labels");
  double right = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) right += predicted[i] == truth[i] ? 1 : 0;
  return right / static_cast<double>(truth.size());
}

/// How the learning of a classifier went.
struct Training {
  double accuracy = 0;    ///< On the examples that it learned from, so it flatters.
  bool converged = true;  ///< False if an SVM reached its limit of iterations.
  /// For fragments: the bits about its class that each added, when it was chosen.
  std::vector<double> information{};
};

}  // namespace striate
