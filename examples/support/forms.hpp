#pragma once

// Pictures of quadratic units.

#include <striate/analysis.hpp>
#include <string>
#include <vector>

#include "fields.hpp"

namespace example {

/// Vectors as pictures of one shape. Any frames lie side by side.
inline xt::xtensor<double, 3> as_pictures(const std::vector<striate::Vector<double>>& vectors,
                                          const striate::Shape& shape) {
  const Index height = shape.end()[-2];
  const Index width = shape.back();
  const Index frames = striate::volume(shape) / (height * width);
  auto pictures = striate::detail::make_tensor<double>(std::ssize(vectors), height, frames * width);
  for (Index i = 0; i < std::ssize(vectors); ++i) {
    for (Index row = 0; row < frames * height; ++row) {
      std::copy_n(vectors.data()[i].data() + row * width, width,
                  &pictures(i, row % height, row / height * width));
    }
  }
  return pictures;
}

/// Each unit's form.
std::vector<striate::QuadraticForm> forms_of(const auto& model, striate::Space space) {
  std::vector<striate::QuadraticForm> forms(static_cast<std::size_t>(model.components()));
  striate::detail::run_jobs(model.components(), [&](Index unit, int /*thread*/) {
    forms.data()[unit] = quadratic_form(model, unit, space);
  });
  return forms;
}

/// The filters and the basis, which have a value for each term of the expansion.
void add_terms(Results& results, const auto& model) {
  striate::write_npy(results.file("filters.npy"), model.filters());
  striate::write_npy(results.file("basis.npy"), model.basis().transpose());
}

/// Each unit's best stimulus, and beside it its worst.
inline void add_extremes(Results& results, const std::vector<striate::QuadraticForm>& forms,
                         const striate::Shape& shape, double length, const std::string& caption) {
  std::vector<striate::Vector<double>> stimuli(2 * forms.size());
  striate::detail::run_jobs(std::ssize(forms), [&](Index unit, int /*thread*/) {
    const auto [best, worst] = extreme_stimuli(forms.data()[unit], length);
    stimuli.data()[2 * unit] = best;
    stimuli.data()[2 * unit + 1] = worst;
  });
  const Index frames = shape.size() == 3 ? shape[0] : 1;
  striate::write_image(
      results.figure("stimuli.png", caption),
      striate::mosaic(as_pictures(stimuli, shape), in_groups(std::ssize(stimuli) / frames + 1, 2)));
}

/// Shows two-bar stimuli to units, and draws the best of each. Returns their tuning.
inline std::vector<striate::AngleTuning> add_angles(Results& results, const striate::Units& units) {
  auto tunings = angle_tuning(units);
  std::vector<striate::Vector<double>> best;
  for (const striate::AngleTuning& unit : tunings) {
    const auto picture = unit.best.picture(units.shape[0], units.shape[1]);
    best.emplace_back(striate::Vector<double>::Map(picture.data(), std::ssize(picture)));
  }
  striate::write_image(results.figure("bars.png", "The two bars that move each unit most."),
                       striate::mosaic(as_pictures(best, units.shape)));
  const Column angles = each(tunings, [](const auto& unit) { return unit.best.angle(); });
  draw_panels(
      results.figure(
          "angles.svg",
          "The angle between those bars, and how little the unit answers them one at a time."),
      {histograms({"angle (degrees)", 15, 195}, 6, {{"units", angles}}),
       histograms({"1 − (|first| + |second|)/|both|", -0.5, 1.001}, 15,
                  {{"units", each(tunings, &striate::AngleTuning::conjunction)}})});
  return tunings;
}

/// That the units answer a conjunction of bars and not its parts. A squared filter reaches ½.
inline Claim conjunctions(const std::vector<striate::AngleTuning>& tunings,
                          const std::string& source) {
  return {"units answer conjunctions, and not their parts", source,
          "median of 1 − (|first bar| + |second bar|)/|both|",
          striate::median(each(tunings, &striate::AngleTuning::conjunction)), above(0.5)};
}

}  // namespace example
