// The quadratic functions of a pair of frames that change most slowly prefer gratings and ignore
// their phase, like complex cells (Berkes & Wiskott 2005).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/footage.hpp"
#include "support/forms.hpp"
#include "support/scenes.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Linear<float, Sequence<Quadratic<Video>>>, Slowness>;

namespace {

/// Runs from a window that slides over still images, each at a velocity of its own.
Sequences slide(const std::vector<std::string>& images, const Footage& footage, Results& results) {
  detail::require(!footage.has_inputs(), "give videos or --images, but not both");
  BlockOptions drawing = footage.drawing();
  const auto clips =
      sliding_window(read_stills(images, drawing.seed), {.count = drawing.count,
                                                         .size = drawing.size,
                                                         .frames = drawing.frames.value_or(1),
                                                         .speeds = {.v0 = 10, .fastest = 3},
                                                         .seed = drawing.seed});
  results.report.update(
      {{"seed", drawing.seed}, {"videos", "a sliding window"}, {"samples", drawing.count}});
  return sequences(clips, drawing, 2);
}

}  // namespace

int main(int argc, char** argv) {
  Command command("slow_features", "Finds the slowest quadratic functions of pairs of frames.");
  Footage footage(
      command,
      {.size = 16, .frames = 6, .count = 40'000, .preprocessing = {.normalise_contrast = true}});
  std::vector<std::string> images;
  command.add_option("--images", images, "Slide a window over these, in place of video");
  QuadraticOptions expansion;
  command.add_option("--reduced", expansion.reduced,
                     "Principal directions of a pair to expand [50, or a quarter of its values]");
  command.learns(1e-4, "as many as those directions", "all");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Slow features of video");
    footage.open();
    const Sequences samples =
        images.empty() ? footage.draw_runs(results, 3, 2) : slide(images, footage, results);
    const Index values = volume(samples.shape()) / samples.shape()[0];
    expansion.reduced = expansion.reduced.value_or(std::clamp<Index>(values / 4, 1, 50));
    const auto fit =
        command.estimator<Method>({.model = expansion}, expansion.reduced).fit(samples);

    const auto model = per_item(fit.model);
    const Units units = units_of(model);
    add_terms(results, model);
    add_extremes(results, forms_of(model, Space::samples), units.shape,
                 units.contrast * std::sqrt(values),
                 "The best and the worst pair of frames for each unit, the slowest first.");

    // The control has the same expansion, and random weights on it.
    auto parts = model.parts();
    parts.filters = Random(command.seed).normal<float>(parts.filters.rows(), parts.filters.cols());
    add_phases(results, "Berkes & Wiskott 2005", "slow units", units, "random forms",
               units_of(decltype(model)(parts)));

    const Vector<double> delta = evaluate(Slowness{}, fit.model, samples);
    const auto k = static_cast<double>(delta.size());
    const std::vector<double> ranks = evenly_spaced(1, k + 1, delta.size());
    draw_panels(
        results.figure("slowness.svg", "The mean squared change in a frame. White noise has 2."),
        {panel({"unit", 0, k + 1}, {"Δ", 0, HUGE_VAL},
               {{"", circles, {ranks.begin(), ranks.end()}, {delta.begin(), delta.end()}}})});
    results.report["slowness"] = std::vector<double>(delta.begin(), delta.end());
    results.report["reduced"] = json_of(expansion.reduced);
    results.add(fit);
    results.publish();
  });
}
