#pragma once

#include <span>
#include <utility>

#include "striate/model/linear.hpp"

namespace striate {

/// A linear model's responses as a source, for a second layer. None is held.
template <Real Scalar, class Domain, SampleSource<Scalar> Source>
class Responses {
 public:
  Responses(Linear<Scalar, Domain> model, Source source)
      : model_(std::move(model)), source_(std::move(source)) {
    detail::require_width(items(), model_.mean().size(), "values");
  }

  [[nodiscard]] Index count() const { return items().count(); }
  [[nodiscard]] Shape shape() const { return {model_.components()}; }

  void write(Index first, Tile<Scalar> tile) const {
    RowMatrix<Scalar> buffer;
    project(detail::read(items(), first, tile.rows(), buffer), tile);
  }

  /// Scattered samples share one product.
  void gather(std::span<const Index> numbers, Tile<Scalar> tile) const {
    RowMatrix<Scalar> x(tile.rows(), model_.mean().size());
    detail::gather(items(), numbers, Tile<Scalar>(x.data(), x.rows(), x.cols()));
    project({x.data(), x.rows(), x.cols()}, tile);
  }

 private:
  [[nodiscard]] decltype(auto) items() const { return detail::items(model_.domain(), source_); }

  void project(ConstTile<Scalar> x, Tile<Scalar> y) const {
    detail::Projector<Scalar>(model_.mean(), model_.filters())(x, y);
  }

  Linear<Scalar, Domain> model_;
  Source source_;
};

/// It keeps its own model and source. For samples in an array, `encode` serves as well.
template <Real Scalar, class Domain, SampleSource<Scalar> Source>
Responses<Scalar, Domain, Source> responses(Linear<Scalar, Domain> model, Source source) {
  return {std::move(model), std::move(source)};
}

}  // namespace striate
