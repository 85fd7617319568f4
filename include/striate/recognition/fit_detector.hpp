#pragma once

// A detector from crops alone. Mosaics of them stand in for scenes: they show the windows that
// half hold an object, which no crop does.

#include <vector>

#include "striate/recognition/cross_validation.hpp"
#include "striate/recognition/detector.hpp"

namespace striate {

/// Images, and where the objects in each are.
struct MarkedScenes {
  std::vector<Picture> images;
  std::vector<Detections> objects;
};

/// Crops of one size in grids of 4 × 3, in random order. Each of class 0 occurs once, and about
/// half of the cells are background.
inline MarkedScenes crop_mosaics(const std::vector<Picture>& crops, const Labels& labels,
                                 std::uint64_t seed) {
  detail::require(detail::classes_in(labels, std::ssize(crops)) == 1,
                  "a detector learns one class against the background, but there are ",
                  std::ranges::max(labels) + 1);
  const Extents size = detail::extents(crops[0]);
  std::vector<Index> cells;
  std::vector<Index> blanks;
  for (Index i = 0; const Picture& crop : crops) {
    detail::require(detail::extents(crop) == size, "crop ", i, " is ", crop.shape()[0], " × ",
                    crop.shape()[1], ", but the first is ", size[1], " × ", size[2]);
    (labels.data()[i] == 0 ? cells : blanks).push_back(i);
    ++i;
  }
  const std::size_t count = (cells.size() + std::max(cells.size(), blanks.size()) + 11) / 12 * 12;
  for (std::size_t i = 0; cells.size() < count; ++i) cells.push_back(blanks[i % blanks.size()]);
  Random(seed).shuffle(cells);
  MarkedScenes scenes;
  for (Index place = 0; const Index i : cells) {
    if (place == 0) {
      scenes.images.push_back(detail::make_tensor<float>(4 * size[1], 3 * size[2]));
      scenes.objects.emplace_back();
    }
    const Detection corner{place / 3 * size[1], place % 3 * size[2]};
    detail::pixels(scenes.images.back()).block(corner.top, corner.left, size[1], size[2]) =
        detail::pixels(crops.data()[i]);
    if (labels.data()[i] == 0) scenes.objects.back().push_back(corner);
    place = (place + 1) % 12;
  }
  return scenes;
}

struct DetectorOptions {
  PartsOptions parts{};
  Index rounds = 2;     ///< Of hard negatives.
  FoldOptions folds{};  ///< The first is held out, and sets the threshold.
};

struct DetectorReport : Training {
  std::vector<Index> hard_negatives{};  ///< Added in each round.
  OperatingPoint held_out{};            ///< On mosaics of the held-out crops, at the threshold.
};

namespace detail {

/// Each mosaic's few best windows that are clear of every object.
inline std::vector<Picture> hard_negatives(const Detector& detector, const MarkedScenes& scenes) {
  const Window window = detector.window();
  const Window lenient{3 * window.height / 2, 3 * window.width / 2};
  std::vector<Picture> all;
  in_order(
      std::ssize(scenes.images),
      [&](Index i) {
        const Picture map = detector.scores(scenes.images.data()[i]);
        Detections wrong;
        for (Index top = 0; top <= 3 * window.height; ++top) {
          for (Index left = 0; left <= 2 * window.width; ++left) {
            const Detection one{
                top, left, map(top + detector.margin().height, left + detector.margin().width)};
            const auto hit = [&](const Detection& object) { return lenient.hits(one, object); };
            if (std::ranges::none_of(scenes.objects.data()[i], hit)) wrong.push_back(one);
          }
        }
        wrong = suppress_non_maxima(std::move(wrong), window, detector.overlap);
        wrong.resize(std::min<std::size_t>(wrong.size(), 6));
        return std::pair(i, wrong);
      },
      [&](const std::pair<Index, Detections>& found) {
        for (const Detection& one : found.second) {
          all.push_back(cropped(scenes.images.data()[found.first], one.top, one.left, window.height,
                                window.width));
        }
      });
  return all;
}

/// The middle of the thresholds whose F-measure is within 0.01 of the best.
inline float steady_threshold(const std::vector<OperatingPoint>& curve) {
  const double best = std::ranges::max(curve, {}, &OperatingPoint::f_measure).f_measure();
  const auto good = [&](const OperatingPoint& point) { return point.f_measure() >= best - 0.01; };
  const auto first = std::find_if(curve.begin() + 1, curve.end(), good);
  const auto last = std::find_if(curve.rbegin(), curve.rend(), good).base();
  return static_cast<float>(
      (first->threshold + (last == curve.end() ? curve.back() : *last).threshold) / 2);
}

}  // namespace detail

/// From crops of one size that are labelled 0 or `background`.
template <Learner L = Bayes>
Fit<Detector, DetectorReport> fit_detector(const ImageCollection auto& crops, const Labels& labels,
                                           const DetectorOptions& options = {},
                                           const L& learner = {}) {
  detail::require(options.rounds >= 0 && options.rounds <= 100,
                  "there can be from 0 to 100 rounds");
  const std::vector<Picture> all = measure_each(crops, [](const Picture& crop) { return crop; });
  const std::uint64_t seed = options.parts.seed;
  crop_mosaics(all, labels, seed);  // refuses what it cannot use, by the caller's numbers
  const Window window{detail::extent(all[0], 0), detail::extent(all[0], 1)};
  const Split split = folds(labels, options.folds)[0];
  const std::vector<Picture> training = picked(all, split.training);
  std::vector<Picture> examples = training;
  Labels classes = picked(labels, split.training);

  DetectorReport report;
  auto parts = fit_parts(examples, classes, options.parts, learner);
  for (Index round = 0; round < options.rounds; ++round) {
    const auto hard = detail::hard_negatives(
        {parts.model, window}, crop_mosaics(training, picked(labels, split.training),
                                            seed + static_cast<std::uint64_t>(round)));
    examples.insert(examples.end(), hard.begin(), hard.end());
    classes.resize(examples.size(), background);
    report.hard_negatives.push_back(std::ssize(hard));
    parts = fit_parts(examples, classes, options.parts, learner);
  }
  static_cast<Training&>(report) = parts.report;

  Detector detector(parts.model, window);
  MarkedScenes held_out;
  for (std::uint64_t again = 0; again < 5; ++again) {
    const MarkedScenes some =
        crop_mosaics(picked(all, split.test), picked(labels, split.test), seed + again);
    held_out.images.insert(held_out.images.end(), some.images.begin(), some.images.end());
    held_out.objects.insert(held_out.objects.end(), some.objects.begin(), some.objects.end());
  }
  const auto curve = precision_recall(
      measure_each(held_out.images, [&](const Picture& x) { return detector(x, -HUGE_VALF); }),
      held_out.objects, window);
  detector.threshold = detail::steady_threshold(curve);
  report.held_out = at_threshold(curve, detector.threshold);
  return {std::move(detector), report};
}

}  // namespace striate
