// The statistics of images, order by order: of single pixels, of pairs, and of filters' responses.
// Then images that share each order, and nothing more (Olshausen's tutorial; Field 1987, 1994).

#include <striate/statistics.hpp>
#include <string>
#include <vector>

#include "support/first_order.hpp"
#include "support/higher_order.hpp"
#include "support/second_order.hpp"

using namespace striate;
using namespace example;

namespace {

void add_syntheses(Results& results, const auto& images, double exponent, std::uint64_t seed) {
  const Picture first = middle(images[0], 220);
  const Index height = detail::extent(first, 0);
  const Index width = detail::extent(first, 1);
  const auto sparse =
      SparseCoding{{.components = 128, .seed = seed, .max_iterations = 5, .objective = {4.5}}}.fit(
          patches(images,
                  {.count = 50'000, .seed = seed, .preprocessing = {.whitening_cutoff = 0.39}}));
  write_image(
      results.figure("syntheses.png",
                     "The first image; its pixels shuffled; noise with the fitted exponent; "
                     "and an image from a sparse code of whitened patches."),
      gallery<Picture>({first, shuffled(first, seed),
                        power_law_noise({height, width, std::clamp(exponent, -8.0, 8.0), seed}),
                        synthesise(sparse.model, height, width, seed)}));

  const Picture last = middle(images[images.size() - 1], 220);
  const Index side = std::min({height, width, detail::extent(last, 0), detail::extent(last, 1)});
  const Picture a = middle(first, side);
  const Picture b = images.size() > 1 ? middle(last, side) : Picture(xt::transpose(a));
  write_image(results.figure("phases.png",
                             "Two images; the first one's amplitudes with the second one's phases; "
                             "and with random phases."),
              gallery<Picture>({a, b, with_phases_of(a, b), phase_scrambled(a, seed)}));
}

}  // namespace

int main(int argc, char** argv) {
  Command command("statistics", "Measures the statistics of images.");
  std::vector<std::string> inputs;
  Preprocessing asked;
  Band band;
  command.add_option(
      "images", inputs,
      "Image files or folders, or one height×width .npy [built-in dead-leaves scenes]");
  reads_stills(command, asked);
  command.remove_option(command.get_option("--normalise-contrast"));
  command.add_option("--lowest", band.low, "Frequency of the fit, in cycles per pixel")
      ->capture_default_str();
  command.add_option("--highest", band.high, "Likewise")->capture_default_str();

  return command.run(argc, argv, [&] {
    Results results(command.out, "The statistics of images");
    detail::require(band.low >= 0 && band.low < std::min(band.high, 0.5),
                    "--lowest must be below --highest, and below 0.5 cycle per pixel");
    const std::uint64_t seed = command.seed;
    const Scenes scenes(inputs, {.seed = seed});
    const Preprocessing steps = scenes.describe(asked, results);
    Preprocessing untransformed = steps;
    untransformed.intensity = Intensity::linear;
    const auto images = prepared(scenes, steps);
    results.report["seed"] = seed;

    Command::show("first order");
    add_first_order(results, prepared(scenes, untransformed));

    Command::show("second order");
    const double exponent = add_exponents(results, images, band);
    results.report["spectrum_exponent"] = exponent;
    results.note(detail::text("power falls as 1/f^", exponent));
    add_spectra(results, images, band);
    add_whitening(results, images, exponent);

    Command::show("higher order");
    add_sparseness(results, images, seed);
    const Scenes rich = scenes.those(measure_each(images, [](const Picture& image) {
      return std::min(image.shape()[0], image.shape()[1]) >= 96 && summary(image).kurtosis();
    }));
    if (rich.size() == 0) {
      results.note("dependence and synthesis need an image of at least 96 × 96 pixels");
    } else {
      const bool alone = rich.size() == 1;
      if (alone) results.note("with one image, normalisation is measured where it was fitted");
      const Scenes training = alone ? rich : rich.part(false);
      const Scenes held_out = rich.part(true);
      add_dependence(results, prepared(training, steps), prepared(held_out, steps), seed);
      Command::show("synthesis");
      add_syntheses(results, prepared(rich, steps), exponent, seed);
    }
    results.publish();
  });
}
