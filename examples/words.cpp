// Take the spaces out of a text, and join letters into whatever units reduce its redundancy. Words
// come back (Redlich 1993).

#include <locale>
#include <set>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/curves.hpp"
#include "support/lexicon.hpp"
#include "support/table.hpp"

using namespace striate;
using namespace example;

namespace {

/// The letters in lower case, and how many of them come before each gap between words.
struct Text {
  std::u32string letters;
  std::set<std::size_t> gaps;

  explicit Text(const std::u32string& all) {
    const std::locale unicode("C.UTF-8");
    bool between = false;
    for (const char32_t c : all) {
      const auto wide = static_cast<wchar_t>(c);
      if (!std::isalpha(wide, unicode)) {
        between = between || (c != U'\'' && c != U'’');  // "don't" is one word
        continue;
      }
      if (std::exchange(between, false) && !letters.empty()) gaps.insert(letters.size());
      letters.push_back(static_cast<char32_t>(std::tolower(wide, unicode)));
    }
    detail::require(letters.size() >= 2, "it has fewer than 2 letters");
  }
};

// A path is the standard library's way between encodings.
std::string narrow(std::u32string_view letters) { return std::filesystem::path(letters).string(); }

Text text_in(const std::string& name) {
  return detail::with_name(name, [&] {
    const std::string bytes = read_text(name, 5);
    try {
      return Text(std::filesystem::path(bytes).u32string());
    } catch (const std::filesystem::filesystem_error&) {
      detail::fail("it is not UTF-8 text");
    }
  });
}

/// Words in random order, the first the most often.
Text babble(std::uint64_t seed) {
  constexpr std::array words{U"the",  U"light",  U"of",    U"eye",   U"edge",   U"and",
                             U"leaf", U"shadow", U"moves", U"in",    U"sparse", U"pattern",
                             U"cell", U"across", U"grey",  U"signal"};
  Random random(seed);
  std::u32string all;
  for (int i = 0; i < 5000; ++i) {
    all.append(words.data()[random.below(1 + random.below(std::ssize(words)))]).append(U" ");
  }
  return Text(all);
}

}  // namespace

int main(int argc, char** argv) {
  Command command("words", "Finds the words of a text whose spaces are removed.");
  std::string input;
  command.add_option("text", input, "A UTF-8 file [random words]");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Words from redundancy reduction");
    const Text text = input.empty() ? babble(command.seed) : text_in(input);
    const auto letters = static_cast<double>(text.letters.size());
    Lexicon lexicon(text.letters);
    Plot bits{linear("stage"),
              {"bits per letter", 0, NAN},
              {{"the text", lines, {}, {}}, {"with the spelling of its units", lines, {}, {}}}};
    Plot gaps{linear("stage"),
              {"share of boundaries", 0, 1.001},
              {{"precision", lines, {}, {}}, {"recall", lines, {}, {}}}};
    do {
      const auto words = lexicon.words();
      double hits = 0;
      for (std::size_t place = 0; const auto word : words) {
        hits += text.gaps.contains(place += word.size()) ? 1 : 0;
      }
      const auto over = [&](std::size_t n) {
        return n > 0 ? std::optional(hits / static_cast<double>(n)) : std::nullopt;
      };
      bits.all[0].y.emplace_back(lexicon.text_bits() / letters);
      bits.all[1].y.emplace_back((lexicon.text_bits() + lexicon.spelling_bits()) / letters);
      gaps.all[0].y.push_back(over(words.size() - 1));
      gaps.all[1].y.push_back(over(text.gaps.size()));
      Command::show(detail::text("stage ", bits.all[0].y.size(), ": ", *bits.all[0].y.back(),
                                 " bits per letter"));
    } while (lexicon.improve());

    Table table{"stages",
                "Boundaries are scored against the gaps between the text's words.",
                {"", "letters", "units"},
                {}};
    for (Plot* plot : {&bits, &gaps}) {
      for (Series& one : plot->all) {
        one.x = counting(std::ssize(one.y));
        table.rows.push_back({plot == &bits ? "bits per letter: " + one.title : one.title,
                              {{one.y.front()}, {one.y.back()}}});
      }
    }
    add_plots(results, "stages", "Each stage joins some pairs of units, and parses the text again.",
              {bits, gaps});
    results.add(table);

    std::string spaced;
    std::string opening;
    std::set<std::u32string_view> units;
    for (const auto word : lexicon.words()) {
      spaced += (spaced.empty() ? "" : " ") + narrow(word);
      if (spaced.size() < 900) opening = spaced;
      units.insert(word);
    }
    detail::write_atomically(results.file("words.txt"), {spaced, "\n"});
    results.report.update({{"text", input.empty() ? "random words" : input},
                           {"letters", text.letters.size()},
                           {"units", units.size()},
                           {"bits_per_letter", *bits.all[0].y.back()},
                           {"precision", json_of(gaps.all[0].y.back())},
                           {"recall", json_of(gaps.all[1].y.back())},
                           {"opening", opening}});
    results.note(detail::text("from ", *bits.all[0].y.front(), " to ", *bits.all[0].y.back(),
                              " bits per letter"));
    results.publish();
  });
}
