#pragma once

// Cameras store a picture as the sensor saw it, with a tag that says which way is up. FFmpeg does
// not report that tag for TIFF, and reports it for JPEG in a way that changes with its version.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "striate/core/tensor.hpp"

namespace striate::detail {

/// An unsigned integer of `size` bytes, or 0 if it lies past the end.
inline std::size_t integer_at(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian) {
  std::size_t value = 0;
  for (std::size_t i = 0; i < size && at + size <= bytes.size(); ++i) {
    value = 256 * value + static_cast<std::uint8_t>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

/// Tag 274 of a TIFF's first directory, or 1 if there is none.
inline std::size_t tiff_orientation(std::string_view tiff) {
  const auto read = [&](std::size_t at, std::size_t size) {
    return integer_at(tiff, at, size, tiff.starts_with("MM"));
  };
  const std::size_t directory = read(4, 4);
  for (std::size_t i = 0; i < read(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (read(entry, 2) == 274) return read(entry + 8, 2);
  }
  return 1;
}

/// A JPEG's Exif segment is a TIFF without pixels.
inline std::size_t jpeg_orientation(std::string_view jpeg) {
  for (std::size_t at = 2; at + 10 <= jpeg.size() && jpeg[at] == '\xff' && jpeg[at + 1] != '\xda';
       at += 2 + integer_at(jpeg, at + 2, 2, true)) {
    if (jpeg[at + 1] == '\xe1' && jpeg.substr(at + 4, 4) == "Exif") {
      return tiff_orientation(jpeg.substr(at + 10));
    }
  }
  return 1;
}

/// The image as it is meant to be seen, given its Exif orientation from 1 to 8.
inline Picture upright(Picture image, std::size_t orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool turned = orientation >= 5;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const auto from = pixels(image);
  Picture result = turned ? make_tensor<float>(from.cols(), from.rows())
                          : make_tensor<float>(from.rows(), from.cols());
  auto to = pixels(result);
  for (Index y = 0; y < from.rows(); ++y) {
    const Index i = from_bottom ? from.rows() - 1 - y : y;
    for (Index x = 0; x < from.cols(); ++x) {
      const Index j = from_right ? from.cols() - 1 - x : x;
      (turned ? to(j, i) : to(i, j)) = from(y, x);
    }
  }
  return result;
}

}  // namespace striate::detail
