#pragma once

// Low-frequency priming (Lindgren 2008, §5.3.1). A linear look at the blurred pixels settles the
// easy images, and says which classes' fragments to test in the others. The thesis does not give
// its rules, so these are a reconstruction.

#include <cmath>
#include <vector>

#include "striate/core/quantile.hpp"
#include "striate/preprocess/filter_bank.hpp"
#include "striate/recognition/cross_validation.hpp"
#include "striate/recognition/parts.hpp"

namespace striate {

/// Images of one size as rows: blurred by a Gaussian of this variance, then at unit variance.
Matrix<float> pixel_features(const ImageCollection auto& images, double blur = 0) {
  detail::require(blur >= 0 && blur <= 1e4, "the blur must be from 0 to 10000, but is ", blur);
  const Index reach = std::lround(std::ceil(4 * std::sqrt(blur)));
  Picture bell = detail::make_tensor<float>(2 * reach + 1, 2 * reach + 1);
  for (Index i = 0; i < std::ssize(bell); ++i) {
    const double r = std::hypot(i / (2 * reach + 1) - reach, i % (2 * reach + 1) - reach);
    bell.data()[i] = static_cast<float>(r == 0 ? 1 : std::exp(-r * r / (2 * blur)));
  }
  const FilterBank filter(bell);
  detail::require(images.size() > 0, "there are no images");
  const Extents size =
      detail::with_picture(images, 0, [](const Picture& x) { return detail::extents(x); });
  auto rows = detail::allocate<Matrix<float>>(static_cast<Index>(images.size()), size[1] * size[2]);
  detail::run_jobs(rows.rows(), [&](Index i, int /*thread*/) {
    detail::with_picture(images, i, [&](const Picture& image) {
      detail::require(detail::extents(image) == size, "it is ", image.shape()[0], " × ",
                      image.shape()[1], ", but the first image is ", size[1], " × ", size[2]);
      rows.row(i) = RowVector<float>::Map(standardised(filter(image)).data(), rows.cols());
    });
  });
  return rows;
}

struct Decision {
  Index label;
  Index tests;  ///< Of fragments.
};

struct PrimedClassifier {
  Index height, width;
  double blur;
  LinearClassifier coarse;  ///< On `pixel_features`. Each row is a template of height × width.
  Vector<float> low, high;  ///< A class is rejected below the one, and accepted above the other.
  PartsClassifier parts;

  /// If exactly one class is accepted, that is the answer. Otherwise the parts decide among the
  /// classes that are not rejected, and any background. If all are rejected the answer is the
  /// background; where there is none, all classes stay in.
  [[nodiscard]] Decision decide(const Picture& image, const RowVector<float>& scores) const {
    const Eigen::ArrayXf first = scores.transpose();
    const auto accepted = (first > high.array()).eval();
    if (accepted.count() == 1) return {std::ranges::find(accepted, true) - accepted.begin(), 0};
    auto open = (first >= low.array()).eval();
    if (!open.any() && parts.linear.has_background) return {background, 0};
    if (!open.any()) open.setConstant(true);
    if (open.count() == 1 && !parts.linear.has_background) {
      return {std::ranges::find(open, true) - open.begin(), 0};
    }
    const Searchable searchable(image);
    RowVector<float> second = RowVector<float>::Constant(first.size(), -HUGE_VALF);
    Index tests = 0;
    for (Index c = 0; c < first.size(); ++c) {
      if (!open(c)) continue;
      second(c) = parts.score(searchable, c);
      tests += std::ranges::count(parts.owners, c);
    }
    return {parts.linear.winner(second), tests};
  }

  [[nodiscard]] Decision decide(const Picture& image) const {
    return decide(detail::OneImage<Picture>{image})[0];
  }

  [[nodiscard]] Labels classify(const ImageCollection auto& images) const {
    Labels labels;
    for (const Decision& one : decide(images)) labels.push_back(one.label);
    return labels;
  }

  [[nodiscard]] std::vector<Decision> decide(const ImageCollection auto& images) const {
    const auto checked = transformed(images, [&](const Picture& image) {
      detail::require(detail::extents(image) == Extents{1, height, width}, "it is ",
                      image.shape()[0], " × ", image.shape()[1], ", but the templates are ", height,
                      " × ", width);
      return image;
    });
    const Matrix<float> first = coarse.scores(pixel_features(checked, blur));
    std::vector<Decision> all(images.size());
    detail::run_jobs(first.rows(), [&](Index i, int /*thread*/) {
      all.data()[i] = detail::with_picture(
          images, i, [&](const Picture& x) { return decide(x, first.row(i)); });
    });
    return all;
  }
};

/// The coarse scores of the training images, each from a classifier that did not see it.
struct PrimingReport : Training {
  Matrix<float> scores;
  Labels labels;
};

/// Sets each class's thresholds so that the share `error` of its own held-out images would be
/// rejected, and that share of the others accepted.
inline void calibrate(PrimedClassifier& model, const PrimingReport& held_out, double error) {
  detail::require(error >= 0 && error <= 1, "the error must be from 0 to 1, but is ", error);
  model.low = model.high = Vector<float>::Zero(model.coarse.classes());
  for (Index c = 0; c < model.low.size(); ++c) {
    std::vector<float> own;
    std::vector<float> others;
    for (Index i = 0; const Index label : held_out.labels) {
      (label == c ? own : others).push_back(held_out.scores(i++, c));
    }
    model.low(c) = static_cast<float>(detail::quantile(own, error));
    model.high(c) = static_cast<float>(detail::quantile(others, 1 - error));
    if (model.low(c) > model.high(c)) {
      model.low(c) = model.high(c) = (model.low(c) + model.high(c)) / 2;
    }
  }
}

struct PrimingOptions {
  double blur = 1;       ///< The Gaussian's variance, in pixels².
  double error = 0.005;  ///< See `calibrate`.
  FoldOptions folds{};   ///< That give the held-out scores.
};

/// Puts a coarse stage before `parts`. The thesis's learner is `Svm`.
Fit<PrimedClassifier, PrimingReport> fit_priming(const PartsClassifier& parts,
                                                 const ImageCollection auto& images,
                                                 const Labels& labels, const Learner auto& learner,
                                                 const PrimingOptions& options = {}) {
  detail::require(
      detail::classes_in(labels, static_cast<Index>(images.size())) == parts.linear.classes(),
      "the labels must have the parts' ", parts.linear.classes(), " classes");
  const Matrix<float> x = pixel_features(images, options.blur);
  const auto columns = Eigen::seqN(0, x.cols());
  const auto whole = learner.fit(x, labels);
  PrimingReport report{whole.report, Matrix<float>(x.rows(), parts.linear.classes()), labels};
  for (const Split& split : folds(labels, options.folds)) {
    const auto fold = learner.fit(x(split.training, columns), picked(labels, split.training));
    report.scores(split.test, Eigen::seqN(0, report.scores.cols())) =
        fold.model.scores(x(split.test, columns));
  }
  const Extents size =
      detail::with_picture(images, 0, [](const Picture& image) { return detail::extents(image); });
  PrimedClassifier model{size[1], size[2], options.blur, whole.model, {}, {}, parts};
  calibrate(model, report, options.error);
  return {model, report};
}

}  // namespace striate
