// When neighbours on a map pool their energies, orientation, frequency and position change smoothly
// across it, and phase does not, as in striate cortex (Hyvärinen, Hoyer & Inki 2001).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/fields.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Linear<float, Image>, Sparsity<SmoothAbs, Topography>>;

int main(int argc, char** argv) {
  Command command("topographic_ica",
                  "Learns a map of filters whose neighbours are active together.");
  const Photographs photographs(command, {.count = 50'000});
  Topography map;
  command.lays_out(map);
  command.learns(1e-4, "the map's area, or five eighths of the pixels: 160 at 16");

  return command.run(argc, argv, [&] {
    Results results(command.out, "A topographic map of image components");
    const Patches samples = photographs.draw(results);
    const auto fit =
        command
            .estimator<Method>({.objective = {.pooling = map}}, usual_on_map(samples.shape(), map))
            .fit(samples);

    const Shape shape = map.shape(fit.model.components());
    results.report["map"] = shape;
    add_fields(results, fit.model, "Basis functions, at their places on the map.",
               map_layout(shape));
    add_neighbours(results, measure_bank(basis_pictures(fit.model)), map,
                   "Hyvärinen, Hoyer & Inki 2001");
    results.add(fit);
    results.publish();
  });
}
