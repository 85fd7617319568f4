#pragma once

// The safetensors container: an 8-byte length, a JSON table of arrays and strings, then the arrays'
// values, little-endian and row-major. The format has no checksum, so we keep one in the strings.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "striate/io/file.hpp"

namespace striate::detail {

/// zlib's CRC-32, continued from `crc`.
inline std::uint32_t crc32(std::string_view bytes, std::uint32_t crc) {
  static const auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t r = byte;
      for (int bit = 0; bit < 8; ++bit) r = (r >> 1U) ^ ((r & 1U) != 0 ? 0xedb88320U : 0);
      remainders[byte] = r;
    }
    return remainders;
  }();
  crc = ~crc;
  for (const char byte : bytes) crc = table[(crc ^ static_cast<std::uint8_t>(byte)) & 255U] ^ (crc >> 8U);
  return ~crc;
}

/// Named arrays of floats, and named strings.
struct Archive {
  struct Entry {
    std::string dtype;  ///< F32 or F64.
    Shape shape;
    std::string bytes;
  };
  std::map<std::string, std::string> strings;
  std::map<std::string, Entry> arrays;

  [[nodiscard]] const std::string& string(const std::string& name) const {
    require(strings.contains(name), "its metadata has no '", name, "'");
    return strings.at(name);
  }

  template <Real Scalar>
  void put(const std::string& name, const Scalar* values, const Shape& shape) {
    arrays[name] = {sizeof(Scalar) == 4 ? "F32" : "F64", shape,
                    std::string(bytes_of(values, volume(shape)))};
  }

  /// An array of `axes` axes as a matrix of either precision. One axis gives a single row.
  template <Real Scalar>
  [[nodiscard]] Matrix<Scalar> get(const std::string& name, std::size_t axes) const {
    require(arrays.contains(name) && arrays.at(name).shape.size() == axes, "it has no array '", name,
            "' with ", axes, " axes");
    const Entry& entry = arrays.at(name);
    const auto convert = [&]<class Stored>(Stored /*type*/) -> Matrix<Scalar> {
      RowMatrix<Stored> values(axes == 2 ? entry.shape[0] : 1, entry.shape.back());
      std::copy(entry.bytes.begin(), entry.bytes.end(), reinterpret_cast<char*>(values.data()));
      return values.template cast<Scalar>();
    };
    return entry.dtype == "F32" ? convert(0.0F) : convert(0.0);
  }

  /// Of the content alone, so that it survives another program's writing the file again.
  [[nodiscard]] std::string checksum() const {
    std::uint32_t crc = 0;
    for (const auto& [name, value] : strings) {
      if (name != "checksum") crc = crc32(text(name, "=", value, "\n"), crc);
    }
    for (const auto& [name, entry] : arrays) {
      crc = crc32(text(name, "=", entry.dtype), crc);
      for (const Index extent : entry.shape) crc = crc32(text(",", extent), crc);
      crc = crc32(entry.bytes, crc32("\n", crc));
    }
    return std::to_string(crc);
  }
};

// These two are templates only so that a program compiles the half of the JSON library that it uses.

template <class Json = nlohmann::json>
void write_safetensors(const std::filesystem::path& path, Archive archive) {
  archive.strings["checksum"] = archive.checksum();
  Json table;
  for (const auto& [name, value] : archive.strings) table["__metadata__"][name] = value;
  std::string values;
  for (const auto& [name, entry] : archive.arrays) {
    table[name]["dtype"] = entry.dtype;
    table[name]["shape"] = entry.shape;
    table[name]["data_offsets"] = Shape{std::ssize(values), std::ssize(values) + std::ssize(entry.bytes)};
    values += entry.bytes;
  }
  std::string header = table.dump();
  header.append(7 - (header.size() + 7) % 8, ' ');
  const std::uint64_t length = header.size();
  write_atomically(path, {bytes_of(&length, 1), header, values});
}

template <class Json = nlohmann::json>
Archive read_safetensors(const std::filesystem::path& path) {
  InputFile file(path);
  std::uint64_t length = 0;
  file.read(&length, sizeof length);
  require(length <= 1U << 20U, "it is not a safetensors file with a header of at most 1 MB");
  const std::string header = file.read(length);
  Archive archive;
  try {
    const Json table = Json::parse(header);
    require(table.contains("__metadata__") && table["__metadata__"].contains("striate_format"),
            "it was not saved by striate");
    table["__metadata__"].get_to(archive.strings);
    const std::string values = file.read(file.left());
    Index used = 0;
    for (const auto& item : table.items()) {
      if (item.key() == "__metadata__") continue;
      Archive::Entry& entry = archive.arrays[item.key()];
      item.value().at("dtype").get_to(entry.dtype);
      item.value().at("shape").get_to(entry.shape);
      const auto [begin, end] = item.value().at("data_offsets").template get<std::array<Index, 2>>();
      require(entry.dtype == "F32" || entry.dtype == "F64", "'", item.key(), "' is not F32 or F64");
      double bytes = entry.dtype == "F32" ? 4 : 8;
      for (const Index extent : entry.shape) {
        require(extent >= 0 && extent < 1 << 30, "'", item.key(), "' has an impossible shape");
        bytes *= static_cast<double>(extent);
      }
      require(begin >= 0 && end >= begin && static_cast<double>(end - begin) == bytes,
              "the size of '", item.key(), "' does not match its shape");
      require(end <= std::ssize(values), "the file is truncated");
      used += end - begin;
      require(used <= std::ssize(values), "its arrays overlap");
      entry.bytes.assign(values.begin() + begin, values.begin() + end);
    }
    require(used == std::ssize(values), "it has bytes that belong to no array");
  } catch (const typename Json::exception& error) {
    fail("its header is damaged: ", error.what());
  }
  return archive;
}

}  // namespace striate::detail
