#pragma once

#include <concepts>

#include "striate/core/product.hpp"
#include "striate/core/report.hpp"
#include "striate/core/source.hpp"
#include "striate/recognition/labels.hpp"

namespace striate {

/// Class c has the score wᵀx + b, and the highest wins. Any background has the score 0.
struct LinearClassifier {
  Matrix<float> weights;  ///< Classes × features.
  Vector<float> biases;
  bool has_background = true;

  [[nodiscard]] Index classes() const { return weights.rows(); }

  /// N × classes, for N × features.
  [[nodiscard]] Matrix<float> scores(const Matrix<float>& x) const {
    detail::require(x.cols() == weights.cols(), "the classifier has ", weights.cols(),
                    " features, but the examples have ", x.cols());
    detail::require(detail::all_finite(x), "the features must be finite");
    return product(x, weights.transpose()).rowwise() + biases.transpose();
  }

  [[nodiscard]] Index winner(const RowVector<float>& scores) const {
    const auto best = std::max_element(scores.begin(), scores.end());
    return has_background && *best <= 0 ? background : best - scores.begin();
  }

  [[nodiscard]] Labels classify(const Matrix<float>& x) const {
    const Matrix<float> all = scores(x);
    Labels labels;
    for (Index i = 0; i < all.rows(); ++i) labels.push_back(winner(all.row(i)));
    return labels;
  }
};

/// What learns a linear classifier from N × features, such as `Bayes` or `Svm`.
template <class T>
concept Learner = requires(const T& learner, const Matrix<float>& x, const Labels& labels) {
  { learner.fit(x, labels) } -> std::same_as<Fit<LinearClassifier, Training>>;
};

}  // namespace striate
