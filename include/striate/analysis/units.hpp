#pragma once

// Units of any kind, as an experimenter meets them: stimuli go in, and responses come out.

#include <cmath>
#include <functional>
#include <utility>

#include "striate/model/quadratic.hpp"

namespace striate {

struct Units {
  Shape shape;  ///< Of a stimulus: {height, width} or {frames, height, width}.
  /// N×k responses to N stimuli, one in each row. Zero is the blank.
  std::function<Matrix<double>(const RowMatrix<double>&)> respond;
  double contrast = 1;  ///< The root mean square of a grating that is shown.

  /// The responses, less those to the blank.
  [[nodiscard]] Matrix<double> evoked(const RowMatrix<double>& stimuli) const {
    const Matrix<double> blank = respond(RowMatrix<double>::Zero(1, stimuli.cols()));
    const Matrix<double> responses = respond(stimuli);
    detail::require(blank.rows() == 1 && responses.rows() == stimuli.rows() &&
                        responses.cols() == blank.cols() && detail::all_finite(responses) &&
                        detail::all_finite(blank),
                    "units must give one finite row of responses for each stimulus");
    return responses.rowwise() - blank.row(0);
  }

  /// Frames, height and width.
  [[nodiscard]] Extents size() const {
    detail::require((shape.size() == 2 || shape.size() == 3) &&
                        *std::min_element(shape.begin(), shape.end()) >= 1,
                    "a stimulus has 2 axes, or 3 with time first");
    detail::require(contrast > 0 && std::isfinite(contrast), "the contrast must be positive");
    return {shape.size() == 3 ? shape[0] : 1, shape.end()[-2], shape.back()};
  }
};

namespace detail {

template <class Model>
Units about_mean(const Model& model, const Shape& shape, const RowVector<double>& mean,
                 double variance) {
  return {shape,
          [model, mean](const RowMatrix<double>& stimuli) {
            return cast<double>(model.encode(RowMatrix<double>(stimuli.rowwise() + mean)));
          },
          std::sqrt(variance / static_cast<double>(mean.size()))};
}

}  // namespace detail

/// A model's units. Their blank is the mean training sample, and their contrast that of the
/// samples.
template <Real Scalar, class Domain>
  requires std::same_as<Domain, Image> || std::same_as<Domain, Video>
Units units_of(const Linear<Scalar, Domain>& model) {
  return detail::about_mean(model, model.shape(), model.mean().template cast<double>(),
                            model.parts().variance);
}

/// Without whitening, a quadratic model's blank is zero.
template <Real Scalar, class Inner>
Units units_of(const Linear<Scalar, Quadratic<Inner>>& model) {
  const Shape& shape = model.domain().inner.shape;
  if (const auto& whitening = model.domain().whitening) {
    return detail::about_mean(model, shape, whitening->mean, whitening->basis.squaredNorm());
  }
  const RowVector<double> means = model.mean().template cast<double>();
  return detail::about_mean(model, shape, RowVector<double>::Zero(volume(shape)),
                            model.domain().monomials().matrix(means.data()).trace());
}

namespace detail {

/// One unit for each consecutive group of `size`.
inline Units in_groups(const Units& parts, Index size,
                       const std::function<Vector<double>(const Matrix<double>&)>& join) {
  const auto respond = [=](const RowMatrix<double>& stimuli) {
    const Matrix<double> y = parts.respond(stimuli);
    require(size >= 1 && y.cols() % size == 0, "groups of ", size, " do not divide ", y.cols(),
            " units");
    Matrix<double> joined(y.rows(), y.cols() / size);
    for (Index j = 0; j < joined.cols(); ++j) joined.col(j) = join(y.middleCols(j * size, size));
    return joined;
  };
  return {parts.shape, respond, parts.contrast};
}

}  // namespace detail

/// The product of each pair, as `Energy` learns them.
inline Units pair_products(const Units& parts) {
  return detail::in_groups(parts, 2,
                           [](const Matrix<double>& y) { return y.col(0).cwiseProduct(y.col(1)); });
}

/// The energy Σy² of each subspace.
inline Units subspace_energies(const Units& parts, Index size) {
  return detail::in_groups(parts, size,
                           [](const Matrix<double>& y) { return y.rowwise().squaredNorm(); });
}

}  // namespace striate
