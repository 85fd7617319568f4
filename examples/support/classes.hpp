#pragma once

// The labelled images that an example of recognition is given, and pictures of what it learns.

#include <set>
#include <striate/io/recognisers.hpp>
#include <striate/recognition.hpp>
#include <striate/recognition/svm.hpp>
#include <string>
#include <vector>

#include "curves.hpp"
#include "scenes.hpp"

namespace example {

/// Images in memory, with their classes.
struct Examples {
  std::vector<striate::Picture> images;
  striate::Labels labels;

  [[nodiscard]] Examples operator[](const std::vector<Index>& numbers) const {
    return {striate::picked(images, numbers), striate::picked(labels, numbers)};
  }
};

/// Synthetic objects of some kinds, and as many backgrounds.
inline Examples toys(Index kinds, Index each, const striate::Window& size, std::uint64_t seed) {
  Examples all;
  for (Index i = 0; i < (kinds + 1) * each; ++i) {
    striate::Random random(seed, static_cast<std::uint64_t>(i));
    const Index label = all.labels.emplace_back(i / each - 1);
    auto& image = all.images.emplace_back(striate::toy_background(size.height, size.width, random));
    if (label != striate::background) {
      striate::paint_toy(image, label, 0, 0, size.height, size.width, random);
    }
  }
  return all;
}

class Classes {
 public:
  striate::FoldOptions folds;
  striate::Preprocessing steps;
  std::vector<std::string> names;

  explicit Classes(Command& command, const std::string& option = "folder") : command_(&command) {
    command.add_option(
        option, folder_,
        "Images in a subfolder for each class, of which one may be \"background\" [synthetic]");
    command.add_option("--folds", folds.count, "Parts, of which one is held out at a time")
        ->capture_default_str();
    command.add_option(
        "--group-by", separator_,
        "Files whose names agree up to this text show one object, and stay in one fold");
    reads_stills(command, steps);
    command.remove_option(command.get_option("--normalise-contrast"));
  }

  [[nodiscard]] bool given() const { return !folder_.empty(); }

  /// The files, or else `built_in()`.
  Examples read(Results& results, const std::function<Examples()>& built_in) {
    using namespace striate;
    folds.seed = command_->seed;
    Examples all;
    if (given()) {
      const ClassFolders found = load_classes(folder_, is_earlier_result);
      steps = detail::suited(found.images, steps);
      const auto read = measure_each(found.images, [&](const Picture& x) {
        Picture image = steps.prepare(x);
        detail::require(std::min(image.shape()[0], image.shape()[1]) >= 4,
                        "it must be at least 4 × 4 pixels");
        return std::pair(std::move(image), steps.downsample_for(x));
      });
      for (const auto& one : read) all.images.push_back(one.first);
      if (std::ranges::all_of(read,
                              [&](const auto& one) { return one.second == read[0].second; })) {
        steps.downsample = read[0].second;
      }
      all.labels = found.labels;
      names = found.names;
      for (std::size_t i = 0; i < found.labels.size() && !separator_.empty(); ++i) {
        const std::filesystem::path file = found.images.name(i);
        const std::string name = file.filename().string();
        folds.groups.push_back(
            (file.parent_path() / name.substr(0, name.find(separator_))).string());
      }
      const std::set<std::string> distinct(folds.groups.begin(), folds.groups.end());
      detail::require(separator_.empty() || distinct.size() < all.labels.size(),
                      "no two files' names agree up to '", separator_,
                      "', so --group-by would group nothing");
      if (!separator_.empty()) {
        results.report.update({{"group_by", separator_}, {"groups", distinct.size()}});
      }
      detail::with_name(folder_, [&] { require_enough(all.labels); });
    } else {
      all = built_in();
      steps = Preprocessing::none();
      for (Index c = 0; c <= std::ranges::max(all.labels); ++c) {
        names.push_back(detail::text("kind ", c));
      }
    }
    results.report.update({{"seed", command_->seed},
                           {"images", given() ? folder_ : "synthetic"},
                           {"image_count", all.labels.size()},
                           {"classes", names},
                           {"folds", folds.count}});
    results.add(steps);
    std::string census;
    for (Index c = std::ranges::min(all.labels); c < std::ssize(names); ++c) {
      census += detail::text(census.empty() ? "" : ", ", name(c), " (",
                             std::ranges::count(all.labels, c), ")");
    }
    results.note("classes: " + census);
    return all;
  }

 private:
  [[nodiscard]] std::string name(Index label) const {
    return label < 0 ? "background" : names.data()[label];
  }

  void require_enough(const striate::Labels& labels) const {
    striate::detail::classes_in(labels, std::ssize(labels));
    for (Index c = striate::background; c < std::ssize(names); ++c) {
      const Index count = std::ranges::count(labels, c);
      striate::detail::require(count == 0 || count >= folds.count, "'", name(c), "' has ", count,
                               " images, but there are ", folds.count, " folds");
    }
  }

  const Command* command_;
  std::string folder_, separator_;
};

/// Resizes the images to their median height and width, reduced to at most `most` pixels.
inline striate::Window make_alike(Examples& all, Results& results, double most = 6400) {
  std::array<double, 2> sides{};
  for (const std::size_t axis : {0U, 1U}) {
    Column lengths;
    for (const striate::Picture& image : all.images) lengths.emplace_back(image.shape()[axis]);
    sides[axis] = *striate::median(lengths).value;
  }
  const double shrink = std::min(std::sqrt(most / (sides[0] * sides[1])), 1.0);
  const striate::Window size{std::max<Index>(std::lround(shrink * sides[0]), 1),
                             std::max<Index>(std::lround(shrink * sides[1]), 1)};
  Index changed = 0;
  for (striate::Picture& image : all.images) {
    if (striate::detail::extents(image) == striate::Extents{1, size.height, size.width}) continue;
    image = striate::resized(image, size.height, size.width);
    ++changed;
  }
  results.report["size"] = {size.height, size.width};
  if (changed > 0) {
    results.note(
        striate::detail::text("images resized to ", size.height, " × ", size.width, ": ", changed));
  }
  return size;
}

inline void cuts_fragments(Command& command, striate::PartsOptions& options) {
  command.add_option("--fragments", options.fragments, "Kept for each class")
      ->capture_default_str();
  command.add_option("--candidates", options.candidates, "Cut for each class")
      ->capture_default_str();
  command.add_flag_callback(
      "--anywhere", [&options] { options.cutting.reach.reset(); },
      "Free the fragments from their places");
}

inline void describe(Results& results, const striate::PartsOptions& options) {
  results.report.update({{"fragments", options.fragments},
                         {"candidates", options.candidates},
                         {"anywhere", !options.cutting.reach}});
}

/// The first fragments of each class, each where it is expected.
inline void add_fragments(Results& results, const striate::PartsClassifier& parts,
                          const striate::Window& size) {
  using namespace striate;
  const Index classes = std::min<Index>(parts.linear.classes(), 20);
  const Index each = classes == 1 ? 40 : 8;
  auto pictures = detail::make_tensor<float>(classes * each, size.height, size.width);
  pictures.fill(0);
  std::vector<Index> shown(static_cast<std::size_t>(parts.linear.classes()));
  for (Index k = 0; const Fragment& one : parts.fragments) {
    const Index c = parts.owners.data()[k++];
    if (c >= classes || shown.data()[c] == each) continue;
    const Region near = one.near.value_or(Region{});
    Tile<float>(&pictures(c * each + shown.data()[c]++, 0, 0), size.height, size.width)
        .block(near.top + near.rows / 2, near.left + near.cols / 2, one.height(), one.width()) =
        detail::pixels(one.pattern());
  }
  write_image(results.figure("fragments.png",
                             "The first fragments of each class, where they are expected."),
              mosaic(pictures, {.columns = 8, .zoom = 1}));
}

inline void add_accuracies(Results& results,
                           const std::vector<std::pair<std::string, striate::Labels>>& predictions,
                           const striate::Labels& truth) {
  Table table{"accuracy",
              "The share of held-out images that are classified correctly.",
              {"", "accuracy"},
              {}};
  for (const auto& [name, labels] : predictions) {
    table.rows.push_back({name, {{striate::accuracy(labels, truth), std::ssize(truth)}}});
    results.note(
        striate::detail::text(name, ": ", 100 * striate::accuracy(labels, truth), "% correct"));
  }
  results.add(table);
}

/// Puts a fold's predictions in their places.
inline void record(striate::Labels& all, const striate::Split& split,
                   const striate::Labels& predicted) {
  for (std::size_t i = 0; i < predicted.size(); ++i) all.data()[split.test[i]] = predicted[i];
}

/// The control: an SVM on the pixels of images of one size.
inline striate::Labels by_pixels(const Examples& all, const striate::FoldOptions& folds) {
  using namespace striate;
  return cross_validate(all.labels, folds, [&](const Split& split) {
    const Examples known = all[split.training];
    return Svm{}
        .fit(pixel_features(known.images), known.labels)
        .model.classify(pixel_features(all[split.test].images));
  });
}

inline void add_confusion(Results& results, const striate::Labels& predicted,
                          const striate::Labels& truth) {
  const Index first = std::ranges::min(truth);
  const Index count = std::ranges::max(truth) + 1 - first;
  striate::Array<double> shares = striate::Array<double>::Zero(count, count);
  for (std::size_t i = 0; i < truth.size(); ++i) {
    shares(predicted[i] - first, truth[i] - first) +=
        1 / static_cast<double>(std::ranges::count(truth, truth[i]));
  }
  const striate::Bins classes{static_cast<double>(first) - 0.5,
                              static_cast<double>(first + count) - 0.5, count};
  add_shadings(results, "confusion",
               "What each class is taken for, in the order of \"classes\". Any background is −1.",
               {{"held-out images", "true class", "predicted class", classes, classes, shares}});
}

}  // namespace example
