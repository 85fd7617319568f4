// Independent components of video are moving edges and bars, and their filters are gratings that
// move under a steady envelope, like simple cells (van Hateren & Ruderman 1998).

#include <chrono>
#include <striate/analysis.hpp>
#include <striate/striate.hpp>
#include <striate/video.hpp>

#include "support/footage.hpp"
#include "support/illusion.hpp"
#include "support/motion_figures.hpp"

using namespace striate;
using namespace example;

using CompleteSet = Estimator<Linear<float, Video>, NonGaussianity<Tanh>>;
using PapersRecipe = Estimator<Linear<float, Video>, NonGaussianity<Gauss>, Deflation>;

int main(int argc, char** argv) {
  Command command("spatiotemporal_ica", "Learns the independent components of blocks of video.");
  Footage footage(command, 12, 8);
  bool papers_recipe = false;
  command.add_flag(
      "--paper", papers_recipe,
      "Recover components one by one with Gauss, as the paper did [a sixth of them: 288 at 12]");
  command.learns(1e-3);

  return command.run(argc, argv, [&] {
    Results results(command.out, "Independent components of video");
    footage.open();

    // Blocks of log intensity, from all over the clips.
    const Blocks samples = footage.draw(footage.drawing());
    const Index side = samples.shape()[1];
    const auto fit =
        papers_recipe
            ? command.estimator<PapersRecipe>({}, volume(samples.shape()) / 6).fit(samples)
            : command.estimator<CompleteSet>().fit(samples);

    // Each component's place in frequency and in space-time.
    const auto began = std::chrono::steady_clock::now();
    const Components found(fit.model);
    const std::chrono::duration<double> measuring = std::chrono::steady_clock::now() - began;

    // For comparison, complete sets from single frames and from smaller blocks of the same footage.
    const auto complete_set = [&](Index frames, Index size) {
      return Components(command.complete<CompleteSet>().fit(Corners{samples, frames, size}).model,
                        false);
    };
    const Components stills = complete_set(1, side);
    const auto smaller = side > 8 ? std::optional(complete_set(8, 8)) : std::nullopt;

    add_animations(results, found);
    add_figure_2(results, found);
    add_figure_3ab(results, found);
    add_figure_3cf(results, found, smaller, stills);
    add_statistics(results, found);
    add_illusion(results, fit.model, found);

    write_npy(results.file("basis.npy"), found.basis);
    write_npy(results.file("filters.npy"), found.filters);
    write_csv(results.file("basis.csv"), found.of_basis);
    write_csv(results.file("filters.csv"), found.of_filters);
    results.add(fit);
    results.report["recipe"] = papers_recipe ? "Gauss, deflation" : "Tanh, quasi-Newton";
    results.report["measuring_seconds"] = measuring.count();
    footage.describe(samples, results);
    results.publish();
  });
}
