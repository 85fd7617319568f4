// Independent components of photographs are localised, oriented and bandpass, like the simple cells
// of striate cortex (Bell & Sejnowski 1997; van Hateren & van der Schaaf 1998).

#include <striate/io.hpp>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/results.hpp"

using namespace striate;

using Ica = Estimator<Linear<float, Image>, NonGaussianity<Tanh>>;

namespace {

/// Results may lie inside the folder of photographs, and are not to be learned from.
bool is_earlier_result(const std::filesystem::path& file) {
  return (file.filename() == "basis.png" || file.filename() == "filters.png") &&
         std::filesystem::exists(file.parent_path() / "model.safetensors");
}

/// What was read, and the preprocessing that the defaults came to.
nlohmann::ordered_json describe(const ImageFiles& files, const Patches& samples) {
  const Preprocessing& steps = samples.preprocessing();
  nlohmann::ordered_json report{{"images", files.size() > 0 ? "files" : "built-in dead leaves"},
                                {"patch", samples.shape()[0]},
                                {"samples", samples.count()},
                                {"intensity", name(steps.intensity.value_or(Intensity::linear))},
                                {"border", steps.border.value_or(0)},
                                {"downsample", "differs between files"}};
  if (steps.downsample) report["downsample"] = *steps.downsample;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto [height, width, downsample] = samples.prepared(i);
    report["files"].push_back(
        {{"name", files.name(i)}, {"downsample", downsample}, {"reduced_to", {height, width}}});
  }
  return report;
}

}  // namespace

int main(int argc, char** argv) {
  example::Command command("ica", "Learns the independent components of image patches.");
  std::vector<std::string> inputs;
  PatchOptions drawing;
  command.add_option("images", inputs, "Image files or folders [built-in dead-leaves scenes]");
  command.add_option("--patch", drawing.size, "Side of a patch, in pixels")->capture_default_str();
  command.add_option("--samples", drawing.count, "Patches to draw")->capture_default_str();
  command.reads_pictures(drawing.preprocessing);
  command.learns();

  return command.run(argc, argv, [&] {
    example::Results results(command.out, "Independent components of images");
    const Ica ica = command.estimator<Ica>();

    // Patches, each without its mean, from all over the images.
    drawing.seed = command.seed;
    const ImageFiles files({inputs.begin(), inputs.end()}, is_earlier_result);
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
    results.add(fit);
    results.report["seed"] = command.seed;
    results.report.update(describe(files, samples));
    results.publish();
  });
}
