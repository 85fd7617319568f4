#pragma once

// Naive Bayes for binary features (Lindgren 2008, eq. 4.5). Its log odds are linear in them.

#include <cmath>

#include "striate/recognition/linear_classifier.hpp"

namespace striate {

/// Counts, which take one example at a time. Row 0 is the background's, and row c + 1 is class c's.
struct NaiveBayes {
  Vector<double> examples;
  Array<double> tried,
      fired;  ///< A column for each feature. One that came late has been tried less.

  static NaiveBayes empty(Index classes, Index features) {
    detail::require(classes >= 1 && classes <= detail::most_classes && features >= 0,
                    "there cannot be ", classes, " classes and ", features, " features");
    const Array<double> zeros = Array<double>::Zero(classes + 1, features);
    return {Vector<double>::Zero(classes + 1), zeros, zeros};
  }

  void learn(const RowVector<float>& x, Index label) {
    detail::require_label(label, examples.size() - 1);
    detail::require(x.size() == fired.cols(), "there are ", fired.cols(),
                    " features, but the example has ", x.size());
    detail::require((x.array() == 0 || x.array() == 1).all(),
                    "naive Bayes needs features of 0 or 1");
    ++examples(label + 1);
    tried.row(label + 1) += 1;
    fired.row(label + 1) += x.cast<double>().array();
  }

  /// Scores are log odds against the background or, if there was none, log probabilities up to a
  /// constant. Each rate starts with `smoothing` examples of either outcome. A class that has had
  /// no example never wins.
  [[nodiscard]] LinearClassifier classifier(double smoothing = 1) const {
    detail::require(smoothing > 0 && smoothing <= 1e15, "the smoothing must be positive");
    const Array<double> on = ((fired + smoothing) / (tried + 2 * smoothing)).log();
    const Array<double> off = ((tried - fired + smoothing) / (tried + 2 * smoothing)).log();
    Matrix<double> weights = on - off;
    Vector<double> biases = off.rowwise().sum() + examples.array().log().max(-1e30);
    if (examples(0) > 0) {
      weights.rowwise() -= RowVector<double>(weights.row(0));
      biases.array() -= double{biases(0)};
    }
    const Index classes = examples.size() - 1;
    return {weights.bottomRows(classes).cast<float>(), biases.tail(classes).cast<float>(),
            examples(0) > 0};
  }
};

/// `NaiveBayes` as a learner.
struct Bayes {
  double smoothing = 1;

  [[nodiscard]] Fit<LinearClassifier, Training> fit(const Matrix<float>& x,
                                                    const Labels& labels) const {
    auto counts = NaiveBayes::empty(detail::classes_in(labels, x.rows()), x.cols());
    for (Index i = 0; i < x.rows(); ++i) counts.learn(x.row(i), labels.data()[i]);
    const LinearClassifier model = counts.classifier(smoothing);
    return {model, {accuracy(model.classify(x), labels)}};
  }
};

}  // namespace striate
