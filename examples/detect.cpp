// A parts classifier slides over whole scenes. It learns from crops alone: mosaics of them supply
// its hard negatives and its threshold. Scenes are scored as by Agarwal, Awan & Roth (2004).

#include <string>

#include "support/classes.hpp"
#include "support/locations.hpp"

using namespace striate;
using namespace example;

namespace {

MarkedScenes toy_scenes(const Window& size, std::uint64_t seed) {
  MarkedScenes scenes;
  Random random(~seed);
  for (int i = 0; i < 40; ++i) {
    Picture& image =
        scenes.images.emplace_back(toy_background(3 * size.height, 4 * size.width, random));
    Detections& objects = scenes.objects.emplace_back();
    for (Index half = 0; half <= i % 2; ++half) {
      const Detection at{random.below(2 * size.height),
                         2 * size.width * half + random.below(size.width)};
      paint_toy(image, 0, at.top, at.left, size.height, size.width, random);
      objects.push_back(at);
    }
  }
  return scenes;
}

/// The object's crops decide the window. A much larger background gives several windows, which
/// stay in one fold.
Window cut_to_size(Examples& crops, FoldOptions& folds, Results& results) {
  const auto of_kind = [&](bool object) {
    std::vector<Index> numbers;
    for (Index i = 0; i < std::ssize(crops.labels); ++i) {
      if ((crops.labels.data()[i] == 0) == object) numbers.push_back(i);
    }
    return numbers;
  };
  const std::vector<Index> blanks = of_kind(false);
  std::vector<Index> sources = of_kind(true);
  Examples all = crops[sources];
  const Window size = make_alike(all, results, HUGE_VAL);
  const Index share = std::max<Index>(std::ssize(sources), 500) / std::ssize(blanks) + 1;
  Random random(folds.seed);
  for (const Index i : blanks) {
    const Picture& image = crops.images.data()[i];
    const Index down = detail::extent(image, 0) - size.height;
    const Index across = detail::extent(image, 1) - size.width;
    const Index count = std::min(down, across) < 0
                            ? 1
                            : std::min(std::ssize(image) / (size.height * size.width), share);
    for (Index k = 0; k < count; ++k) {
      const Index top = random.below(std::max<Index>(down, 0) + 1);
      all.images.push_back(
          std::min(down, across) < 0
              ? resized(image, size.height, size.width)
              : cropped(image, top, random.below(across + 1), size.height, size.width));
      sources.push_back(i);
    }
  }
  all.labels = picked(crops.labels, sources);
  for (std::size_t i = folds.groups.size(); i < crops.labels.size(); ++i) {
    folds.groups.push_back(std::to_string(i));
  }
  folds.groups = picked(folds.groups, sources);
  crops = all;
  return size;
}

ColourPicture outlined(const Picture& image, const Window& size, const Detections& found,
                       const Detections* truth) {
  const Bins range = Bins::spanning(summary(image));
  ColourPicture picture = detail::interleaved(
      [&](int /*channel*/) { return (image - range.low) / (range.high - range.low); });
  const auto draw = [&](const Detection& at, const std::array<float, 3>& colour) {
    for (Index y = std::max<Index>(at.top, 0);
         y < std::min(at.top + size.height, detail::extent(image, 0)); ++y) {
      for (Index x = std::max<Index>(at.left, 0);
           x < std::min(at.left + size.width, detail::extent(image, 1)); ++x) {
        if (std::min({y - at.top, at.top + size.height - 1 - y, x - at.left,
                      at.left + size.width - 1 - x}) < 2) {
          std::ranges::copy(colour, &picture(y, x, 0));
        }
      }
    }
  };
  const Detections objects = truth != nullptr ? *truth : found;
  for (std::size_t i = 0; const bool seen : correct(objects, found, size)) {
    if (!seen) draw(objects[i], {0.2F, 0.5F, 1});
    ++i;
  }
  for (std::size_t i = 0; const bool right : correct(found, objects, size)) {
    draw(found[i++], right ? std::array{0.1F, 0.9F, 0.1F} : std::array{1.0F, 0.1F, 0.1F});
  }
  return picture;
}

void add_scores(Results& results, const std::vector<OperatingPoint>& curve, double threshold) {
  const OperatingPoint chosen = at_threshold(curve, threshold);
  Curve all;
  for (const OperatingPoint& point : curve) all.add(point.recall(), point.precision());
  add_plots(results, "precision_recall", "The test scenes, at every threshold.",
            {{{"recall", 0, 1.001},
              {"precision", 0, 1.02},
              {series("all thresholds", all),
               series("the one chosen in training", {{chosen.recall()}, {chosen.precision()}},
                      "points pointtype 7")}}});
  results.report.update({{"objects", chosen.objects},
                         {"correct", chosen.correct},
                         {"wrong", chosen.wrong},
                         {"precision", chosen.precision()},
                         {"recall", chosen.recall()},
                         {"f_measure", chosen.f_measure()}});
  results.note(detail::text("found ", chosen.correct, " of ", chosen.objects, ", and ",
                            chosen.wrong, " wrongly: F-measure ", chosen.f_measure()));
}

}  // namespace

int main(int argc, char** argv) {
  Command command("detect", "Learns one class from crops, and finds it in scenes.");
  Classes classes(command, "--train");
  DetectorOptions options;
  std::filesystem::path test;
  std::filesystem::path truth_file;
  command.add_option("--test", test, "Scenes, with objects of the crops' size")->needs("--train");
  command.get_option("--train")->needs("--test");
  command
      .add_option("--truth", truth_file,
                  "Where they are, for scoring [trueLocations.txt in or beside --test]")
      ->needs("--test");
  command.add_option("--rounds", options.rounds, "Of hard negatives")->capture_default_str();
  cuts_fragments(command, options.parts);

  return command.run(argc, argv, [&] {
    Results results(command.out, "Detection");
    classes.steps.downsample =
        classes.steps.downsample.value_or(1);  // crops and scenes share a scale
    Examples crops = classes.read(results, [&] { return toys(1, 300, {32, 48}, command.seed); });
    detail::require(
        classes.names.size() == 1,
        "this needs one class, and a folder named background, but there are the classes '",
        classes.names[0], "' and '", classes.names.back(), "'");
    const Window size = cut_to_size(crops, classes.folds, results);
    describe(results, options.parts);
    const Index factor = *classes.steps.downsample;

    const MarkedScenes built_in = classes.given() ? MarkedScenes{} : toy_scenes(size, command.seed);
    const ImageFiles files(
        classes.given() ? std::vector{test} : std::vector<std::filesystem::path>(),
        is_earlier_result);
    for (const auto& usual : {test / "trueLocations.txt", test / "../trueLocations.txt"}) {
      if (classes.given() && truth_file.empty() && std::filesystem::exists(usual)) {
        truth_file = usual;
      }
    }
    std::vector<Index> numbers = image_numbers(files, !truth_file.empty());
    Locations known = truth_file.empty() ? Locations() : read_locations(truth_file);
    for (const Detections& objects : built_in.objects) {
      known[numbers.emplace_back(std::ssize(numbers))] = objects;
    }

    Command::show("learning");
    options.parts.seed = command.seed;
    options.folds = classes.folds;
    const auto fit = fit_detector(crops.images, crops.labels, options, Svm{});
    const Detector& detector = fit.model;
    save(results.file("model.safetensors"), detector);
    add_fragments(results, detector.parts(), size);
    results.report.update({{"converged", fit.report.converged},
                           {"threshold", detector.threshold},
                           {"rounds", options.rounds},
                           {"hard_negatives", fit.report.hard_negatives},
                           {"held_out_f_measure", fit.report.held_out.f_measure()}});

    // Scenes lose the crops' border too, so a window's corner in the file is that of its crop's
    // file.
    Command::show("searching");
    const Index border = classes.steps.border.value_or(0);
    const Window whole{factor * size.height + 2 * border, factor * size.width + 2 * border};
    const auto search = [&](const Picture& scene) {
      Detections all = detector(classes.steps.prepare(scene), -HUGE_VALF);
      for (Detection& one : all) one = {factor * one.top, factor * one.left, one.score};
      return all;
    };
    const auto candidates =
        classes.given() ? measure_each(files, search) : measure_each(built_in.images, search);

    Locations found;
    std::vector<Detections> truth;
    Index mistakes = 0;
    for (std::size_t i = 0; const Index n : numbers) {
      std::ranges::copy_if(candidates[i], std::back_inserter(found[n]),
                           [&](const Detection& d) { return d.score >= detector.threshold; });
      const Detections* objects = known.contains(n) ? &truth.emplace_back(known[n]) : nullptr;
      const bool mistaken = objects != nullptr && correct(found[n], *objects, whole) !=
                                                      std::vector(objects->size(), true);
      const std::string name = detail::text("found-", n, ".png");
      const std::string title = classes.given() ? files.name(i) : detail::text("Scene ", n);
      if (classes.given()) results.report["scenes"].push_back({{"number", n}, {"name", title}});
      const bool shown = i < 8 || (mistaken && ++mistakes <= 20);
      write_image(
          shown
              ? results.figure(name, title + (objects != nullptr
                                                  ? ": green is found, red wrong, and blue missed."
                                                  : ""))
              : results.file(name),
          outlined(classes.given() ? files[i] : built_in.images[i], whole, found[n], objects));
      ++i;
    }
    write_locations(results.file("foundLocations.txt"), found);
    if (truth.size() == numbers.size()) {
      add_scores(results, precision_recall(candidates, truth, whole), detector.threshold);
    } else {
      results.note(detail::text("nothing is scored: the truth is known for ", truth.size(), " of ",
                                numbers.size(), " scenes"));
    }
    results.publish();
  });
}
