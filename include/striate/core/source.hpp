#pragma once

#include <cmath>
#include <span>

#include "striate/core/error.hpp"
#include "striate/core/vectors.hpp"

namespace striate {

/// Consecutive samples, one in each row, contiguous in memory.
template <class Scalar>
using Tile = Eigen::Map<RowMatrix<Scalar>>;
template <class Scalar>
using ConstTile = Eigen::Map<const RowMatrix<Scalar>>;

/// Where samples come from. `write` is called from several threads at once, and must give the same
/// sample for the same number every time.
///
///     struct Ramp {
///       Index count() const { return 1000; }
///       Shape shape() const { return {2}; }
///       void write(Index first, Tile<float> tile) const {
///         for (Index i = 0; i < tile.rows(); ++i) tile.row(i) << first + i, (first + i) % 7;
///       }
///     };
template <class S, class Scalar>
concept SampleSource = requires(const S& source, Index first, Tile<Scalar> tile) {
  { source.count() } -> std::convertible_to<Index>;
  { source.shape() } -> std::convertible_to<Shape>;
  source.write(first, tile);
};

namespace detail {

/// Declared by `holds_floats = true`: its values have float's rounding under any model.
template <class Source>
concept HoldsFloats = requires { requires Source::holds_floats; };

template <class Source, Real Scalar>
using Rounding = std::conditional_t<HoldsFloats<Source>, float, Scalar>;

/// Refuses the first NaN or infinity in rows that begin at row `first` of `what`.
template <Real Scalar>
void require_finite(ConstTile<Scalar> rows, Index first, const char* what) {
  if (all_finite(rows)) return;
  Index i = 0;
  while (std::isfinite(rows(i))) ++i;
  fail(what, " must be finite, but row ", first + i / rows.cols(), ", column ", i % rows.cols(),
       std::isnan(rows(i)) ? " is NaN" : " is infinite, or too large for the model's precision");
}

/// Samples that the library holds and has checked. The pass reads them in place.
template <Real Scalar>
struct HeldSamples {
  ConstTile<Scalar> rows;
  Index run = 1;  ///< Tiles are cut only at multiples of this.

  [[nodiscard]] Index count() const { return rows.rows(); }
  [[nodiscard]] Shape shape() const { return {rows.cols()}; }
};

template <Real Scalar>
ConstTile<Scalar> read(const HeldSamples<Scalar>& held, Index first, Index count,
                       RowMatrix<Scalar>& /*buffer*/) {
  return {held.rows.data() + first * held.rows.cols(), count, held.rows.cols()};
}

template <Real Scalar, SampleSource<Scalar> Source>
ConstTile<Scalar> read(const Source& source, Index first, Index count, RowMatrix<Scalar>& buffer) {
  buffer.resize(count, volume(source.shape()));
  source.write(first, Tile<Scalar>(buffer.data(), count, buffer.cols()));
  const ConstTile<Scalar> tile(buffer.data(), count, buffer.cols());
  require_finite(tile, first, "samples");
  return tile;
}

/// Writes the samples that have these numbers. A source may know a quicker way than one by one.
template <Real Scalar>
void gather(const SampleSource<Scalar> auto& source, std::span<const Index> numbers,
            Tile<Scalar> tile) {
  if constexpr (requires { source.gather(numbers, tile); }) {
    source.gather(numbers, tile);
  } else {
    for (Index i = 0; const Index number : numbers) {
      source.write(number, Tile<Scalar>(&tile(i++, 0), 1, tile.cols()));
    }
  }
}

}  // namespace detail
}  // namespace striate
