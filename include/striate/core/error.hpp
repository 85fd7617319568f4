#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace striate {

/// Misuse or bad input. The numerical outcome of a fit is never thrown: it is in the `Report`.
struct Error : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

namespace detail {

template <class... Parts>
[[gnu::cold]] std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

/// Throws unless `rule` holds. State what must be true, so that NaN fails too.
template <class... Parts>
void require(bool rule, const Parts&... parts) {
  if (!rule) fail(parts...);
}

}  // namespace detail
}  // namespace striate
