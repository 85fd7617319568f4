#pragma once

// How codes make a sample. A link gives the prediction of some codes, and its misfit to a sample.

#include <algorithm>
#include <utility>

#include "striate/core/memory.hpp"
#include "striate/core/product.hpp"
#include "striate/core/random.hpp"
#include "striate/core/source.hpp"
#include "striate/core/tensor.hpp"

namespace striate {
namespace detail {

template <Real Scalar>
Tile<Scalar> tile_of(RowMatrix<Scalar>& x) {
  return {x.data(), x.rows(), x.cols()};
}

template <class Rows>
ConstTile<typename Rows::Scalar> view_of(const Rows& x) {
  return {x.data(), x.rows(), x.cols()};
}

}  // namespace detail

/// The linear part of every link: k units, each a column of R frames of d values.
///
/// A sample of T frames has (T + R − 1) × k codes. Code (t, i) scales a copy of unit i whose last
/// frame is frame t, so the first and last R − 1 rows reach beyond the sample. Frame t is then
/// M · (rows t … t + R − 1 of the codes), with M the d × Rk matrix of all frames of all units, last
/// frames first. For R = T = 1 that is x = Da.
template <Real S>
class Atoms {
 public:
  using Scalar = S;
  /// The misfit is ½‖x − prediction‖².
  static constexpr bool quadratic = true;

  Atoms(Matrix<Scalar> basis, Index lags) : basis_(std::move(basis)), lags_(lags) {
    detail::require(basis_.size() > 0, "the basis is empty");
    detail::require(lags >= 1 && basis_.rows() % lags == 0, "a unit of ", basis_.rows(),
                    " values does not have ", lags, " frames");
    if (lags == 1) return;
    frames_.resize(frame(), lags * units());
    for (Index j = 0; j < frames_.cols(); ++j) {
      std::copy_n(basis_.data() + place(j), frame(), &frames_(0, j));
    }
  }

  [[nodiscard]] const Matrix<Scalar>& basis() const { return basis_; }
  /// M.
  [[nodiscard]] const Matrix<Scalar>& frames() const { return lags_ == 1 ? basis_ : frames_; }
  [[nodiscard]] Index units() const { return basis_.cols(); }
  [[nodiscard]] Index lags() const { return lags_; }
  [[nodiscard]] Index frame() const { return basis_.rows() / lags_; }

  /// The number of codes for a sample of so many values, and the reverse.
  [[nodiscard]] Index codes(Index values) const { return (values / frame() + lags_ - 1) * units(); }
  [[nodiscard]] Index values(Index codes) const { return (codes / units() - lags_ + 1) * frame(); }

  /// x = Da, for a row of each.
  void synthesise(ConstTile<Scalar> a, Tile<Scalar> x) const {
    RowMatrix<Scalar> buffer;
    in_bands(x.size(), [&](Index first, Index count) {
      multiply(unfold(a, first, count, buffer), frames().transpose(),
               Tile<Scalar>(x.data() + first * frame(), count, frame()));
    });
  }

  /// c = Dᵀx, the adjoint.
  void correlate(ConstTile<Scalar> x, Tile<Scalar> c) const {
    if (lags_ > 1) c.setZero();
    RowMatrix<Scalar> parts;
    in_bands(x.size(), [&](Index first, Index count) {
      const ConstTile<Scalar> band(x.data() + first * frame(), count, frame());
      if (lags_ == 1) {
        return multiply(band, basis_, Tile<Scalar>(c.data() + first * units(), count, units()));
      }
      parts.resize(count, frames_.cols());
      multiply(band, frames_, parts);
      for (Index i = 0; i < count; ++i) {
        detail::add_scaled(Scalar{1}, &parts(i, 0), c.data() + offset(first + i, c.cols()),
                           parts.cols());
      }
    });
  }

  /// Adds Σ e aᵀ, the Hebbian product of errors and codes, to a matrix of the basis's shape.
  void accumulate(ConstTile<Scalar> e, ConstTile<Scalar> a, Matrix<Scalar>& sum) const {
    RowMatrix<Scalar> buffer;
    Matrix<Scalar> parts = Matrix<Scalar>::Zero(frames_.rows(), frames_.cols());
    in_bands(e.size(), [&](Index first, Index count) {
      multiply_add(ConstTile<Scalar>(e.data() + first * frame(), count, frame()).transpose(),
                   unfold(a, first, count, buffer), lags_ == 1 ? sum : parts);
    });
    for (Index j = 0; j < parts.cols(); ++j) {
      detail::add_scaled(Scalar{1}, &parts(0, j), sum.data() + place(j), frame());
    }
  }

  /// MᵀM.
  [[nodiscard]] Matrix<Scalar> gram() const {
    const auto side = static_cast<double>(frames().cols());
    detail::require_memory(2 * side * side * sizeof(Scalar),
                           detail::text("comparing ", units(), " units with each other"));
    return product(frames().transpose(), frames());
  }

  /// Returns the misfit of one prediction, and replaces that by the misfit's slope.
  static double compare(const Scalar* x, Scalar* prediction, Index count) {
    detail::add_scaled(Scalar{-1}, x, prediction, count);
    return double{detail::dot(prediction, prediction, count)} / 2;
  }

  /// Turns a prediction into what `decode` gives and, with random numbers, into a sample.
  static void emit(Scalar* /*prediction*/, Index /*count*/, Random* /*random*/) {}

 private:
  /// Where column j of M lies in the basis.
  [[nodiscard]] Index place(Index j) const {
    return (j % units() * lags_ + lags_ - 1 - j / units()) * frame();
  }

  /// Where the codes of a frame begin, with the frames counted through all samples.
  [[nodiscard]] Index offset(Index t, Index codes) const {
    return (t + t / (codes / units() - lags_ + 1) * (lags_ - 1)) * units();
  }

  /// A few frames at a time, so that a long movie needs no more scratch space than a short one.
  void in_bands(Index values, const auto& visit) const {
    constexpr Index band = 256;
    const Index all = values / frame();
    for (Index first = 0; first < all; first += band) visit(first, std::min(band, all - first));
  }

  /// The codes of some frames, a row for each.
  ConstTile<Scalar> unfold(ConstTile<Scalar> a, Index first, Index count,
                           RowMatrix<Scalar>& buffer) const {
    if (lags_ == 1) return {a.data() + first * units(), count, units()};
    buffer.resize(count, frames_.cols());
    for (Index i = 0; i < count; ++i) {
      std::copy_n(a.data() + offset(first + i, a.cols()), buffer.cols(), &buffer(i, 0));
    }
    return detail::view_of(buffer);
  }

  Matrix<Scalar> basis_;
  Index lags_;
  Matrix<Scalar> frames_;
};

}  // namespace striate
