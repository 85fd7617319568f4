#pragma once

// The distribution of single pixels.

#include "curves.hpp"
#include "scenes.hpp"

namespace example {

/// `light` has the intensities as the files hold them.
void add_first_order(Results& results, const auto& light) {
  using namespace striate;
  Table table{"first_order",
              "Pixels. The spread is the mean distance between an image's quartiles, over that of "
              "a uniform distribution on the range of all images. The entropy is in 256 bins.",
              {"", "mean", "deviation", "skewness", "kurtosis", "entropy (bits)", "spread"},
              {}};
  std::vector<Plot> plots;
  const auto measure = [&](const std::string& name, const auto& images) {
    const Summary all = summary(images);
    const Histogram counts = histogram(images, Bins::spanning(all));
    const auto spreads = measure_each(images, [&](const Picture& image) -> std::optional<double> {
      return 2 * quartile_spread(image) / (counts.bins().high - counts.bins().low);
    });
    table.rows.push_back({name,
                          {{all.mean},
                           {all.deviation()},
                           {all.skewness()},
                           {all.kurtosis()},
                           {counts.entropy()},
                           {mean_and_deviation(spreads)[0].value}}});
    plots.push_back({linear(name), logarithmic("density"), {series("pixels", counts.density())}});
    return all;
  };
  const bool is_light = measure("intensity", light).least >= 0;
  if (is_light) {
    measure("log(intensity / mean)",
            transformed(light, [](const Picture& x) { return logarithm(x); }));
  } else {
    results.note("there are negative values, so neither logarithms nor contrasts were taken");
  }
  add_plots(results, "intensities", "Histograms of all pixels.", plots);
  if (is_light) {
    const auto contrasts = transformed(light, weber_contrast);
    measure("contrast", contrasts);
    const Histogram counts = histogram(contrasts, {-1, 3, 80});
    const Scale contrast{"contrast, (I − mean) / mean", -1, 3};
    add_plots(
        results, "contrast",
        "Contrast, and the response curve that would equalise it (Laughlin 1981).",
        {{contrast, {"density", 0, NAN}, {series("pixels", counts.density(), outline)}},
         {contrast, {"response", 0, 1.001}, {series("cumulative share", counts.cumulative())}}});
  }
  results.add(table);

  const Picture shown = middle(light[0], 440);
  const Bins range = Bins::spanning(summary(shown));
  const Picture stretched = (shown - range.low) / (range.high - range.low);
  write_image(results.figure("equalised.png", "The first image, and with its histogram equalised."),
              side_by_side<Picture>({stretched, equalised(shown)}, 0, 1));
}

}  // namespace example
