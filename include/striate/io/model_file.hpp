#pragma once

// Models as safetensors files. docs/formats.md lists the fields.

#include <charconv>
#include <string>

#include "striate/io/safetensors.hpp"
#include "striate/model/linear.hpp"

namespace striate {
namespace detail {

inline constexpr Index model_format = 1;

/// The shortest text that reads back as the same number, in any locale.
template <class Number>
std::string to_field(Number value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

template <class Number>
Number from_field(std::string_view field) {
  Number value{};
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  require(error == std::errc() && end == field.data() + field.size(), "its metadata has '", field,
          "' where a number should be");
  return value;
}

inline void store(const Shape& shape, Archive& archive) {
  std::string& field = archive.strings["shape"];
  for (const Index extent : shape) field += (field.empty() ? "" : ",") + to_field(extent);
}

inline Shape restore_shape(const Archive& archive) {
  Shape shape;
  double values = 1;
  std::istringstream in(archive.string("shape"));
  for (std::string extent; std::getline(in, extent, ',');) {
    shape.push_back(from_field<Index>(extent));
    values *= static_cast<double>(shape.back());
    require(values >= 1 && values < 0x1p30, "its samples have an impossible shape");
  }
  return shape;
}

inline void store(const Signals& domain, Archive& archive) {
  archive.strings["domain"] = "signals";
  store(domain.shape, archive);
}

inline void store(const Image& domain, Archive& archive) {
  const Preprocessing& steps = domain.preprocessing;
  store(domain.shape, archive);
  auto& strings = archive.strings;
  strings["domain"] = "image";
  strings["border"] = to_field(steps.border.value_or(0));
  strings["downsample"] = steps.downsample ? to_field(*steps.downsample) : "automatic";
  strings["intensity"] = name(steps.intensity);
  strings["offset"] = to_field(steps.offset);
  strings["exponent"] = to_field(steps.exponent);
  strings["remove_mean"] = steps.remove_mean ? "true" : "false";
  strings["normalise_contrast"] = steps.normalise_contrast ? "true" : "false";
}

inline void require_field(const Archive& archive, const char* name, const char* expected) {
  require(archive.string(name) == expected, "its ", name, " is '", archive.string(name), "', but '",
          expected, "' was asked for");
}

inline void restore(const Archive& archive, Signals& domain) {
  require_field(archive, "domain", "signals");
  domain.shape = restore_shape(archive);
}

inline void restore(const Archive& archive, Image& domain) {
  require_field(archive, "domain", "image");
  domain.shape = restore_shape(archive);
  require(domain.shape.size() == 2, "its samples are not patches");
  Preprocessing& steps = domain.preprocessing;
  steps.border = from_field<Index>(archive.string("border"));
  steps.downsample.reset();
  if (archive.string("downsample") != "automatic") {
    steps.downsample = from_field<Index>(archive.string("downsample"));
  }
  steps.intensity = intensity_named(archive.string("intensity"));
  steps.offset = from_field<double>(archive.string("offset"));
  steps.exponent = from_field<double>(archive.string("exponent"));
  steps.remove_mean = archive.string("remove_mean") == "true";
  steps.normalise_contrast = archive.string("normalise_contrast") == "true";
}

}  // namespace detail

/// Saves a model atomically: a failure leaves an existing file as it was.
template <Real Scalar, class Domain>
void save(const std::filesystem::path& path, const Linear<Scalar, Domain>& model) {
  const auto& parts = model.parts();
  detail::Archive archive;
  archive.strings["striate_format"] = detail::to_field(detail::model_format);
  archive.strings["model"] = "linear";
  archive.strings["log_volume"] = detail::to_field(parts.log_volume);
  archive.strings["variance"] = detail::to_field(parts.variance);
  detail::store(parts.domain, archive);
  const auto put = [&](const char* name, const Matrix<Scalar>& matrix) {
    const Matrix<Scalar> by_rows = matrix.transpose();
    archive.put(name, by_rows.data(), {matrix.rows(), matrix.cols()});
  };
  archive.put("mean", parts.mean.data(), {parts.mean.size()});
  archive.put("exponents", parts.exponents.data(), {parts.exponents.size()});
  put("filters", parts.filters);
  put("basis", parts.basis);
  put("residual_filters", parts.residual_filters);
  put("residual_basis", parts.residual_basis);
  detail::write_safetensors(path, std::move(archive));
}

/// Loads a model that was saved in either precision: `load<Linear<float, Image>>(path)`.
template <class Model>
Model load(const std::filesystem::path& path) {
  using Scalar = typename Model::Scalar;
  return detail::with_name(path, [&] {
    const detail::Archive archive =
        detail::read_safetensors(path);
    const auto format = detail::from_field<Index>(archive.string("striate_format"));
    detail::require(format == detail::model_format, "it has format ", format,
                    ", but this striate reads format ", detail::model_format, ": use a later one");
    detail::require(archive.string("checksum") == archive.checksum(),
                    "the file is damaged: its checksum does not match");
    detail::require_field(archive, "model", "linear");
    typename Model::Domain domain;
    detail::restore(archive, domain);
    return Model({domain, archive.get<Scalar>("mean", 1), archive.get<Scalar>("filters", 2),
                  archive.get<Scalar>("basis", 2), archive.get<Scalar>("exponents", 1).transpose(),
                  archive.get<Scalar>("residual_filters", 2),
                  archive.get<Scalar>("residual_basis", 2),
                  detail::from_field<double>(archive.string("log_volume")),
                  detail::from_field<double>(archive.string("variance"))});
  });
}

}  // namespace striate
