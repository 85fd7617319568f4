#pragma once

// The moving-Gabor illusion (DeValois & DeValois 1991), as van Hateren & Ruderman explain it. A
// grating that moves under a steady envelope excites the filter that it matches. That response
// stands for the filter's basis function, whose envelope moves.

#include <algorithm>
#include <array>
#include <vector>

#include "motion_figures.hpp"

namespace example {

/// Space-time diagrams of a moving Gabor like one of the filters, and of what is decoded from that
/// filter's response, alone and with every other response that is at least half as large.
inline std::array<striate::SpaceTime, 3> show_moving_gabor(
    const striate::Linear<float, striate::Video>& model, Index unit, striate::Gabor gabor,
    Index points_per_pixel) {
  const striate::Shape& shape = model.shape();
  gabor.drift = 0;
  const auto shown = gabor.block(shape[0], shape[1], shape[2]);
  striate::Matrix<float> stimulus(model.mean().size(), 1);
  std::transform(shown.data(), shown.data() + shown.size(), stimulus.data(),
                 [](double x) { return static_cast<float>(x); });

  striate::Matrix<float> responses = striate::product(model.filters(), stimulus);
  const float matched = responses(unit);
  const striate::Matrix<float> alone = matched * model.basis().col(unit);
  for (Index i = 0; i < responses.size(); ++i) {
    if (std::abs(responses(i)) < std::abs(matched) / 2) responses(i) = 0;
  }
  const auto diagram = [&](const striate::Matrix<float>& values) {
    return striate::space_time({shape, values.data()}, gabor.direction, points_per_pixel);
  };
  return {diagram(stimulus), diagram(alone), diagram(striate::product(model.basis(), responses))};
}

inline void add_illusion(Results& results, const striate::Linear<float, striate::Video>& model,
                         const Components& all) {
  std::array<Column, 3> drifts;
  for (Index unit = 0; unit < all.count(); ++unit) {
    const striate::GaborFit& fit = all.of_filters[unit].fit;
    if (!fit.good() || !all.of_filters[unit].peak.directional()) continue;
    const auto diagrams = show_moving_gabor(model, unit, fit.gabor, 2);
    for (std::size_t i = 0; i < 3; ++i) drifts[i].push_back(diagrams[i].group_velocity());
  }
  Table table{"illusion",
              "The moving-Gabor illusion, for every directional filter that a Gabor fits: "
              "the envelope's "
              "drift along the grating's movement, in pixels per frame.",
              {"envelope of", "lower quartile", "median", "upper quartile"},
              {}};
  for (std::size_t i = 0; const char* name : {"the stimulus", "the matched response, decoded",
                                              "that and the responses at least half as large"}) {
    table.rows.push_back({name, {}});
    for (const double share : {0.25, 0.5, 0.75}) {
      table.rows.back().cells.push_back(cell(striate::quantile(drifts[i], share)));
    }
    ++i;
  }
  results.add(table);

  std::vector<striate::SpaceTime> diagrams;
  for (const Index unit : all.examples()) {
    if (!all.of_filters[unit].fit.good()) continue;
    const auto shown =
        show_moving_gabor(model, unit, all.of_filters[unit].fit.gabor, all.diagram_zoom());
    diagrams.insert(diagrams.end(), shown.begin(), shown.begin() + 2);
  }
  if (diagrams.empty()) return;
  striate::write_image(
      results.figure("illusion.png",
                     "The illusion, for the components of figure 2: a moving Gabor and its "
                     "steady envelope; then the matched filter's response, decoded, and the "
                     "envelope of that."),
      diagram_mosaic(diagrams, 2));
}

}  // namespace example
