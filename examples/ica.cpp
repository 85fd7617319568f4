// Independent components of photographs are localised, oriented and bandpass, like the simple cells
// of striate cortex (Bell & Sejnowski 1997; van Hateren & van der Schaaf 1998).

#include <optional>
#include <striate/analysis.hpp>
#include <striate/io.hpp>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/results.hpp"
#include "support/tuning_figures.hpp"

using namespace striate;

using Ica = Estimator<Linear<float, Image>, NonGaussianity<Tanh>>;

namespace {

/// What was read, and the preprocessing that the defaults came to.
void describe(const ImageFiles& files, const Patches& samples, example::Results& results) {
  results.report.update({{"images", files.size() > 0 ? "files" : "built-in dead leaves"},
                         {"patch", samples.shape()[0]},
                         {"samples", samples.count()}});
  results.add(samples.preprocessing());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto [height, width, downsample] = samples.prepared(i);
    results.report["files"].push_back(
        {{"name", files.name(i)}, {"downsample", downsample}, {"reduced_to", {height, width}}});
  }
}

}  // namespace

int main(int argc, char** argv) {
  example::Command command("ica", "Learns the independent components of image patches.");
  std::vector<std::string> inputs;
  std::optional<example::SimpleCells> cells;
  PatchOptions drawing;
  command.add_option("images", inputs, "Image files or folders [built-in dead-leaves scenes]");
  command.add_option("--patch", drawing.size, "Side of a patch, in pixels")->capture_default_str();
  command.add_option("--samples", drawing.count, "Patches to draw")->capture_default_str();
  command.add_option_function<std::string>(
      "--macaque", [&](const std::string& file) { cells.emplace(file); },
      "The table of Ringach, Shapley & Hawken (2002), to compare with");
  command.reads_pictures(drawing.preprocessing, "log for .iml and .imc, else linear",
                         "a power of 2 that leaves about a megapixel at most",
                         "2 for .iml and .imc, else 0");
  command.learns();

  return command.run(argc, argv, [&] {
    example::Results results(command.out, "Independent components of images");
    const Ica ica = command.estimator<Ica>();

    // Patches, each without its mean, from all over the images.
    drawing.seed = command.seed;
    const ImageFiles files({inputs.begin(), inputs.end()}, example::is_earlier_result);
    const Patches samples = inputs.empty() ? patches(dead_leaves({.seed = command.seed}), drawing)
                                           : patches(files, drawing);

    // Whiten them, and rotate until the responses are as far from Gaussian as they can be.
    const auto fit = ica.fit(samples);

    const auto basis = basis_pictures(fit.model);
    const auto filters = filter_pictures(fit.model);
    write_image(results.figure("basis.png", "Basis functions, by falling variance."),
                mosaic(basis));
    write_image(results.figure("filters.png", "Their filters, in the same order."),
                mosaic(filters));
    write_npy(results.file("basis.npy"), basis);
    write_npy(results.file("filters.npy"), filters);

    // Measure them as a physiologist would.
    const example::Bank of_filters{"filters", measure_bank(filters)};
    const example::Bank of_basis{"basis functions", measure_bank(basis)};
    write_csv(results.file("filters.csv"), of_filters.units);
    write_csv(results.file("basis.csv"), of_basis.units);
    add_tiling(results, "basis_tiling.svg", of_basis, drawing.size, drawing.size);
    add_tiling(results, "filter_tiling.svg", of_filters, drawing.size, drawing.size);
    add_bandwidths(results, {of_filters, of_basis});
    add_medians(results, {of_filters, of_basis});
    if (cells) add_cells(results, filters, *cells);

    results.add(fit);
    results.report["seed"] = command.seed;
    describe(files, samples, results);
    results.publish();
  });
}
