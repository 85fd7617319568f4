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

inline void store(const Signals& /*domain*/, Archive& archive) {
  archive.strings["domain"] = "signals";
}

[[gnu::cold]] inline void store(const Preprocessing& steps, Archive& archive) {
  auto& strings = archive.strings;
  strings["border"] = to_field(steps.border.value_or(0));
  strings["downsample"] = steps.downsample ? to_field(*steps.downsample) : "automatic";
  strings["intensity"] = name(steps.intensity.value_or(Intensity::linear));
  strings["offset"] = to_field(steps.offset);
  strings["exponent"] = to_field(steps.exponent);
  strings["remove_mean"] = steps.remove_mean.value_or(true) ? "true" : "false";
  strings["normalise_contrast"] = steps.normalise_contrast ? "true" : "false";
}

inline void store(const Image& domain, Archive& archive) {
  archive.strings["domain"] = "image";
  store(domain.preprocessing, archive);
}

inline void store(const Video& domain, Archive& archive) {
  archive.strings["domain"] = "video";
  archive.strings["frames_averaged"] = to_field(domain.frames_averaged);
  store(domain.preprocessing, archive);
}

}  // namespace detail

/// Saves a model atomically: a failure leaves an existing file as it was.
template <Real Scalar, class Domain>
[[gnu::cold]] void save(const std::filesystem::path& path, const Linear<Scalar, Domain>& model) {
  const auto& parts = model.parts();
  detail::Archive archive;
  archive.strings["striate_format"] = detail::to_field(detail::model_format);
  archive.strings["model"] = "linear";
  archive.strings["log_volume"] = detail::to_field(parts.log_volume);
  archive.strings["variance"] = detail::to_field(parts.variance);
  archive.strings["shape"] = detail::with_commas(model.shape());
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
  detail::write_safetensors(path, archive);
}

}  // namespace striate
