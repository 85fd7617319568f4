// Measures a bank of filters, basis functions or receptive fields from anywhere, as a physiologist
// would: with gratings, and by fitting a Gabor.

#include <striate/analysis.hpp>
#include <striate/io.hpp>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <striate/video.hpp>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/tuning_figures.hpp"

using namespace striate;
using namespace example;

namespace {

using Fields = xt::xtensor<double, 4>;  // units × frames × height × width

/// Gabors at six orientations and three scales, each of 1.5 octaves.
Fields gabors(std::uint64_t seed) {
  Fields bank = detail::make_tensor<double>(Index{18}, Index{1}, Index{32}, Index{32});
  Random random(seed);
  for (double* out = bank.data(); const double frequency : {0.125, 0.177, 0.25}) {
    for (const double direction : evenly_spaced(0, 180, 6)) {
      const auto picture = Gabor{.row = 13 + 5 * random.uniform(),
                                 .column = 13 + 5 * random.uniform(),
                                 .direction = direction,
                                 .spatial_frequency = frequency,
                                 .phase = 360 * random.uniform(),
                                 .sigma_across = 0.392 / frequency,
                                 .sigma_along = 0.588 / frequency}
                               .picture(32, 32);
      out = std::copy_n(picture.data(), picture.size(), out);
    }
  }
  return bank;
}

/// `shape` is that of a unit, for a file that has one flat unit in each row.
Fields read_bank(const std::string& file, Shape shape) {
  const auto array = read_npy<double>(file);
  const Shape stored(array.shape().begin(), array.shape().end());
  detail::require(
      array.size() > 0 && stored.size() >= (shape.empty() ? 3 : 2) && stored.size() <= 4, file,
      ": a bank is k × height × width or k × frames × height × width, but this has ", array.size(),
      " values on ", stored.size(), " axes. For one unit in each row, give --shape");
  detail::require(shape.size() != 1 && shape.size() <= 3, "--shape must be Y,X or T,Y,X");
  const Shape unit(stored.begin() + 1, stored.end());
  if (shape.empty()) shape = unit;
  detail::require(volume(shape) == volume(unit), file, ": its units have ", volume(unit),
                  " values, but --shape has ", volume(shape));
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  Fields bank = detail::make_tensor<double>(stored[0], shape[0], shape[1], shape[2]);
  std::copy_n(detail::row_major_values(array).data(), bank.size(), bank.data());
  return bank;
}

Fields fitted_gabors(Fields bank, const std::vector<Measures>& units) {
  for (double* out = bank.data(); const Measures& unit : units) {
    const auto block = unit.fit.gabor.block(detail::extent(bank, 1), detail::extent(bank, 2),
                                            detail::extent(bank, 3));
    out = std::copy_n(block.data(), block.size(), out);
  }
  return bank;
}

}  // namespace

int main(int argc, char** argv) {
  Command command("measure_filters", "Measures a bank of filters or receptive fields.");
  std::string input;
  std::string cells_file;
  Shape shape;
  MeasureOptions options;
  command.add_option("bank", input, "A .npy of k×y×x or k×t×y×x values [built-in Gabors]");
  command.add_option("--shape", shape, "For flat rows, a unit's extents: Y,X or T,Y,X")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 1024).description(""));
  command
      .add_option("--height", options.height,
                  "Share of the peak's amplitude at which widths are taken")
      ->capture_default_str();
  command.add_option("--macaque", cells_file,
                     "The table of Ringach, Shapley & Hawken (2002), to compare with");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Measures of a bank of filters");
    const Fields fields = input.empty() ? gabors(command.seed) : read_bank(input, shape);
    const Bank bank{"units", measure_bank(fields, options)};
    write_csv(results.file("measures.csv"), bank.units);

    const MosaicOptions layout{.zoom = std::clamp<Index>(48 / detail::extent(fields, 3), 1, 8)};
    const auto show = [&](const std::string& name, const std::string& caption,
                          const Fields& values) {
      if (values.shape()[1] == 1) {
        return write_image(results.figure(name + ".png", caption), mosaic(values, layout));
      }
      write_animation(results.figure(name + ".gif", caption), moving_mosaic(values, layout));
    };
    show("bank", "The bank.", fields);
    show("gabors", "The Gabor that fits each unit best.", fitted_gabors(fields, bank.units));
    add_tiling(results, "tiling.svg", bank, detail::extent(fields, 2), detail::extent(fields, 3));
    add_bandwidths(results, {bank});
    add_medians(results, {bank});
    if (!cells_file.empty()) add_cells(results, fields, SimpleCells(cells_file));

    const auto count = [&](const auto& is) {
      return std::count_if(bank.units.begin(), bank.units.end(), is);
    };
    results.report.update(
        {{"bank", input.empty() ? "built-in Gabors" : input},
         {"units", bank.units.size()},
         {"without_spatial_frequency",
          count([](const Measures& m) { return !m.peak.spatial_frequency; })},
         {"good_gabor_fits", count([](const Measures& m) { return m.fit.good(); })},
         {"height", options.height}});
    results.publish();
  });
}
