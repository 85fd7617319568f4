#pragma once

// Scatter plots and histograms of measured columns.

#include <array>
#include <sstream>
#include <striate/analysis.hpp>
#include <string>
#include <vector>

#include "chart.hpp"

namespace example {

using striate::Column;
using striate::Index;

struct Scale {
  std::string label;
  double low, high;
  bool logarithmic = false;
};

inline constexpr const char* dots = "points pointtype 7 pointsize 0.35";
inline constexpr const char* circles = "points pointtype 6 pointsize 0.5";
inline constexpr const char* outline = "histeps linewidth 2";
inline constexpr const char* stems = "impulses linewidth 1.5";
inline constexpr const char* lines = "lines linewidth 1.2";

/// A missing value breaks a line.
struct Series {
  std::string title;
  const char* style;
  Column x, y;
};

/// The shares of the values in equal bins of a scale. Values beyond it are not shown.
inline Series histogram(const std::string& title, const Column& values, const Scale& scale,
                        Index bins) {
  const auto place = [&](double x) { return scale.logarithmic ? std::log(x) : x; };
  const double low = place(scale.low);
  const double width = (place(scale.high) - low) / static_cast<double>(bins);
  const std::vector<double> all = striate::defined(values);
  Series series{
      striate::detail::text(title, " (", all.size(), " of ", values.size(), ")"), outline, {}, {}};
  for (Index bin = 0; bin < bins; ++bin) {
    const double centre = low + (static_cast<double>(bin) + 0.5) * width;
    const auto count = std::count_if(all.begin(), all.end(), [&](double x) {
      return std::floor((place(x) - low) / width) == static_cast<double>(bin);
    });
    series.x.emplace_back(scale.logarithmic ? std::exp(centre) : centre);
    series.y.emplace_back(static_cast<double>(count) /
                          std::max(static_cast<double>(all.size()), 1.0));
  }
  return series;
}

inline const char* colour(std::size_t series) {
  return std::array{"#1f5fa8", "#d1671a", "#333333", "#2e8b57", "#8a4fb0"}[series % 5];
}

/// One panel of a chart. A scale whose `high` is infinite ends above the largest value.
inline std::string panel(const Scale& x, Scale y, const std::vector<Series>& all) {
  if (std::isinf(y.high)) {
    y.high = y.low + 0.01;
    for (const Series& series : all) {
      for (const double value : striate::defined(series.y)) y.high = std::max(y.high, 1.1 * value);
    }
  }
  std::ostringstream script;
  std::ostringstream data;
  script << "unset logscale\nset key above vertical left Left reverse\nset format '%.3g'\n";
  for (const auto& [name, scale] : {std::pair{'x', x}, std::pair{'y', y}}) {
    script << "set " << name << "range [" << scale.low << ':' << scale.high << "]\nset " << name
           << "label '" << scale.label << "'\n";
    if (scale.logarithmic) {
      script << "set logscale " << name << (scale.high > 100 * scale.low ? " 10\n" : " 2\n");
    }
  }
  script << "plot NaN notitle";
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (striate::defined(striate::combined(all[i].x, all[i].y, std::plus<>())).empty()) continue;
    script << ", '-' with " << all[i].style << " linecolor '" << colour(i) << "' title '"
           << all[i].title << "'";
    for (std::size_t j = 0; j < all[i].x.size(); ++j) {
      if (all[i].x[j] && all[i].y[j]) data << *all[i].x[j] << ' ' << *all[i].y[j];
      if ((all[i].x[j] && all[i].y[j]) || all[i].style == std::string_view(lines)) data << '\n';
    }
    data << "e\n";
  }
  return script.str() + "\n" + data.str();
}

inline std::string histograms(const Scale& scale, Index bins,
                              const std::vector<std::pair<std::string, Column>>& columns) {
  std::vector<Series> all;
  all.reserve(columns.size());
  for (const auto& [title, values] : columns) all.push_back(histogram(title, values, scale, bins));
  return panel(scale, {"share of units", 0, HUGE_VAL}, all);
}

/// Panels side by side.
inline void draw_panels(const std::filesystem::path& file, const std::vector<std::string>& panels,
                        Index height = 460) {
  std::string script = striate::detail::text("set multiplot layout 1,", panels.size(), "\n");
  for (const std::string& one : panels) script += one;
  draw(file, height, script + "unset multiplot\n");
}

}  // namespace example
