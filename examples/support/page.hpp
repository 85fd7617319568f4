#pragma once

// The pieces of index.html.

#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <striate/core/error.hpp>
#include <striate/core/types.hpp>
#include <string>
#include <vector>

namespace example {

using Json = nlohmann::ordered_json;

inline Json json_of(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

/// A file's name need not be UTF-8, but JSON must.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::string escaped(const std::string& text) {
  std::string html;
  for (const char c : text) {
    const bool markup = c == '<' || c == '>' || c == '&' || c == '"';
    html += markup ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return html;
}

/// A number if there is one, and how many units it rests on if that matters.
struct Cell {
  std::optional<double> value{};
  std::optional<striate::Index> count{};
};

Cell cell(const auto& statistic) { return {statistic.value, statistic.count}; }

struct TableRow {
  std::string name;
  std::vector<Cell> cells;
};

struct Table {
  std::string key;  ///< In report.json.
  std::string caption;
  std::vector<std::string> columns;  ///< The first is above the names.
  std::vector<TableRow> rows;

  [[nodiscard]] Json json() const {
    Json all = Json::object();
    for (const auto& [name, cells] : rows) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        Json& entry = all[name][columns.at(i + 1)];
        entry["value"] = json_of(cells[i].value);
        if (cells[i].count) entry["count"] = *cells[i].count;
      }
    }
    return all;
  }

  [[nodiscard]] std::string html() const {
    using striate::detail::text;
    std::string html = "<figure><table class=\"numbers\">\n<tr>";
    for (const std::string& heading : columns) html += "<th>" + escaped(heading);
    for (const auto& [name, cells] : rows) {
      html += "\n<tr><td>" + escaped(name);
      for (const auto& [value, count] : cells) {
        html += "<td>";
        if (!value) continue;
        html += std::abs(*value) >= 100 ? text(std::lround(*value)) : text(*value);
        if (count) html += text(" <small>(", *count, ")</small>");
      }
    }
    return html + "\n</table><figcaption>" + escaped(caption) + "</figcaption></figure>\n";
  }
};

/// The short entries of a report.
inline std::string entries_html(const Json& report) {
  std::string rows;
  for (const auto& item : report.items()) {
    const auto& value = item.value();
    if (value.is_array() && value.size() > 16) continue;
    std::ostringstream text;
    if (value.is_number_float()) {
      text << value.get<double>();
    } else {
      text << (value.is_string() ? value.get<std::string>() : json_text(value));
    }
    rows += "<tr><th>" + escaped(item.key()) + "<td>" + escaped(text.str()) + "\n";
  }
  return "<table>\n" + rows + "</table>\n";
}

inline std::string page(const std::string& title, const std::string& body) {
  return "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>" + escaped(title) +
         "</title>\n<style>body{font:16px/1.4 sans-serif;max-width:900px;margin:2em auto}"
         "figure{margin:2em 0}img{max-width:100%}img:not([src$=svg]){image-rendering:pixelated}"
         "th{text-align:left;vertical-align:top;padding-right:1em}td{overflow-wrap:anywhere}"
         ".numbers{font-size:14px;border-collapse:collapse;margin-bottom:.5em}small{color:#777}"
         ".numbers td{border-top:1px solid #ddd;padding-right:1em;overflow-wrap:normal}"
         "</style>\n<h1>" +
         escaped(title) + "</h1>\n" + body + "</html>\n";
}

}  // namespace example
