#include "support.hpp"

namespace {

/// Sample i is (i, 1/(i + 1)). Those from `breaks_at` on throw.
struct Counting {
  Index samples;
  Index breaks_at = samples;

  [[nodiscard]] Index count() const { return samples; }
  [[nodiscard]] static Shape shape() { return {2}; }
  void write(Index first, Tile<float> tile) const {
    for (Index i = first; i < first + tile.rows(); ++i) {
      if (i >= breaks_at) throw Error("sample " + std::to_string(i) + " broke");
      tile.row(i - first) << static_cast<float>(i), 1 / static_cast<float>(i + 1);
    }
  }
};

template <class Scalar>
Scalar column_sum(const Counting& source, Index column) {
  return reduce<float>(source, Scalar{0}, [&](ConstTile<float> tile, Index first, Scalar& sum) {
    CHECK(tile(0, 0) == static_cast<float>(first));
    for (Index i = 0; i < tile.rows(); ++i) sum += tile(i, column);
  });
}

}  // namespace

TEST_CASE("a pass visits each sample once") {
  for (const Index n : {0, 1, 2047, 2048, 2049, 300'001}) {
    CHECK(column_sum<double>({n}, 0) == static_cast<double>(n) * static_cast<double>(n - 1) / 2);
  }
}

TEST_CASE("a pass sums to the same bits on any number of threads") {
  const auto sum = [] { return column_sum<float>({500'000}, 1); };
  for (const int threads : {2, 3, 5}) CHECK(on_threads(threads, sum) == on_threads(1, sum));
}

TEST_CASE("the first exception of a pass reaches the caller") {
  const auto sum = [] { return column_sum<float>({500'000, 70'001}, 1); };
  for (const int threads : {1, 5}) CHECK_REFUSED("sample 70001 broke", on_threads(threads, sum));
}

TEST_CASE("random numbers have the moments of their distributions") {
  constexpr int draws = 200'000;
  Random random(4);
  for (const auto& [distribution, kurtosis] :
       {std::pair{gaussian, 3.0}, {laplace, 6.0}, {uniform, 1.8}, {exponential, 9.0}}) {
    Array<double> x(draws, 1);
    for (Index i = 0; i < draws; ++i) x(i) = draw(distribution, random);
    CHECK(std::abs(x.mean()) < 0.01);
    CHECK(std::abs(x.square().mean() - 1) < 0.03);
    CHECK(std::abs(x.square().square().mean() / kurtosis - 1) < 0.1);
  }
  CHECK(Random(1, 0).bits() != Random(0, 1).bits());
}
