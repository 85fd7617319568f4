// Groups of filters whose summed energy is sparse share an orientation and differ in phase, so that
// the energy behaves like a complex cell (Hyvärinen & Hoyer 2000).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/fields.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Linear<float, Image>, Sparsity<SmoothAbs, Subspaces>>;

int main(int argc, char** argv) {
  Command command("independent_subspaces", "Learns groups of filters with sparse energies.");
  const Photographs photographs(command, {.count = 50'000});
  Subspaces subspaces;
  command.add_option("--size", subspaces.size, "Filters in a subspace")
      ->check(CLI::Range(1, 4096).description(""))
      ->capture_default_str();
  command.learns(1e-4, "five eighths of the pixels: 160 at 16");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Independent subspaces of images");
    const Patches samples = photographs.draw(results);
    const Index size = subspaces.size;
    const auto fit = command
                         .estimator<Method>({.objective = {.pooling = subspaces}},
                                            usual_components(samples.shape(), size))
                         .fit(samples);
    add_fields(results, fit.model, detail::text("Basis functions, in subspaces of ", size, "."),
               in_groups(fit.model.components(), size));

    constexpr const char* source = "Hyvärinen & Hoyer 2000";
    const Units filters = units_of(fit.model);
    add_phases(results, source, "subspaces", subspace_energies(filters, size), "their filters",
               filters);

    const auto measures = measure_bank(basis_pictures(fit.model), {.gabor = false});
    const Gaps within(measures, [&](Index i, Index j) { return i / size == j / size; });
    const Gaps between(measures, [&](Index i, Index j) { return i / size != j / size; });
    results.add(Claim{"a subspace has one orientation", source,
                      "median difference within one, in degrees", median(within.orientation),
                      below_control(0.5), "between two", median(between.orientation)});
    results.add(fit);
    results.publish();
  });
}
