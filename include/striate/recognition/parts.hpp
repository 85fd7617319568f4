#pragma once

// Recognition by parts: each class has fragments of its own, and weighs those that are present.

#include <vector>

#include "striate/core/pass.hpp"
#include "striate/recognition/fragment.hpp"
#include "striate/recognition/information.hpp"
#include "striate/recognition/naive_bayes.hpp"

namespace striate {

namespace detail {

/// Fragments that are bound to places suit images of one `shape`. An empty one allows any.
inline void require_shape(const Shape& shape, Index height, Index width) {
  if (shape.empty() || shape == Shape{height, width}) return;
  fail("it is ", height, " × ", width, ", but the fragments have places in images of ", shape[0],
       " × ", shape[1], ": resize it");
}

}  // namespace detail

struct PartsClassifier {
  std::vector<Fragment> fragments;
  Labels owners;            ///< The class of each fragment. No other gives it any weight.
  LinearClassifier linear;  ///< On their presence.
  Shape shape{};            ///< Of the images, if the fragments are bound to places.

  /// Makes room for classes, which `add` then fills.
  static PartsClassifier empty(Index classes, bool has_background) {
    return {{}, {}, {Matrix<float>(classes, 0), Vector<float>::Zero(classes), has_background}};
  }

  /// Gives a class its fragments, and the classifier that tells it from the rest by them.
  void add(Index owner, const std::vector<Fragment>& own, const LinearClassifier& against_rest) {
    fragments.insert(fragments.end(), own.begin(), own.end());
    owners.resize(fragments.size(), owner);
    linear.weights.conservativeResizeLike(
        Matrix<float>::Zero(linear.classes(), std::ssize(fragments)));
    linear.weights.row(owner).tail(std::ssize(own)) = against_rest.weights;
    linear.biases(owner) = against_rest.biases(0);
  }

  /// One class's score, for which only its own fragments are tested.
  [[nodiscard]] float score(const Searchable& image, Index of_class) const {
    detail::require_shape(shape, image.height(), image.width());
    float sum = linear.biases(of_class);
    for (Index k = 0; k < std::ssize(fragments); ++k) {
      if (owners.data()[k] == of_class && fragments.data()[k](image)) {
        sum += linear.weights(of_class, k);
      }
    }
    return sum;
  }

  [[nodiscard]] Index classify(const Searchable& image) const {
    RowVector<float> all(linear.classes());
    for (Index c = 0; c < all.size(); ++c) all(c) = score(image, c);
    return linear.winner(all);
  }

  [[nodiscard]] Labels classify(const ImageCollection auto& images) const {
    return measure_each(images, [&](const Searchable& image) { return classify(image); });
  }

  void require_suited(const ImageCollection auto& images) const {
    sum_over(images, [&](const Picture& image) {
      detail::require_shape(shape, detail::extent(image, 0), detail::extent(image, 1));
      return detail::NoSums{};
    });
  }

  /// The same fragments under another learner.
  [[nodiscard]] Fit<PartsClassifier, Training> reweighted(const ImageCollection auto& images,
                                                          const Labels& labels,
                                                          const Learner auto& learner) const {
    detail::require(
        detail::classes_in(labels, static_cast<Index>(images.size())) == linear.classes(),
        "the labels must have the classifier's ", linear.classes(), " classes");
    require_suited(images);
    Matrix<float> present = scores(fragments, images);
    for (Index k = 0; k < present.cols(); ++k) {
      present.col(k) =
          (present.col(k).array() > fragments.data()[k].threshold).template cast<float>();
    }
    Fit<PartsClassifier, Training> fit{empty(linear.classes(), detail::has_background(labels)), {}};
    fit.model.shape = shape;
    for (Index c = 0; c < linear.classes(); ++c) {
      std::vector<Index> own;
      for (Index k = 0; k < present.cols(); ++k) {
        if (owners.data()[k] == c) own.push_back(k);
      }
      const auto one = learner.fit(present(Eigen::seqN(0, present.rows()), own),
                                   detail::against_the_rest(labels, c));
      fit.model.add(c, picked(fragments, own), one.model);
      fit.report.converged = fit.report.converged && one.report.converged;
    }
    fit.report.accuracy = accuracy(fit.model.linear.classify(present), labels);
    return fit;
  }
};

struct PartsOptions {
  Index fragments = 100;    ///< For each class.
  Index candidates = 3000;  ///< For each class, cut at random from its images.
  Cutting cutting{};
  std::uint64_t seed = 0;
};

/// For each class against the rest: cuts candidates, gives each its most informative threshold,
/// selects those that add the most information, and has `learner` weigh them.
template <Learner L = Bayes>
Fit<PartsClassifier, Training> fit_parts(const ImageCollection auto& images, const Labels& labels,
                                         const PartsOptions& options = {}, const L& learner = {}) {
  const Index classes = detail::classes_in(labels, static_cast<Index>(images.size()));
  detail::require(options.fragments >= 1 && options.fragments <= options.candidates &&
                      options.candidates <= 10'000'000,
                  "there must be 1 ≤ fragments ≤ candidates ≤ 10,000,000, but there are ",
                  options.fragments, " and ", options.candidates);
  auto parts = PartsClassifier::empty(classes, true);
  if (options.cutting.reach) {
    parts.shape = detail::with_picture(
        images, 0, [](const Picture& x) { return Shape(x.shape().begin(), x.shape().end()); });
    parts.require_suited(images);
  }
  std::vector<double> information;
  for (Index c = 0; c < classes; ++c) {
    const Labels mine = detail::against_the_rest(labels, c);
    const Index count = std::ranges::count(mine, 0);
    std::vector<Fragment> candidates;
    Random random(options.seed, static_cast<std::uint64_t>(c));
    for (Index i = 0, seen = 0; i < std::ssize(mine); ++i) {
      const Index due = mine.data()[i] == 0 ? ++seen * options.candidates / count : 0;
      if (std::ssize(candidates) >= due) continue;
      detail::with_picture(images, i, [&](const Picture& image) {
        while (std::ssize(candidates) < due) candidates.push_back(options.cutting(image, random));
      });
    }
    Matrix<float> table = scores(candidates, images);
    for (Index k = 0; const float threshold : informative_thresholds(table, mine)) {
      candidates.data()[k].threshold = threshold;
      table.col(k) = (table.col(k).array() > threshold).cast<float>();
      ++k;
    }
    const Selection best = select_features(table, mine, options.fragments);
    parts.add(c, picked(candidates, best.features),
              {Matrix<float>::Zero(1, options.fragments), Vector<float>::Zero(1)});
    information.insert(information.end(), best.information.begin(), best.information.end());
  }
  auto fit = parts.reweighted(images, labels, learner);
  fit.report.information = information;
  return fit;
}

}  // namespace striate
