#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace striate {

/// Misuse or bad input. The numerical outcome of a fit is never thrown: it is in the `Report`.
struct Error : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

namespace detail {

/// A piece of a message. Pieces of every type become this one, so that no message is a template.
class Part {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Part(std::string_view words) : words_(words) {}
  Part(const char* words) : words_(words) {}
  Part(const std::string& words) : words_(words) {}
  Part(std::integral auto number) : kind_(Kind::whole), whole_(static_cast<long long>(number)) {}
  Part(std::floating_point auto number) : kind_(Kind::real), real_(number) {}
  // NOLINTEND(google-explicit-constructor)

  void append_to(std::string& out) const {
    std::array<char, 32> digits{};
    char* end = digits.data();
    if (kind_ == Kind::whole) end = std::to_chars(end, end + digits.size(), whole_).ptr;
    if (kind_ == Kind::real) {
      end = std::to_chars(end, end + digits.size(), real_, std::chars_format::general, 3).ptr;
    }
    out.append(words_).append(digits.data(), end);
  }

 private:
  enum class Kind { words, whole, real } kind_ = Kind::words;
  std::string_view words_;
  long long whole_ = 0;
  double real_ = 0;
};

/// The parts in a row. Numbers are written the same in any locale.
[[gnu::noinline]] inline std::string join(std::initializer_list<Part> parts) {
  std::string out;
  for (const Part& part : parts) part.append_to(out);
  return out;
}

[[noreturn, gnu::cold, gnu::noinline]] inline void raise(std::initializer_list<Part> parts) {
  throw Error(join(parts));
}

std::string text(const auto&... parts) { return join({parts...}); }

[[noreturn]] void fail(const auto&... parts) { raise({parts...}); }

/// Throws unless `rule` holds. State what must be true, so that NaN fails too.
void require(bool rule, const auto&... parts) {
  if (!rule) raise({parts...});
}

}  // namespace detail
}  // namespace striate
