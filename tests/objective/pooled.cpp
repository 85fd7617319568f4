// Pooled, paired and temporal objectives, against planted truth.

#include "support.hpp"

namespace {

template <class Objective>
using OnSignals = Estimator<Linear<float>, Objective>;
template <class Objective>
using OnRuns = Estimator<Linear<float, Sequence<>>, Objective>;
using Isa = OnSignals<Sparsity<SmoothAbs, Subspaces>>;
using Topographic = OnSignals<Sparsity<SmoothAbs, Topography>>;

/// Mixes causes of any shape whose last axis has the units, in place. Returns the basis.
Matrix<float> mix(auto& causes, Index units, std::uint64_t seed) {
  Matrix<float> basis =
      mixture<float>(std::vector(static_cast<std::size_t>(units), gaussian), 1, seed).basis;
  Tile<float> items(causes.data(), static_cast<Index>(causes.size()) / units, units);
  items = product(items, basis.transpose());
  return basis;
}

/// Whether each unit is one cause, and its neighbour on the ring is that cause's neighbour.
void check_ring(const Matrix<float>& filters, const Matrix<float>& basis) {
  const Exact match = times(exact(filters), exact(basis)).cwiseAbs().rowwise().normalized();
  const Index k = match.rows();
  for (Index i = 0; i < k; ++i) {
    Index own = 0;
    Index next = 0;
    CHECK(match.row(i).maxCoeff(&own) > 0.9);
    match.row((i + 1) % k).maxCoeff(&next);
    CHECK(std::min((own - next + k) % k, (next - own + k) % k) == 1);
  }
}

/// Any read of it is an error.
struct Unreadable {
  Shape extents;
  [[nodiscard]] static Index count() { return 100'000; }
  [[nodiscard]] Shape shape() const { return extents; }
  static void write(Index /*first*/, Tile<float> /*tile*/) { throw Error("it was read"); }
};

}  // namespace

TEST_CASE("subspaces that share a scale are recovered from any seed") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Index size = 2 + static_cast<Index>(seed % 3);
    const Index k = 5 * size;
    Random random(seed);
    RowMatrix<float> x = random.normal<float>(20'000, k);
    for (Index i = 0; i < x.size(); i += size) {
      detail::scale(&x(i), size, static_cast<float>(random.normal()), 0.0F);
    }
    const Matrix<float> basis = mix(x, k, seed);
    const auto fit = Isa{{.seed = seed, .objective = {.pooling = {size}}}}.fit(x);
    CHECK(fit.report.converged());
    const Exact power = times(exact(fit.model.filters()), exact(basis)).cwiseAbs2();
    Exact blocks = Exact::Zero(5, 5);
    for (Index i = 0; i < k * k; ++i) blocks(i / k / size, i % k / size) += power(i / k, i % k);
    CHECK(amari_distance<double>(blocks, Exact::Identity(5, 5)) < 0.002);
    const Exact shares = fit.model.variance_shares().reshaped(size, 5).colwise().sum();
    CHECK(std::is_sorted(shares.data(), shares.data() + 5, std::greater<>()));
  }
}

TEST_CASE("a rotation inside a subspace leaves its cost alone") {
  const auto x = mixture<float>(std::vector(6, laplace), 2000).samples;
  const Sparsity<SmoothAbs, Subspaces> cost{.pooling = {3}};
  const auto model = Isa{{.objective = cost}}.fit(x).model;
  const auto turned = [&](Index first) {
    auto parts = model.parts();
    parts.filters.middleRows(first, 3) =
        product(orthonormalised(Random(1).normal<float>(3, 3)), parts.filters.middleRows(first, 3));
    return evaluate(cost, Linear<float>(parts), x).sum() - evaluate(cost, model, x).sum();
  };
  CHECK(std::abs(turned(3)) < 1e-5);
  CHECK(turned(2) > 1e-3);
}

TEST_CASE("maps have the neighbours that they state") {
  CHECK(Topography::torus(4, 5).weights(20).row(0).sum() == 9);
  CHECK(Topography::torus(4, 5).weights(20)(0, 19) == 1);
  CHECK(Topography::grid(4, 5).weights(20).row(0).sum() == 4);
  CHECK(Topography::grid(4, 5).weights(20)(0, 6) == 1);
  CHECK(Topography::ring(2).weights(9).row(0) == RowVector<double>{{1, 1, 1, 0, 0, 0, 0, 1, 1}});
  CHECK(Topography{}.shape(160) == Shape{10, 16});
  CHECK(Topography{}.units(255) == 255);
  CHECK(Topography{}.units(143) == 143);
}

TEST_CASE("scales that are shared along a ring give its order") {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    auto x = bubbles({.units = 16,
                      .length = 1,
                      .count = 30'000,
                      .pooling = {Topography::ring(), {1}},
                      .rate = 0.1,
                      .seed = seed});
    const Matrix<float> basis = mix(x, 16, seed);
    const auto fit =
        Topographic{{.seed = seed, .objective = {.pooling = Topography::ring()}}}.fit(x);
    CHECK(fit.report.converged());
    check_ring(fit.model.filters(), basis);
  }
}

TEST_CASE("bubbles are white, persist in energy, and are recovered in their order") {
  const Bubbles pooling{Topography::ring(), {1, 2, 1}};
  auto x = bubbles({.units = 12, .length = 8, .count = 8000, .pooling = pooling, .rate = 0.05});
  const Exact items = exact(Tile<float>(x.data(), 64'000, 12));
  CHECK(gap_to_identity(covariance(items)) < 0.08);
  const Exact strengths = covariance(exact(Tile<float>(x.data(), 8000, 96)).cwiseAbs());
  CHECK(strengths(0, 1) > 0.2 * strengths(0, 0));              // a neighbour
  CHECK(strengths(0, 12) > 0.2 * strengths(0, 0));             // the next item
  CHECK(std::abs(strengths(0, 3)) < 0.05 * strengths(0, 0));   // beyond a bubble
  CHECK(std::abs(strengths(0, 36)) < 0.05 * strengths(0, 0));  // and after it

  const Matrix<float> basis = mix(x, 12, 1);
  const auto fit = OnRuns<Sparsity<SmoothAbs, Bubbles>>{{.objective = {.pooling = pooling}}}.fit(x);
  CHECK(fit.report.converged());
  check_ring(fit.model.filters(), basis);

  // A window of one item is topographic ICA, step for step.
  const auto flat =
      OnRuns<Sparsity<SmoothAbs, Bubbles>>{{.objective = {.pooling = {{}, {1}}}}}.fit(x);
  const auto topographic = OnRuns<Sparsity<SmoothAbs, Topography>>{}.fit(x);
  CHECK(flat.report.objective == topographic.report.objective);
  CHECK(flat.report.gradient == topographic.report.gradient);
}

TEST_CASE("the energy of two Laplace sources is least on their axes and most at 45°") {
  const auto planted = mixture<float>({laplace, laplace}, 200'000);
  const SmoothAbs sharp{1e-4};
  const auto least =
      OnSignals<Energy<SmoothAbs, Minimize>>{{.objective = {sharp}}}.fit(planted.samples);
  CHECK(amari_distance(least.model.filters(), planted.basis) < 0.01);
  CHECK(std::abs(2 * least.report.objective - 0.5) < 0.01);

  // Also from a start that is not made of independent components.
  const OnSignals<Energy<SmoothAbs, Maximize>> maximise{{.objective = {sharp}}};
  const Matrix<float> start{{1, 0.2F}, {-0.2F, 1}};
  for (const auto& most : {maximise.fit(planted.samples), maximise.fit(planted.samples, start)}) {
    const Matrix<float> sum_and_difference{{1, 1}, {1, -1}};
    CHECK(amari_distance(product(sum_and_difference, most.model.filters()), planted.basis) < 0.01);
    CHECK(std::abs(2 * most.report.objective + 0.75) < 0.01);
  }
}

TEST_CASE("coherence separates sources that neither ICA nor slowness can see") {
  // Gaussian at each instant and white, but with magnitudes that persist.
  Random random(2);
  RowMatrix<float> series = random.normal<float>(100'000, 4);
  for (Index i = 4; i < series.size(); ++i) {
    series(i) = static_cast<float>(random.sign() * (0.9 * series(i - 4) + 0.436 * series(i)));
  }
  const Matrix<float> basis = mix(series, 4, 0);
  const auto fit = OnRuns<Coherence<Tanh>>{}.fit(runs(series, 7));
  CHECK(fit.report.converged());
  CHECK(amari_distance(fit.model.filters(), basis) < 0.03);
  CHECK(fit.model.encode(series) == per_item(fit.model).encode(series));
  CHECK(amari_distance(SignalIca{}.fit(series).model.filters(), basis) > 0.1);
  CHECK(amari_distance(LinearSfa{}.fit(runs(series)).model.filters(), basis) > 0.1);
}

TEST_CASE("shuffling the runs leaves an objective alone, and shuffling time does not") {
  const auto x = bubbles(
      {.units = 6, .length = 5, .count = 2000, .pooling = {Topography::ring()}, .rate = 0.05});
  const auto model = LinearSfa{}.fit(x).model;
  const auto shuffled = [&](Index piece) {
    RowMatrix<float> pieces = ConstTile<float>(x.data(), std::ssize(x) / piece, piece);
    Random random(piece);
    for (Index i = 1; i < pieces.rows(); ++i) pieces.row(i).swap(pieces.row(random.below(i)));
    return RowMatrix<float>(Tile<float>(pieces.data(), 2000, 30));
  };
  const auto check = [&](const auto& objective) {
    const Exact before = evaluate(objective, model, x);
    CHECK(gap(evaluate(objective, model, shuffled(30)), before) < 1e-5);
    CHECK(gap(evaluate(objective, model, shuffled(6)), before) > 5e-3);
  };
  check(Coherence<Tanh>{});
  check(Sparsity<SmoothAbs, Bubbles>{});
  check(Slowness{});
}

TEST_CASE("by default there are as many units as the objective can use") {
  const auto x = mixture<float>(std::vector(7, laplace), 2000).samples;
  CHECK(Isa{}.fit(x).model.components() == 4);
  CHECK(Isa{{.dimensions = 7, .objective = {.pooling = {3}}}}.fit(x).model.components() == 6);
  CHECK(OnSignals<Energy<SmoothAbs, Minimize>>{}.fit(x).model.components() == 6);
  CHECK(Topographic{{.objective = {.pooling = Topography::grid(1, 5)}}}.fit(x).model.components() ==
        5);
}

TEST_CASE("sizes that do not fit together are refused before any sample is read") {
  const Unreadable flat{{64}};
  const Unreadable in_runs{{3, 64}};
  CHECK_REFUSED("subspaces of 4 do not divide 10", Isa{{.components = 10}}.fit(flat));
  CHECK_REFUSED("at least 1, but is 0", Isa{{.objective = {.pooling = {0}}}}.fit(flat));
  CHECK_REFUSED("needs 80 components, but there is room for 64",
                Isa{{.objective = {.pooling = {80}}}}.fit(flat));
  CHECK_REFUSED("smoothing", Isa{{.objective = {.g = {-1}}}}.fit(flat));
  CHECK_REFUSED("even number of components, but there are 7",
                OnSignals<Energy<SmoothAbs, Minimize>>{{.components = 7}}.fit(flat));
  const auto on_map = [&](const Topography& map) {
    return Topographic{{.components = 10, .objective = {.pooling = map}}}.fit(flat);
  };
  CHECK_REFUSED("3 × 4 holds 12 units, but there are 10", on_map(Topography::torus(3, 4)));
  CHECK_REFUSED("9 columns, but there are 10", on_map({.neighbourhood = Exact::Ones(9, 9)}));
  CHECK_REFUSED("but one is -1", on_map({.neighbourhood = -Exact::Ones(10, 10)}));
  CHECK_REFUSED("unit 9 is in no pool", on_map({.neighbourhood = Exact::Identity(9, 10)}));
  CHECK_REFUSED("window spans 5 items, but a run has 3",
                OnRuns<Sparsity<SmoothAbs, Bubbles>>{}.fit(in_runs));
  CHECK_REFUSED("lag of 3", OnRuns<Coherence<Tanh>>{{.objective = {.lag = 3}}}.fit(in_runs));
  CHECK_REFUSED("runs(series)", LinearSfa{}.fit(flat));
  CHECK_REFUSED("8394752 terms that 4096 values", QuadraticIca{}.fit(Unreadable{{64, 64}}));
}
