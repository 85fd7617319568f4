// Pairs of filters whose product has the least energy signal conjunctions of two orientations. With
// the most, they oppose one orientation to another (Lindgren 2008, §5.2.2).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/forms.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using Conjunctive = Estimator<Linear<float, Image>, Energy<SmoothAbs, Minimize>>;
using Opponent = Estimator<Linear<float, Image>, Energy<SmoothAbs, Maximize>>;

int main(int argc, char** argv) {
  Command command("paired_energies", "Learns pairs of filters by the energy of their product.");
  const Photographs photographs(command, {.count = 50'000});
  bool maximise = false;
  command.add_flag("--maximise", maximise, "Maximise the energy [minimise it]");
  command.is_patient();
  command.learns(1e-3, "five eighths of the pixels: 160 at 16");

  return command.run(argc, argv, [&] {
    Results results(command.out, maximise ? "Opponent pairs" : "Conjunctive pairs");
    const Patches samples = photographs.draw(results);
    const Index usual = usual_components(samples.shape(), 2);
    const auto fit = maximise ? command.estimator<Opponent>({}, usual).fit(samples)
                              : command.estimator<Conjunctive>({}, usual).fit(samples);
    const MosaicOptions layout = in_groups(fit.model.components(), 2);
    add_fields(results, fit.model, "Basis functions of the pairs w, v.", layout);

    // wv = (a² − b²)/2, and a maximised pair's features are a and b.
    auto parts = fit.model.parts();
    if (maximise) {
      Matrix<float> basis = parts.basis.transpose();
      Energy<SmoothAbs, Maximize>::turn(basis);
      parts.basis = basis.transpose();
    }
    const auto features = basis_pictures(Linear<float, Image>(parts));
    if (maximise) {
      write_image(results.figure("opponents.png", "Those of a, b = (w ± v)/√2."),
                  mosaic(features, layout));
    }

    const auto measures = measure_bank(features);
    const Gaps partners(measures, [](Index i, Index j) { return i / 2 == j / 2; });
    const Gaps others(measures, [](Index i, Index j) { return i / 2 != j / 2; });
    draw_panels(
        results.figure("orientations.svg", "The angle between two features."),
        {histograms(orientation_gap, 9,
                    {{"partners", partners.orientation}, {"other pairs", others.orientation}})});
    const auto alike = [](double gap) { return gap < 15; };
    results.add(Claim{
        maximise ? "pairs oppose different orientations" : "pairs do not share an orientation",
        "Lindgren 2008", "share of partners within 15°", share(partners.orientation, alike),
        below_control(0.25), "other pairs", share(others.orientation, alike)});
    if (!maximise) {
      results.add(
          conjunctions(add_angles(results, pair_products(units_of(fit.model))), "Lindgren 2008"));
    }
    results.add(fit);
    results.publish();
  });
}
