#pragma once

#include <cstdint>

#include "striate/core/tensor.hpp"
#include "striate/io/file.hpp"

namespace striate {

/// The columns on each side of a van Hateren image that are padding, not picture.
inline constexpr Index van_hateren_padding = 2;

/// An .iml or .imc file (van Hateren & van der Schaaf 1998): 1024 rows of 1536 big-endian 16-bit
/// values, with no header. They are divided by 65,535. The padding is included.
inline Picture read_van_hateren(const std::filesystem::path& path) {
  return detail::with_name(path, [&] {
    Picture image = detail::make_tensor<float>(Index{1024}, Index{1536});
    detail::InputFile file(path);
    detail::require(file.left() == 2 * image.size(), "a van Hateren image has ", 2 * image.size(),
                    " bytes, but this file has ", file.left());
    const std::string bytes = file.read(file.left());
    const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(bytes[i]); };
    for (std::size_t i = 0; i < image.size(); ++i) {
      image.data()[i] = static_cast<float>(256 * byte(2 * i) + byte(2 * i + 1)) / 65535;
    }
    return image;
  });
}

}  // namespace striate
