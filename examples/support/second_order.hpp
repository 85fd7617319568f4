#pragma once

// Correlations between pixels, and the filters that remove them.

#include "curves.hpp"
#include "scenes.hpp"

namespace example {

/// Writes a row for each image, and returns the mean exponent.
double add_exponents(Results& results, const auto& images, const striate::Band& band) {
  using namespace striate;
  const auto rows = measure_each(images, [&](const Picture& image) {
    const PolarSpectrum spectrum = polar_spectrum(image);
    const Summary pixels = summary(image);
    return Column{exponent_of(spectrum.fit(band)),
                  exponent_of(spectrum.fit(band, 0)),
                  exponent_of(spectrum.fit({band.low, 1}, 0)),
                  detail::extent(image, 0),
                  detail::extent(image, 1),
                  pixels.mean,
                  pixels.deviation(),
                  pixels.skewness(),
                  pixels.kurtosis()};
  });
  Csv numbers(
      "image,exponent,unweighted,unweighted to "
      "Nyquist,height,width,mean,deviation,skewness,kurtosis");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    numbers.row(images.name(i));
    for (const auto& value : rows[i]) numbers << value;
  }
  numbers.write(results.file("images.csv"));
  // A thumbnail's exponent is mostly chance, so it counts only if there is nothing much larger.
  const auto area = [](const Column& row) { return row[0] ? *row[3] * *row[4] : 0; };
  const double least_area = std::min(area(std::ranges::max(rows, {}, area)) / 4, 64.0 * 64);
  Table table{"exponents",
              detail::text("The exponent α of power ∝ 1/f^α, fitted to each image from ", band.low,
                           " to ", band.high, " cycles per pixel."),
              {"fit", "mean", "deviation"},
              {}};
  for (const char* name :
       {"weighted by precision", "all octaves alike", "the same, up to Nyquist"}) {
    Column exponents;
    for (const Column& row : rows) {
      if (area(row) >= least_area) exponents.push_back(row[table.rows.size()]);
    }
    const auto cells = mean_and_deviation(exponents);
    table.rows.push_back({name, {cells[0], cells[1]}});
  }
  const std::vector<Cell>& within = table.rows[0].cells;
  detail::require(within[0].value.has_value(),
                  "no image has a spectrum to fit: they are flat, or too ",
                  "small for the band from ", band.low, " to ", band.high, " cycles per pixel");
  if (const Index missing = std::ssize(rows) - *within[0].count; missing > 0) {
    results.note(detail::text("images too flat or small to count towards the exponent: ", missing));
  }
  results.add(table);
  return *within[0].value;
}

void add_spectra(Results& results, const auto& images, const striate::Band& band) {
  using namespace striate;
  const PolarSpectrum spectrum = polar_spectrum(images);
  Plot radial{
      spatial_frequency, logarithmic("power"), {series("all images", spectrum.radial(), circles)}};
  if (const auto law = spectrum.fit(band)) {
    const Curve line{{band.low, band.high}, {(*law)(band.low), (*law)(band.high)}};
    radial.all.push_back(series(detail::text("fit, exponent ", law->exponent), line));
    results.report["pooled_spectrum_exponent"] = law->exponent;
  }
  add_plots(results, "spectrum",
            "The mean power spectrum (Field 1987). Vertical stripes are at 0°, horizontal at 90°.",
            {radial,
             {{"direction of the frequency (degrees)", -5, 175},
              {"power over the mean at its frequency", 0, NAN},
              {series("all images", spectrum.by_orientation(band), outline)}}});
}

void add_whitening(Results& results, const auto& images, double exponent) {
  using namespace striate;
  Plot spectra{spatial_frequency, logarithmic("power, at unit variance"), {}};
  Plot correlations{linear("distance (pixels)"), {"autocorrelation", -0.4, 1.001}, {}};
  Table table{"whitening",
              "The spectrum's exponent from 1/32 to 1/8 cycle per pixel.",
              {"filter", "exponent"},
              {}};
  std::vector<Picture> shown;
  const auto measure = [&](const std::string& name,
                           const std::function<Picture(const Picture&)>& filter) {
    const auto seen =
        transformed(images, [&](const Picture& x) { return standardised(filter(x)); });
    const PolarSpectrum spectrum = polar_spectrum(seen);
    spectra.all.push_back(series(name, spectrum.radial()));
    table.rows.push_back({name, {{exponent_of(spectrum.fit({1.0 / 32, 1.0 / 8}))}}});
    shown.push_back(middle(seen[0], 220));
    if (shown.size() > 2) return;
    const Autocorrelation pairs = autocorrelation(seen, 64);
    for (const Index down : {0, 1}) {
      Series& line = correlations.all.emplace_back(
          Series{name + (down == 0 ? ", across" : ", down"), lines, counting(65), {}});
      for (Index d = 0; d <= 64; ++d) line.y.push_back(pairs.correlation(down * d, (1 - down) * d));
    }
  };
  const auto through = [](const Gain& gain) {
    return [kernel = kernel_of(gain)](const Picture& x) { return filtered(x, kernel); };
  };
  measure("none", [](const Picture& x) { return x; });
  measure("Atick and Redlich", through(AtickRedlich{std::clamp(exponent, 0.0, 8.0), 0.5}));
  measure("the same in dim light", through(AtickRedlich{std::clamp(exponent, 0.0, 8.0), 0.06}));
  measure("centre-surround", through(CentreSurround{}));
  add_plots(results, "whitening", "Before and after filters that whiten.", {spectra, correlations});
  write_image(results.figure("whitened.png", "The first image through each of those, in order."),
              gallery(shown));
  results.add(table);
}

}  // namespace example
