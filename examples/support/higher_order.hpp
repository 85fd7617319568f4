#pragma once

// What the spectrum does not tell: sparse responses, and the dependence between them.

#include "curves.hpp"
#include "scenes.hpp"

namespace example {

/// The control for all of these. Each image has phases of its own.
auto scrambled(const auto& images, std::uint64_t seed) {
  return striate::transformed(images, [seed](const striate::Picture& image) {
    const std::string_view bytes(reinterpret_cast<const char*>(image.data()),
                                 image.size() * sizeof(float));
    return striate::phase_scrambled(image, seed + std::hash<std::string_view>()(bytes));
  });
}

void add_sparseness(Results& results, const auto& images, std::uint64_t seed) {
  using namespace striate;
  const FilterBank bank = gabor_bank({.scales = 1, .phases = {0}, .finest = {.frequency = 0.125}});
  const Bins bins{-10, 10, 81};
  // Each map on its own scale, so that differences between images do not pass for sparseness.
  const auto responses = [&](const auto& source) {
    return sum_over(source, [&](const Picture& image) {
      auto maps = bank(image);
      Histogram counts(bins);
      for (Index k = 0; k < bank.size(); ++k) {
        Picture map(image.shape());
        std::copy_n(&maps(k, 0, 0), map.size(), map.data());
        if (summary(map).kurtosis()) counts += histogram(standardised(map), bins);
      }
      return counts;
    });
  };
  const auto control = scrambled(images, seed);
  add_plots(results, "responses", "Responses of Gabor filters at 1/8 cycle per pixel.",
            {{{"response (deviations)", -10, 10},
              {"density", 1e-6, 2, true},
              {series("images", responses(images).density()),
               series("with scrambled phases", responses(control).density()),
               series("Gaussian", gaussian_like({.count = 1, .second = 1}, bins))}}});

  const std::vector<double> octaves{0.25, 0.5, 0.7, 1, 1.4, 2, 3, 4, 8};
  const std::vector<double> degrees{8, 12, 20, 30, 40, 60, 90, 120, 170};
  std::vector<Passband> bands;
  for (std::size_t i = 0; i < octaves.size(); ++i) {
    bands.push_back({.frequency = 0.125, .octaves = octaves[i]});
    bands.push_back({.frequency = 0.125, .degrees = degrees[i]});
  }
  const auto natural = sparseness(images, bands);
  const auto random = sparseness(control, bands);
  const auto sweep = [&](const char* unit, const std::vector<double>& widths, std::size_t first) {
    std::array<Curve, 2> curves;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      curves[0].add(widths[i], natural[first + 2 * i]);
      curves[1].add(widths[i], random[first + 2 * i]);
    }
    results.report["sparsest"][unit] =
        widths.data()[std::ranges::max_element(curves[0].y) - curves[0].y.begin()];
    return Plot{logarithmic(detail::text("bandwidth (", unit, ")")),
                {"kurtosis", 0, NAN},
                {series("images", curves[0]), series("with scrambled phases", curves[1])}};
  };
  add_plots(results, "sparseness",
            "Field's sweep with log-Gabors at 1/8 cycle per pixel: at 40°, and at 1.4 octaves.",
            {sweep("octaves", octaves, 0), sweep("degrees", degrees, 1)});
  results.add(Claim{"band-pass responses are sparse",
                    "Field 1987",
                    "kurtosis at 1.4 octaves and 40°",
                    {natural[8], std::ssize(images)},
                    above_control(1.5),
                    "with scrambled phases",
                    {random[8], std::ssize(images)}});
}

/// A vertical filter, four neighbours that are nearly orthogonal to it, and others to normalise by.
inline striate::FilterBank neighbours() {
  std::vector<striate::Gabor> all;
  const auto add = [&](striate::Passband band, double row, double column) {
    band.frequency *= 0.75;
    all.push_back(band.gabor());
    all.back().row = row;
    all.back().column = column;
  };
  add({}, 0, 0);
  add({.phase = 90}, 0, 0);
  add({.direction = 90, .phase = 90}, 0, 0);
  add({.frequency = 0.125, .phase = 90}, 0, 0);
  for (const double side : {1, -1}) {
    for (const double phase : {90, 0}) {
      add({.phase = phase}, 6 * side, 0);
      if (phase == 90) add({.direction = 45 * side, .phase = phase}, 0, 0);
      add({.phase = phase}, 0, 8 * side);
    }
  }
  return striate::bank_of(all);
}

/// Weights are fitted to `training`, and everything is measured on `held_out`.
void add_dependence(Results& results, const auto& training, const auto& held_out,
                    std::uint64_t seed) {
  using namespace striate;
  const FilterBank bank = neighbours();
  // On each image's own scale, so that differences between images do not pass for dependence.
  const auto respond = [&](const auto& images, std::uint64_t stream) {
    const PatchOptions drawing{.size = detail::extent(bank.kernels(), 1),
                               .count = 200'000 / std::ssize(images) + 100,
                               .seed = seed + stream,
                               .preprocessing = Preprocessing::none()};
    const auto parts = measure_each(images, [&](const Picture& image) {
      Matrix<float> y = bank.encode(patches(standardised(image), drawing));
      for (auto unit : y.colwise()) {
        unit *= std::sqrt(static_cast<float>(y.rows())) / (unit.norm() + 1e-20F);
      }
      return y;
    });
    Index rows = 0;
    for (const Matrix<float>& y : parts) rows += y.rows();
    Matrix<float> all(rows, bank.size());
    for (const Matrix<float>& y : parts) all.middleRows(rows -= y.rows(), y.rows()) = y;
    return all;
  };
  const Matrix<float> raw = respond(held_out, 1);
  const Matrix<float> control = respond(scrambled(held_out, seed), 1);
  const Matrix<float> normalised = fit_normalisation(respond(training, 0))(raw);

  const Bins bins{-3, 3, 31};
  const auto joint = [&](const Matrix<float>& y, Index x_unit, Index y_unit) {
    const auto scaled = [&](Index unit) -> Vector<float> {
      return y.col(unit) / static_cast<float>(std::max(summary(y.col(unit)).deviation(), 1e-30));
    };
    return joint_histogram(scaled(x_unit), scaled(y_unit), bins, bins);
  };
  const auto bow_tie = [&](const char* title, const Matrix<float>& y) {
    return Shading{title, "neighbour (deviations)",    "response (deviations)", bins,
                   bins,  joint(y, 4, 0).conditional()};
  };
  const Matrix<float> half = [&] {
    Matrix<float> y = raw;
    y.col(0) = normalised.col(0);
    return y;
  }();
  const JointHistogram pair = joint(raw, 0, 1);
  const auto contours = [&](const char* title, const Array<double>& p) {
    return Shading{
        title,
        "even (deviations)",
        "odd (deviations)",
        bins,
        bins,
        (1 + (p / std::max(pair.joint().maxCoeff(), 1e-9)).max(1e-4).log10() / 4).min(1)};
  };
  add_shadings(results, "bow_ties",
               "A response given that of a neighbour 6 pixels along its stripes. Each column has "
               "its own scale.",
               {bow_tie("images", raw), bow_tie("after normalisation", half),
                bow_tie("scrambled phases", control)});
  add_shadings(results, "joint",
               "An even and an odd filter in one place, shaded over four decades.",
               {contours("joint", pair.joint()),
                contours("product of marginals", pair.product_of_marginals())});

  Table table{"dependence",
              "One filter's response against its neighbours'. Information is in bits.",
              {"neighbour in", "correlation", "of energies", "information", "after normalisation",
               "with scrambled phases"},
              {}};
  const Covariation plain = covariation(raw);
  const Covariation energies = energy_covariation(raw);
  for (Index j = 1; const char* name : {"phase", "orientation", "scale", "position"}) {
    const auto bits = [j](const Matrix<float>& y) {
      return Cell{mutual_information(y.col(0), y.col(j))};
    };
    table.rows.push_back({name,
                          {{plain.correlation(0, j)},
                           {energies.correlation(0, j)},
                           bits(raw),
                           bits(half),
                           bits(control)}});
    ++j;
  }
  results.add(table);
  const auto& scale = table.rows[2].cells;
  results.add(Claim{"normalisation removes the dependence",
                    "Schwartz & Simoncelli 2001",
                    "bits shared with the coarser scale",
                    {scale[3].value, raw.rows()},
                    below_control(0.25),
                    "before",
                    {scale[2].value, raw.rows()}});
}

}  // namespace example
