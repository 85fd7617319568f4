#pragma once

// What FFmpeg's image decoders do not tell, or do not get exactly right.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "striate/core/error.hpp"

namespace striate::detail {

/// An unsigned integer of `size` bytes, or 0 if it lies past the end.
inline std::size_t integer_at(std::string_view bytes, std::size_t at, std::size_t size,
                              bool big_endian) {
  std::size_t value = 0;
  for (std::size_t i = 0; i < size && at + size <= bytes.size(); ++i) {
    value = 256 * value + static_cast<std::uint8_t>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

/// The first value of a 16-bit tag in a TIFF's first directory.
inline std::optional<std::size_t> tiff_tag(std::string_view tiff, std::size_t tag) {
  const auto read = [&](std::size_t at, std::size_t size) {
    return integer_at(tiff, at, size, tiff.starts_with("MM"));
  };
  const std::size_t directory = read(4, 4);
  for (std::size_t i = 0; i < read(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (read(entry, 2) != tag) continue;
    return read(read(entry + 4, 4) > 2 ? read(entry + 8, 4) : entry + 8, 2);  // 2 fit in the entry
  }
  return std::nullopt;
}

/// Which way is up, from 1 to 8.
inline std::size_t tiff_orientation(std::string_view tiff) {
  return tiff_tag(tiff, 274).value_or(1);
}

/// A TIFF's orientation. Refuses the kinds that FFmpeg cannot decode, some of which it would return
/// as black or as nonsense.
[[gnu::cold]] inline std::size_t inspect_tiff(std::string_view tiff) {
  const char* advice = ", which cannot be read: save it as PNG or plain TIFF";
  const std::size_t compression = tiff_tag(tiff, 259).value_or(1);
  require(integer_at(tiff, 2, 2, tiff.starts_with("MM")) == 42, "it is a BigTIFF", advice);
  require(compression != 6 && compression != 7, "it is a TIFF with JPEG compression", advice);
  require(tiff_tag(tiff, 339).value_or(1) == 1, "it is a TIFF of signed or float values", advice);
  require(tiff_tag(tiff, 258).value_or(1) <= 16, "it is a TIFF of more than 16 bits", advice);
  require(!tiff_tag(tiff, 322), "it is a tiled TIFF", advice);
  return tiff_orientation(tiff);
}

/// The orientation in a JPEG's Exif segment, which is a TIFF without pixels. Refuses a JPEG that
/// has no end mark: FFmpeg would decode the first scans of a progressive one, and say nothing.
[[gnu::cold]] inline std::size_t inspect_jpeg(std::string_view jpeg) {
  std::size_t orientation = 1;
  std::size_t at = 2;
  while (at + 10 <= jpeg.size() && jpeg[at] == '\xff' && jpeg[at + 1] != '\xda') {
    if (jpeg[at + 1] == '\xe1' && jpeg.substr(at + 4, 4) == "Exif") {
      orientation = tiff_orientation(jpeg.substr(at + 10));
    }
    at += jpeg[at + 1] == '\xff' ? 1 : 2 + integer_at(jpeg, at + 2, 2, true);
  }
  require(jpeg.find("\xff\xd9", at) != std::string_view::npos, "the file is truncated");
  return orientation;
}

/// FFmpeg stretches a PGM's values from their stated maximum to that of 8 or 16 bits, inexactly.
/// This states the larger maximum instead, so that they are left alone, and returns the true one.
[[gnu::cold]] inline int lift_pgm_maximum(std::string& pgm) {
  std::istringstream header(pgm.substr(0, 1U << 16U));
  header.ignore(2);
  std::streamoff begin = 0;
  int number = 0;
  for (int field = 0; field < 3; ++field) {  // width, height, maximum
    while ((header >> std::ws).peek() == '#') header.ignore(1U << 16U, '\n');
    begin = header.tellg();
    header >> number;
  }
  require(header.good() && number >= 1 && number <= 65535, "the PGM header is damaged");
  pgm.replace(static_cast<std::size_t>(begin), static_cast<std::size_t>(header.tellg() - begin),
              number > 255 ? "65535" : "255");
  return number;
}

}  // namespace striate::detail
