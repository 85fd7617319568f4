#pragma once

// What a source says, beside the number that is measured for it.

#include <optional>
#include <striate/analysis/population.hpp>
#include <string>

#include "page.hpp"

namespace example {

/// Our reading of a claim that its source makes in words.
struct Criterion {
  bool above;
  double bound;
  bool of_control;  ///< Whether the bound is a multiple of the control's value.
};

inline Criterion above(double bound) { return {true, bound, false}; }
inline Criterion below(double bound) { return {false, bound, false}; }
inline Criterion above_control(double times) { return {true, times, true}; }
inline Criterion below_control(double times) { return {false, times, true}; }

struct Claim {
  std::string words, source, measure;
  striate::Statistic measured;
  Criterion rule;
  std::string control_name{};
  striate::Statistic control{};

  /// Empty if there was nothing to measure.
  [[nodiscard]] std::optional<bool> holds() const {
    if (!measured.value || (rule.of_control && !control.value)) return std::nullopt;
    const double bound = rule.bound * (rule.of_control ? control.value.value_or(0) : 1);
    return rule.above ? *measured.value > bound : *measured.value < bound;
  }

  [[nodiscard]] std::string verdict() const {
    if (!holds().has_value()) return "cannot say";
    return holds() == true ? "agrees" : "DISAGREES";
  }

  [[nodiscard]] std::string evidence() const {
    using striate::detail::text;
    const auto number = [](const striate::Statistic& s) {
      return s.value ? text(*s.value, " (of ", s.count, ")") : "none";
    };
    return text(measure, ": ", number(measured),
                control_name.empty() ? "" : text("; ", control_name, ": ", number(control)),
                "; it should be ", rule.above ? "above " : "below ", rule.bound,
                rule.of_control ? " times that" : "");
  }

  [[nodiscard]] Json json() const {
    const auto agrees = holds();
    return {{"source", source},
            {"measure", measure},
            {"value", json_of(measured.value)},
            {"count", measured.count},
            {"control", json_of(control.value)},
            {"holds", agrees ? Json(*agrees) : Json()}};
  }

  [[nodiscard]] std::string html() const {
    return "<li><b>" + escaped(words) + "</b> (" + escaped(source) + "): the data " + verdict() +
           ".<br><small>" + escaped(evidence()) + "</small>\n";
  }
};

}  // namespace example
