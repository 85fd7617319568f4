// Basis functions that are convolved with sparse codes over time become moving edges, and their
// codes become trains of spikes (Olshausen 2003).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>
#include <striate/video.hpp>

#include "support/codes.hpp"
#include "support/fields.hpp"
#include "support/footage.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Convolutional<float, Video>, Sparsity<Abs>>;

namespace {

/// The codes of one sample: a mark for each that is not zero, at its unit's middle frame.
void add_raster(Results& results, const Method::Fitted& model, const Rows& x) {
  const Index k = model.components();
  const auto lags = static_cast<double>(model.shape()[0]);
  const Rows codes = model.encode(x.row(row_of_contrast(x, 0.6)));
  std::vector<Series> spikes{{"positive", dots, {}, {}}, {"negative", dots, {}, {}}};
  for (Index j = 0; j < codes.size(); ++j) {
    if (codes(j) == 0) continue;
    const Index row = j / k;
    spikes[codes(j) < 0 ? 1 : 0].x.emplace_back(static_cast<double>(row) - (lags - 1) / 2);
    spikes[codes(j) < 0 ? 1 : 0].y.emplace_back(j % k);
  }
  const Index rows = codes.size() / k;
  draw_panels(results.figure("raster.svg", "The spikes that code one patch of middling contrast."),
              {panel({"frame", -lags / 2, static_cast<double>(rows) - lags / 2},
                     {"unit", -1, static_cast<double>(k)}, spikes)});
}

}  // namespace

int main(int argc, char** argv) {
  Command command("space_time_coding", "Learns space-time basis functions with spike-like codes.");
  Footage footage(command, {.size = 12,
                            .frames = 24,
                            .count = 6000,
                            .preprocessing = {.whitening_cutoff = 0.39,
                                              .temporal_filter = temporal_whitening()}});
  Index duration = 7;
  command.add_option("--duration", duration, "Frames in a basis function")->capture_default_str();
  command.generates("200 at 12×12", 1e-3);

  return command.run(argc, argv, [&] {
    Results results(command.out, "Space-time sparse coding");
    footage.open();

    // Patches of a movie that is whitened in space and in time, each followed through its frames.
    const Blocks samples = footage.draw(footage.drawing());
    const Index side = samples.shape()[1];
    const auto fit =
        command
            .estimator<Method>({.model = {.duration = duration}, .objective = {command.lambda}},
                               usual_atoms(side))
            .fit(samples);
    const auto& model = fit.model;
    const auto basis = basis_pictures(model);
    write_animation(results.figure("basis.gif", "Basis functions, by falling use."),
                    moving_mosaic(basis));
    add_basis(results, model, "The same, with each one's frames from left to right.",
              {.columns = 5, .zoom = 2});
    add_raster(results, model, some_of(samples, 100));

    const auto measures = measure_bank(basis, {.gabor = false});
    write_csv(results.file("basis.csv"), measures);
    const Column selectivity =
        column(measures, [](const Measures& m) { return m.peak.direction_selectivity; });
    results.add(Claim{"the functions are selective for motion", "Olshausen 2003",
                      "median direction selectivity", median(selectivity), above(0.33)});
    results.add(Claim{"the codes are spikes", "Olshausen 2003",
                      "median share of a unit's codes that are not zero",
                      median(column_of(model.activity().share.rowwise().sum().eval())),
                      below(0.1)});

    // A larger piece of the footage, which has been reduced already.
    Video reduced{model.shape(), samples.preprocessing()};
    reduced.preprocessing.border = 0;
    reduced.preprocessing.downsample = 1;
    const Method::Fitted coder(model.link(), model.sparsity(), {}, reduced);
    write_animation(
        results.figure("reconstruction.gif", "A whitened movie, and what its spikes give back."),
        compared(results, reconstruct(coder, footage.excerpt(samples))));
    results.add(fit);
    footage.describe(samples, results);
    results.report["frames"] = samples.shape()[0];
    results.publish();
  });
}
