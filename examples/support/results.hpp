#pragma once

// The folder that an example writes: its files, report.json and index.html.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <striate/io.hpp>
#include <striate/striate.hpp>
#include <string>
#include <utility>
#include <vector>

#include "chart.hpp"

namespace example {

/// Results are written to a hidden folder, and moved into place only when all of them exist. So a
/// run that fails leaves an earlier one's results as they were.
class Results {
 public:
  /// Fails at once if the folder cannot be written, which is better than after a long fit.
  Results(std::filesystem::path folder, std::string title)
      : folder_(std::move(folder)), title_(std::move(title)) {
    std::filesystem::path existing = std::filesystem::absolute(folder_);
    while (!std::filesystem::exists(existing)) existing = existing.parent_path();
    if (!std::filesystem::is_directory(existing) || access(existing.c_str(), W_OK | X_OK) != 0) {
      throw std::runtime_error("cannot write to " + folder_.string() + ": " + existing.string() +
                               " is not a folder that you can write");
    }
  }
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results() {
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove_all(draft_, ignored);
  }

  /// Where to write a result.
  std::filesystem::path file(const std::string& name) {
    if (draft_.empty()) {
      std::filesystem::create_directories(folder_);
      std::string pattern = (folder_ / ".draft-XXXXXX").string();
      if (mkdtemp(pattern.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + folder_.string());
      }
      draft_ = pattern;
    }
    names_.push_back(name);
    return draft_ / name;
  }

  /// Where to write a picture that the page shows.
  std::filesystem::path figure(const std::string& name, const std::string& caption) {
    figures_ += "<figure><img src=\"" + name + "\" alt=\"" + name + "\"><figcaption>" +
                escaped(caption) + "</figcaption></figure>\n";
    return file(name);
  }

  /// Saves the model, and reports how its fit went.
  template <class Model>
  void add(const striate::Fit<Model>& fit) {
    const auto& [model, outcome] = fit;
    striate::save(file("model.safetensors"), model);
    draw_convergence(figure("convergence.svg", "Convergence."), outcome);
    summary_ = outcome.message();
    const striate::Vector<double> shares = model.variance_shares();
    report.update({{"converged", outcome.converged()},
                   {"message", outcome.message()},
                   {"components", model.components()},
                   {"dimensions", outcome.dimensions},
                   {"rank", outcome.rank},
                   {"objective", outcome.objective},
                   {"gradient", outcome.gradient},
                   {"iterations", outcome.iterations()},
                   {"passes", outcome.passes},
                   {"seconds", outcome.seconds},
                   {"backend", outcome.backend},
                   {"gaussian_components", outcome.gaussian_components},
                   {"variance_shares", std::vector<double>(shares.begin(), shares.end())}});
    summary_ += "\nran on: " + outcome.backend;
    if (const auto width = model.mean().size(); outcome.rank < width) {
      summary_ += striate::detail::text("\nthe samples vary in ", outcome.rank, " of their ", width,
                                        " dimensions");
    }
    if (const std::size_t count = outcome.gaussian_components.size(); count > 0) {
      summary_ += "\ncomponents that look Gaussian, and may be arbitrary: " + std::to_string(count);
    }
  }

  /// Writes the report and the page, and moves everything into place.
  void publish() {
    striate::detail::write_atomically(file("report.json"), {json_text(report, 2), "\n"});
    const std::filesystem::path index = file("index.html");
    striate::detail::write_atomically(index, {page()});
    for (const std::string& name : names_) {
      if (std::filesystem::is_directory(folder_ / name)) {
        throw std::runtime_error("cannot write " + (folder_ / name).string() + ": it is a folder");
      }
    }
    for (const std::string& name : names_) std::filesystem::rename(draft_ / name, folder_ / name);
    std::cout << summary_ << "\nsee " << (folder_ / "index.html").string() << '\n';
  }

  nlohmann::ordered_json report = nlohmann::ordered_json::object();

 private:
  /// A file's name need not be UTF-8, but JSON must.
  static std::string json_text(const nlohmann::ordered_json& value, int indent = -1) {
    return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  static std::string escaped(const std::string& text) {
    std::string html;
    for (const char c : text) {
      const bool markup = c == '<' || c == '>' || c == '&' || c == '"';
      html += markup ? "&#" + std::to_string(c) + ";" : std::string(1, c);
    }
    return html;
  }

  [[nodiscard]] std::string page() const {
    std::string rows;
    for (const auto& item : report.items()) {
      const auto& value = item.value();
      if (value.is_array() && value.size() > 16) continue;
      std::ostringstream cell;
      if (value.is_number_float()) {
        cell << value.get<double>();
      } else {
        cell << (value.is_string() ? value.get<std::string>() : json_text(value));
      }
      rows += "<tr><th>" + escaped(item.key()) + "<td>" + escaped(cell.str()) + "\n";
    }
    std::string links;
    for (const std::string& name : names_) {
      links += striate::detail::text("<a href=\"", name, "\">", name, "</a>\n");
    }
    return "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>" +
           escaped(title_) +
           "</title>\n<style>body{font:16px/1.4 sans-serif;max-width:900px;margin:2em auto}"
           "figure{margin:2em 0}img{max-width:100%}img[src$=png]{image-rendering:pixelated}"
           "th{text-align:left;vertical-align:top;padding-right:1em}td{overflow-wrap:anywhere}"
           "</style>\n<h1>" +
           escaped(title_) + "</h1>\n" + figures_ + "<table>\n" + rows + "</table>\n<p>" + links +
           "</html>\n";
  }

  std::filesystem::path folder_;
  std::filesystem::path draft_;
  std::string title_;
  std::string figures_;
  std::string summary_;
  std::vector<std::string> names_;
};

}  // namespace example
