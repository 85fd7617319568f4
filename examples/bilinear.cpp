// With one sparse code for what is in a patch and another for where it is, a feature can move while
// its own code stays put (Grimes & Rao 2005).

#include <striate/striate.hpp>
#include <striate/video.hpp>

#include "support/codes.hpp"
#include "support/fields.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Bilinear<float, Image>, Sparsity<Abs>>;

namespace {

/// The mean correlation between the rows of two sets of codes, where both have any.
Statistic agreement(const Rows& a, const Rows& b) {
  const Rows x = a.colwise() - a.rowwise().mean();
  const Rows y = b.colwise() - b.rowwise().mean();
  const Eigen::ArrayXf sizes = x.rowwise().norm().cwiseProduct(y.rowwise().norm());
  const Index count = (sizes > 0).count();
  if (count == 0) return {};
  return {(x.cwiseProduct(y).rowwise().sum().array() / sizes.max(1e-30F)).sum() /
              static_cast<float>(count),
          count};
}

}  // namespace

int main(int argc, char** argv) {
  Command command("bilinear", "Learns features, and a second code that moves them.");
  const Photographs photographs(
      command, {.size = 12,
                .count = 30'000,
                .preprocessing = {.whitening_cutoff = 0.39, .remove_mean = false}});
  Translations moves;
  command.add_option("--reach", moves.reach, "The largest shift, in pixels")
      ->check(CLI::Range(1, 16).description(""))
      ->capture_default_str();
  command.generates("200 at 12×12", 1e-3);
  command.keeps_dimensions("of the 'where' code: two thirds of the shifts");

  return command.run(argc, argv, [&] {
    Results results(command.out, "A bilinear model of what and where");
    const auto [training, held_out] = photographs.split(
        results,
        [&](const auto& images, const auto& how) { return shifted_patches(images, how, moves); });
    const Index side = training.shape()[1];
    const Index area = side * side;
    const Index k = command.components().value_or(usual_atoms(side));
    const Index m = command.dimensions().value_or(moves.count() * 2 / 3);
    const auto fit =
        command
            .complete<Method>(
                {.components = k, .model = {.style_dimensions = m}, .objective = {command.lambda}})
            .fit(training);
    const auto& model = fit.model;
    const auto shifted = [&](Index view) { return model.in_style(model.styles().col(view)); };
    const auto view_of = [&](const Rows& x, Index view) {
      return Rows(x.middleCols(view * area, area));
    };
    const Index still = moves.number(0, 0);
    write_image(results.figure("basis.png", "The features, unshifted."), mosaic(shifted(still)));
    write_animation(
        results.figure("basis.gif", "The features, as 'where' runs through the shifts."),
        moving_mosaic(basis_pictures(model)));
    write_npy(results.file("basis.npy"), basis_pictures(model));

    // Plain sparse coding of the same size, from the same patches without their shifts.
    const auto plain =
        command.complete<SparseCoding>({.components = k, .objective = model.sparsity()})
            .fit(view_of(some_of(training, 30'000), still))
            .model;

    // How far the codes of held-out patches stay the same under a shift to the right.
    const Rows x = some_of(held_out, 1000);
    const Rows what = shifted(still).encode(view_of(x, still));
    const Rows blind = model.separate(view_of(x, still)).contents;
    const Rows ordinary = plain.encode(view_of(x, still));
    Table table{
        "correlations",
        "Mean correlation between the codes of a held-out patch and of its shift.",
        {"shift", "bilinear, given the shift", "bilinear, inferring both codes", "sparse coding"},
        {}};
    for (Index step = 1; step <= moves.reach; ++step) {
      const Rows z = view_of(x, moves.number(0, step));
      const Statistic given = agreement(what, shifted(moves.number(0, step)).encode(z));
      const Statistic control = agreement(ordinary, plain.encode(z));
      table.rows.push_back(
          {detail::text(step),
           {cell(given), cell(agreement(blind, model.separate(z).contents)), cell(control)}});
      if (step < moves.reach) continue;
      results.add(Claim{"'what' stays put under a shift", "Grimes & Rao 2005",
                        "correlation at the largest shift", given, above(0.5), "for sparse coding",
                        control});
    }
    results.add(table);

    // One patch of high contrast, moved by 'where' alone.
    const Index across = 2 * moves.reach + 1;
    Index shown = 0;
    what.rowwise().norm().maxCoeff(&shown);
    Rows views(2, across * area);
    Rows codes(2, across * k);
    for (Index i = 0; i < across; ++i) {
      const Index view = moves.number(0, i - moves.reach);
      const Rows z = view_of(x.row(shown), view);
      views.middleCols(i * area, area) << z, shifted(view).decode(what.row(shown));
      codes.middleCols(i * k, k) << shifted(view).encode(z), plain.encode(z);
    }
    write_image(results.figure("moving.png",
                               "Above: a held-out patch, shifted. Below: the middle one's 'what', "
                               "under each 'where'."),
                mosaic(as_frames(views, across, side), {.columns = 1, .zoom = 10}));
    write_image(results.figure("codes.png",
                               "Its codes, with the units across and the shifts down. Above: "
                               "'what'. Below: sparse coding."),
                mosaic(as_frames(codes, 1, across), {.columns = 1, .zoom = 4}));
    results.add(fit);
    results.report["style_dimensions"] = m;
    results.publish();
  });
}
