// Activity that is sparse, and contiguous over both a map and time, gives the map of topographic
// ICA from video (Hyvärinen, Hurri & Väyrynen 2003).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/fields.hpp"
#include "support/footage.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Linear<float, Sequence<Image>>, Sparsity<SmoothAbs, Bubbles>>;

namespace {

/// The magnitudes of the first runs' responses, with each item as a map and a run along each row.
Picture activity(const RowMatrix<float>& responses, Index run, const Shape& map) {
  auto maps =
      detail::make_tensor<float>(std::min<Index>(responses.rows() / run, 12), run, map[0], map[1]);
  for (Index i = 0; i < std::ssize(maps); ++i) maps.data()[i] = std::abs(responses(i));
  return xt::abs(2 * mosaic(maps, {.columns = 1, .zoom = 4}) - 1);  // on black, with white lines
}

}  // namespace

int main(int argc, char** argv) {
  Command command("bubbles", "Learns a map of filters whose activity comes in bubbles.");
  Footage footage(command, {.size = 16, .frames = 8, .count = 15'000});
  Bubbles pooling;
  command.lays_out(pooling.map);
  command
      .add_option_function<std::size_t>(
          "--window", [&](std::size_t frames) { pooling.window.assign(frames, 1); },
          "Frames that a bubble spans [5]")
      ->check(CLI::Range(1, 1000).description(""));
  command.learns(1e-3, "the map's area, or five eighths of the pixels: 160 at 16");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Bubbles of activity in video");
    footage.open();
    const Sequences samples = footage.draw_runs(results, std::ssize(pooling.window));
    const Index run = samples.shape()[0];
    const auto fit = command
                         .estimator<Method>({.objective = {.pooling = pooling}},
                                            usual_on_map(samples.shape(), pooling.map))
                         .fit(samples);

    const auto model = per_item(fit.model);
    const Index k = model.components();
    const Shape map = pooling.map.shape(k);
    results.report["map"] = map;
    add_fields(results, model, "Basis functions, at their places on the map.", map_layout(map));
    add_neighbours(results, measure_bank(basis_pictures(model)), pooling.map,
                   "Hyvärinen, Hurri & Väyrynen 2003");

    // Twelve runs from all over the video, beside twelve from the model of bubbles itself.
    RowMatrix<float> shown(std::min<Index>(samples.count(), 12), volume(samples.shape()));
    for (Index i = 0; i < shown.rows(); ++i) {
      samples.write(i * samples.count() / shown.rows(), Tile<float>(&shown(i, 0), 1, shown.cols()));
    }
    write_image(
        results.figure("activity.png", "Activity on the map: one run of the video in each row."),
        activity(fit.model.encode(shown), run, map));
    const auto causes = bubbles({.units = k,
                                 .length = run,
                                 .count = 12,
                                 .pooling = pooling,
                                 .rate = 0.002,
                                 .seed = command.seed});
    write_image(results.figure("generated.png", "The same for generated bubbles."),
                activity(ConstTile<float>(causes.data(), 12 * run, k), run, map));
    results.add(fit);
    results.publish();
  });
}
