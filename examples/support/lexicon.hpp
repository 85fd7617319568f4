#pragma once

// Redlich's (1993) redundancy reduction, as we reconstruct it. A text is a string of units that are
// coded independently. Two units become one wherever that shortens the code.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace example {

class Lexicon {
 public:
  /// Starts with single letters.
  explicit Lexicon(std::u32string letters) : letters_(std::move(letters)) {
    for (const char32_t letter : letters_) parse_.push_back(unit({letter}));
    recount();
    letter_bits_ = std::log2(units_.size());
  }

  /// The entropy of the units, in bits for the whole text: N log N − Σ n log n.
  [[nodiscard]] double text_bits() const {
    double bits = n_log_n(static_cast<double>(parse_.size()));
    for (const Unit& one : units_) bits -= n_log_n(one.count);
    return bits < 1e-6 ? 0 : bits;
  }

  /// The bits that spell out the units in use. Without them, a text would be best as one unit.
  [[nodiscard]] double spelling_bits() const {
    double bits = 0;
    for (const Unit& one : units_) bits += one.count > 0 ? spelling(one.letters.size()) : 0;
    return bits;
  }

  /// The text as its units.
  [[nodiscard]] std::vector<std::u32string_view> words() const {
    std::vector<std::u32string_view> all;
    all.reserve(parse_.size());
    for (const std::size_t i : parse_) all.emplace_back(units_[i].letters);
    return all;
  }

  /// One stage. Returns false, and changes nothing, if it would not shorten the code.
  bool improve() {
    const Lexicon before = *this;
    join();
    reparse();
    prune();
    reparse();
    if (text_bits() + spelling_bits() < before.text_bits() + before.spelling_bits() - 1) {
      return true;
    }
    *this = before;
    return false;
  }

 private:
  struct Unit {
    std::u32string letters;
    double count = 0;
  };
  using Parse = std::vector<std::size_t>;
  static constexpr std::size_t longest = 24;

  static double n_log_n(double n) { return n > 0 ? n * std::log2(n) : 0; }
  [[nodiscard]] double spelling(std::size_t length) const {
    return length > 1 ? letter_bits_ * static_cast<double>(length + 1) : 0;
  }

  static std::uint64_t key(std::size_t prefix, char32_t letter) { return prefix << 32U | letter; }

  /// The units are a trie, whose root is the empty unit 0. Most prefixes have a count of 0.
  std::size_t unit(const std::u32string& letters) {
    std::size_t prefix = 0;
    for (const char32_t letter : letters) {
      const auto [place, added] = longer_.try_emplace(key(prefix, letter), units_.size());
      if (added) units_.push_back({units_[prefix].letters + letter});
      prefix = place->second;
    }
    return prefix;
  }

  void recount() {
    for (Unit& one : units_) one.count = 0;
    for (const std::size_t i : parse_) ++units_[i].count;
  }

  /// The exact fall in bits if n occurrences of `parts` became one new unit; or, for a negative n,
  /// if a unit were split into them.
  [[nodiscard]] double saving(const Parse& parts, double n, double total) const {
    const double change = n * (1 - static_cast<double>(parts.size()));
    double bits = n_log_n(total) - n_log_n(total + change);
    std::size_t length = 0;
    std::map<std::size_t, double> times;
    for (const std::size_t i : parts) {
      ++times[i];
      length += units_[i].letters.size();
    }
    for (const auto& [i, k] : times) {
      const double left = units_[i].count - k * n;
      bits += n_log_n(left) - n_log_n(units_[i].count);
      if (left == 0) bits += spelling(units_[i].letters.size());
    }
    return bits + std::copysign(1.0, n) * (n_log_n(std::abs(n)) - spelling(length));
  }

  /// Joins the pairs that save the most. No unit is the first of one and the second of another, so
  /// they do not compete for letters.
  void join() {
    std::map<std::pair<std::size_t, std::size_t>, double> pairs;
    for (std::size_t i = 0; i + 1 < parse_.size(); ++i) {
      ++pairs[{parse_[i], parse_[i + 1]}];
      // "aaa" holds "aa" once.
      if (i + 2 < parse_.size() && parse_[i] == parse_[i + 1] && parse_[i] == parse_[i + 2]) ++i;
    }
    std::multimap<double, std::pair<std::size_t, std::size_t>, std::greater<>> best;
    for (const auto& [pair, n] : pairs) {
      if (units_[pair.first].letters.size() + units_[pair.second].letters.size() > longest) {
        continue;
      }
      const double bits = saving({pair.first, pair.second}, n, static_cast<double>(parse_.size()));
      if (bits > 0) best.emplace(bits, pair);
    }
    std::vector<bool> leads(units_.size());
    std::vector<bool> follows(units_.size());
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> joined;
    for (const auto& [bits, pair] : best) {
      if (bits < best.begin()->first / 2) break;
      if (follows[pair.first] || leads[pair.second]) continue;
      leads[pair.first] = follows[pair.second] = true;
      joined[pair] = unit(units_[pair.first].letters + units_[pair.second].letters);
    }
    Parse shorter;
    for (std::size_t i = 0; i < parse_.size(); ++i) {
      const auto found =
          i + 1 < parse_.size() ? joined.find({parse_[i], parse_[i + 1]}) : joined.end();
      shorter.push_back(found == joined.end() ? parse_[i] : found->second);
      if (found != joined.end()) ++i;
    }
    parse_ = shorter;
    recount();
  }

  /// The most probable units for some letters, by dynamic programming. None is longer than `most`.
  [[nodiscard]] Parse cheapest(std::u32string_view letters, std::size_t most) const {
    const double total = std::log2(parse_.size());
    std::vector<std::pair<double, std::size_t>> best(letters.size() + 1, {HUGE_VAL, 0});
    best[0].first = 0;
    for (std::size_t start = 0; start < letters.size(); ++start) {
      std::size_t prefix = 0;
      for (std::size_t length = 1; length <= most && start + length <= letters.size(); ++length) {
        const auto found = longer_.find(key(prefix, letters[start + length - 1]));
        if (found == longer_.end()) break;
        prefix = found->second;
        const double count = units_[prefix].count;
        if (count == 0 && length > 1) continue;
        const double bits = best[start].first + total - std::log2(std::max(count, 0.5));
        best[start + length] = std::min(best[start + length], {bits, prefix});
      }
    }
    Parse parse;
    for (std::size_t end = letters.size(); end > 0; end -= units_[parse.back()].letters.size()) {
      parse.push_back(best[end].second);
    }
    std::ranges::reverse(parse);
    return parse;
  }

  void reparse() {
    parse_ = cheapest(letters_, longest);
    recount();
  }

  /// Gives up the units that no longer earn their spelling.
  void prune() {
    for (Unit& one : units_) {
      if (one.count == 0 || one.letters.size() == 1) continue;
      const Parse parts = cheapest(one.letters, one.letters.size() - 1);
      if (saving(parts, -one.count, static_cast<double>(parse_.size())) <= 0) continue;
      for (const std::size_t i : parts) units_[i].count += one.count;
      one.count = 0;
    }
  }

  std::u32string letters_;
  std::vector<Unit> units_{1};
  std::unordered_map<std::uint64_t, std::size_t> longer_;
  Parse parse_;
  double letter_bits_ = 0;
};

}  // namespace example
