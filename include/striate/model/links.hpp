#pragma once

// The ways in which a generative model's codes make a sample. To `Atoms`, each link adds its
// options, and what a fit needs to know before there is a basis.

#include <algorithm>
#include <cmath>

#include "striate/inference/atoms.hpp"
#include "striate/model/domain.hpp"
#include "striate/model/generalised_gaussian.hpp"

namespace striate {

/// x = Da + Gaussian noise.
template <Real Scalar>
struct Superposition : Atoms<Scalar> {
  using Options = DomainOptions;
  static constexpr const char* name = "overcomplete";

  /// D, d×k.
  Superposition(const Dense auto& basis)  // NOLINT(google-explicit-constructor)
      : Atoms<Scalar>(basis.template cast<Scalar>(), 1) {}

  static Superposition of(const Matrix<Scalar>& basis, const Options& /*options*/) { return basis; }
  static Shape unit_shape(const Shape& sample, const Options& /*options*/) { return sample; }
};

/// x(t) = Σᵢ (aᵢ ∗ φᵢ)(t) + Gaussian noise. The first axis of a sample is time.
template <Real Scalar>
struct Convolution : Atoms<Scalar> {
  struct Options {
    Shape shape{};       ///< The shape of a sample, where the source has only flat rows.
    Index duration = 7;  ///< Of a basis function, in frames.
  };
  static constexpr const char* name = "convolutional";

  /// Each column is one function, frame after frame.
  Convolution(const Dense auto& basis, Index duration)
      : Atoms<Scalar>(basis.template cast<Scalar>(), duration) {}

  static Convolution of(const Matrix<Scalar>& basis, const Options& options) {
    return {basis, options.duration};
  }

  static Shape unit_shape(Shape sample, const Options& options) {
    detail::require(options.duration >= 1 && options.duration <= sample[0], "the duration is ",
                    options.duration, ", but must be from 1 to the ", sample[0],
                    " frames of a sample");
    sample[0] = options.duration;
    return sample;
  }

  static Index usual_units(const Shape& unit) { return 2 * volume(unit) / unit[0]; }
};

/// uᵢ = σᵢzᵢ with σ = exp(Bv), where the z are independent generalised Gaussians of unit variance
/// (Karklin & Lewicki 2003). The misfit is −log p(u | v) = Σᵢ |uᵢ/(cσᵢ)|^q + log σᵢ − log p(0).
template <Real Scalar>
class Modulation : public Atoms<Scalar> {
 public:
  struct Options {
    Shape shape{};
    double exponent = 1;  ///< q: 1 for Laplacian z, and 2 for Gaussian.
  };
  static constexpr const char* name = "variance components";
  static constexpr bool quadratic = false;

  /// B, responses × k.
  Modulation(const Dense auto& basis, double exponent = 1)  // NOLINT(google-explicit-constructor)
      : Atoms<Scalar>(basis.template cast<Scalar>(), 1), z_{exponent} {
    detail::require(exponent >= z_.smallest_exponent && exponent <= z_.largest_exponent,
                    "the exponent must be from 0.1 to 8, but is ", exponent);
    scale_ = z_.scale();
    log_peak_ = z_.log_peak();
  }

  static Modulation of(const Matrix<Scalar>& basis, const Options& options) {
    return {basis, options.exponent};
  }
  static Shape unit_shape(const Shape& sample, const Options& /*options*/) { return sample; }
  static Index usual_units(const Shape& unit) { return std::clamp<Index>(volume(unit) / 4, 1, 30); }
  [[nodiscard]] double exponent() const { return z_.exponent; }

  double compare(const Scalar* u, Scalar* prediction, Index count) const {
    auto p = detail::Values<Scalar>(prediction, count).array();
    // A response counts as at least 0.001, or a blank sample would drive σ to zero.
    const auto size = detail::ConstValues<Scalar>(u, count).array().abs().max(Scalar(1e-3)) *
                      static_cast<Scalar>(1 / scale_);
    const auto q = static_cast<Scalar>(z_.exponent);
    const double logs = detail::sum(prediction, count);
    if (q == 1) {
      p = size * (-p).exp();
    } else {
      p = (q * (size.log() - p)).exp();
    }
    const double powers = detail::sum(prediction, count);
    detail::scale(prediction, count, -q, Scalar{1});
    return logs + powers - static_cast<double>(count) * log_peak_;
  }

  void emit(Scalar* prediction, Index count, Random* random) const {
    for (Scalar* p = prediction; p < prediction + count; ++p) {
      *p = std::exp(*p) * static_cast<Scalar>(random != nullptr ? scale_ * z_.draw(*random) : 1);
    }
  }

 private:
  GeneralisedGaussian z_;
  double scale_ = 1, log_peak_ = 0;
};

}  // namespace striate
