#pragma once

// The header of NumPy's .npy format, versions 1 to 3: a magic string, a length, and a Python dict.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "striate/io/file.hpp"

namespace striate {

/// What a .npy file holds.
struct NpyHeader {
  char kind = 'f';  ///< NumPy's code: b, i, u or f.
  Index bytes = 4;  ///< Of one value.
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

namespace detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// The few Python literals that a header has.
class Literals {
 public:
  explicit Literals(std::string_view source) : rest_(source) {}

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    require(take(token), "the .npy header is damaged: expected ", token);
  }

  std::string_view string() {
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::string_view content = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(content.size());
    expect({&quote, 1});
    return content;
  }

  Index count() {
    take("");
    Index value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(error == std::errc() && value >= 0, "the .npy header is damaged: expected a size");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // Python 2 wrote long integers so
    return value;
  }

  /// Calls `item` for each item of a list that ends with `close`, with or without a last comma.
  void items(std::string_view close, const auto& item) {
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

 private:
  std::string_view rest_;
};

inline void parse_npy_type(std::string_view type, NpyHeader& header) {
  const bool ordered = !type.empty() && std::string_view("<>|=").find(type[0]) != std::string::npos;
  const std::string_view code = type.substr(ordered ? 1 : 0);
  constexpr std::string_view known = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8";
  require(code.size() == 2 && code[1] != ' ' && known.find(code) % 3 == 0 &&
              known.find(code) != std::string::npos,
          "its values have the type '", type, "', but only booleans, integers and floats of up to ",
          "64 bits can be read");
  header.big_endian = type[0] == '>';
  header.kind = code[0];
  header.bytes = code[1] - '0';
}

inline NpyHeader parse_npy_dict(std::string_view source) {
  NpyHeader header;
  Literals in(source);
  unsigned seen = 0;
  in.expect("{");
  in.items("}", [&] {
    const std::string_view key = in.string();
    in.expect(":");
    if (key == "descr") {
      require(!in.take("["), "it holds records, but only plain numbers can be read");
      parse_npy_type(in.string(), header);
      seen += 1;
    } else if (key == "fortran_order") {
      header.fortran_order = in.take("True");
      if (!header.fortran_order) in.expect("False");
      seen += 1U << 10U;
    } else {
      require(key == "shape", "the .npy header has the unknown key '", key, "'");
      in.expect("(");
      in.items(")", [&] { header.shape.push_back(in.count()); });
      seen += 1U << 20U;
    }
  });
  require(seen == 1 + (1U << 10U) + (1U << 20U),
          "the .npy header must give descr, fortran_order and shape, once each");
  return header;
}

/// Reads the header, and checks that the rest of the file is exactly what it describes.
inline NpyHeader read_npy_header(InputFile& file) {
  const std::string start = file.read(std::min<std::size_t>(file.left(), 8));
  require(!start.starts_with("PK"), "it is a .npz archive: save one array with numpy.save");
  require(start.size() == 8 && start.starts_with(npy_magic), "it is not a .npy file");
  require(start[6] >= 1 && start[6] <= 3, "its .npy version ", int{start[6]}, " is not known");
  std::uint32_t length = 0;
  file.read(&length, start[6] == 1 ? 2 : 4);
  require(length <= 1U << 16U, "its header has ", length, " bytes; the limit is 65536");
  NpyHeader header = parse_npy_dict(file.read(length));

  auto bytes = static_cast<double>(header.bytes);
  double unless_empty = 1;
  for (const Index extent : header.shape) {
    bytes *= static_cast<double>(extent);
    unless_empty *= static_cast<double>(std::max<Index>(extent, 1));
  }
  require(unless_empty < 0x1p50 && header.shape.size() <= 64, "its shape is impossibly large");
  const auto left = static_cast<double>(file.left());
  require(bytes == left, bytes > left ? "the file is truncated" : "there is more than one array",
          ": its header describes ", static_cast<Index>(bytes), " bytes, but ", file.left(),
          " follow");
  return header;
}

/// The whole header of a little-endian version 1 file in C order, padded so that the values are
/// aligned.
inline std::string npy_preamble(const NpyHeader& header) {
  std::string dict = text("{'descr': '", header.bytes == 1 ? "|" : "<", std::string(1, header.kind),
                          header.bytes, "', 'fortran_order': False, 'shape': (");
  for (const Index extent : header.shape) dict += std::to_string(extent) + ", ";
  dict += ")}";
  dict.append(63 - (dict.size() + 10) % 64, ' ').push_back('\n');
  const auto length = static_cast<std::uint16_t>(dict.size());
  return text(npy_magic, std::string_view("\1\0", 2), bytes_of(&length, 1), dict);
}

}  // namespace detail

/// The type and shape of a .npy file, without its values.
inline NpyHeader inspect_npy(const std::filesystem::path& path) {
  return detail::with_name(path, [&] {
    detail::InputFile file(path);
    return detail::read_npy_header(file);
  });
}

}  // namespace striate
