// What must hold of every objective, with every nonlinearity, in both precisions.

#include <striate/io.hpp>

#include "support.hpp"

namespace {

constexpr Index law_units = 12;
constexpr Index law_run = 6;

/// Runs of mixed bubbles: sparse, with energies that are shared and that persist.
const xt::xtensor<float, 3>& law_samples() {
  static const auto samples = [] {
    auto x = bubbles({.units = law_units,
                      .length = law_run,
                      .count = 900,
                      .pooling = {Topography::ring()},
                      .rate = 0.03});
    Tile<float> items(x.data(), 900 * law_run, law_units);
    items = product(items, mixture<float>(std::vector(law_units, gaussian), 1).basis);
    return x;
  }();
  return samples;
}

/// An objective of any type, as the laws see it.
template <Real Scalar>
struct Subject {
  std::function<void(Block<Scalar>&)> judge;
  std::function<Averages<Scalar>(const RowMatrix<Scalar>&, const Matrix<Scalar>&)> average;
  std::function<Arrangement(const Matrix<Scalar>&)> arrange;

  template <class Objective>
  explicit Subject(const Objective& objective)
      : judge(detail::sized(objective, law_units, law_run)),
        average([sized = detail::sized(objective, law_units, law_run)](const auto& z,
                                                                       const auto& w) {
          return detail::average<Scalar>({{z.data(), z.rows(), z.cols()}, law_run}, sized, w,
                                         law_units, {z.rows() / law_run, Precision::full, true});
        }),
        arrange([objective](const auto& basis) { return objective.arrange(basis); }) {}

  /// Values, slopes and curvatures side by side, from tiles of this many runs.
  [[nodiscard]] Exact in_tiles(const Exact& y, Index runs_in_tile) const {
    Exact all(y.rows(), 3 * law_units);
    for (Index first = 0; first < y.rows(); first += runs_in_tile * law_run) {
      const Index n = std::min(runs_in_tile * law_run, y.rows() - first);
      const Array<Scalar> tile = y.middleRows(first, n).cast<Scalar>();
      Array<Scalar> f =
          Array<Scalar>::Constant(n, 3 * law_units, std::numeric_limits<Scalar>::quiet_NaN());
      Block<Scalar> block{{tile.data(), n, law_units},
                          law_run,
                          {f.data(), n, law_units},
                          {&f(0, law_units), n, law_units},
                          {&f(0, 2 * law_units), n, law_units}};
      judge(block);
      all.middleRows(first, n) = exact(f);
    }
    return all;
  }
};

template <Real Scalar>
void check_pass(const Subject<Scalar>& subject, const Subject<double>& reference) {
  const double rounding = 200 * epsilon<Scalar>;
  Random random(1);
  const Exact y = random.normal<double>(50 * law_run, law_units);
  const Exact whole = reference.in_tiles(y, 50);
  for (const Index runs_in_tile : {1, 7, 50}) {
    CHECK(gap(subject.in_tiles(y, runs_in_tile), whole) <= rounding * whole.cwiseAbs().maxCoeff());
  }

  const RowMatrix<Scalar> z =
      Eigen::Map<const RowMatrix<float>>(law_samples().data(), 900 * law_run, law_units)
          .cast<Scalar>() /
      4;
  const Matrix<Scalar> w = orthonormalised(random.normal<Scalar>(law_units, law_units));
  const auto one = on_threads(1, [&] { return subject.average(z, w); });
  const auto three = on_threads(3, [&] { return subject.average(z, w); });
  CHECK(one.value == three.value);
  CHECK(one.gradient == three.gradient);
  CHECK(one.pair_curvature == three.pair_curvature);

  // The pass, with its own tiles, against the whole at once.
  const Exact slopes = reference.in_tiles(times(exact(z), exact(w).transpose()), 900)
                           .middleCols(law_units, law_units);
  const Exact gradient = exact(one.signs).asDiagonal() * times(slopes.transpose(), exact(z)) /
                         static_cast<double>(z.rows());
  CHECK(gap(exact(one.gradient), gradient) <= rounding * (1 + gradient.cwiseAbs().maxCoeff()));

  const Arrangement form = subject.arrange(random.normal<Scalar>(20, law_units));
  CHECK(std::is_permutation(form.order.begin(), form.order.end(),
                            Arrangement(law_units).order.begin()));
  Matrix<Scalar> arranged = w;
  for (Index place = 0; const Index unit : form.order) {
    arranged.row(place++) = static_cast<Scalar>(form.signs.data()[unit]) * w.row(unit);
  }
  CHECK(std::abs(subject.average(z, arranged).value.sum() - one.value.sum()) <=
        rounding * (1 + one.value.cwiseAbs().sum()));
}

template <class Objective>
void check_laws(const char* name, const Objective& objective) {
  INFO(name);
  CHECK(
      check_objective(objective, {.units = law_units, .samples = 3, .run = law_run}).passed(1e-5));
  const Subject<double> reference(objective);
  check_pass(reference, reference);
  check_pass(Subject<float>(objective), reference);
}

template <Real Scalar, class Objective>
void check_fit(const Objective& objective) {
  using Model = Linear<Scalar, Sequence<>>;
  const Estimator<Model, Objective> estimator{{.max_iterations = 12, .objective = objective}};
  const auto fit = on_threads(1, [&] { return estimator.fit(law_samples()); });
  CHECK(fit.model.filters() ==
        on_threads(3, [&] { return estimator.fit(law_samples()); }).model.filters());
  // The report's objective is from before the units were arranged.
  if constexpr (!Unconstrained<Objective>) {
    CHECK(std::abs(evaluate(objective, fit.model, law_samples()).mean() - fit.report.objective) <
          1000 * epsilon<Scalar>);
  }
  const Scratch scratch;
  save(scratch / "model", fit.model);
  const auto loaded = load<Model>(scratch / "model");
  CHECK(loaded.domain().run == law_run);
  CHECK(loaded.encode(law_samples()) == fit.model.encode(law_samples()));
  CHECK(loaded.log_density(law_samples()) == fit.model.log_density(law_samples()));
}

}  // namespace

TYPE_TO_STRING(Tanh);
TYPE_TO_STRING(Gauss);
TYPE_TO_STRING(Cube);
TYPE_TO_STRING(Skew);
TYPE_TO_STRING(SmoothAbs);

TEST_CASE_TEMPLATE("every objective keeps the laws", G, Tanh, Gauss, Cube, Skew, SmoothAbs) {
  CHECK(check_nonlinearity(G{}).passed());
  check_laws("non-Gaussianity", NonGaussianity<G>{});
  if constexpr (LogDensity<G>) check_laws("likelihood", Likelihood<G>{});
  check_laws("subspaces", Sparsity<G, Subspaces>{.pooling = {3}});
  check_laws("grid", Sparsity<G, Topography>{.pooling = Topography::grid(3, 4)});
  const Exact more_pools_than_units = Random(2).normal<double>(15, law_units).cwiseMax(0);
  check_laws("own pools",
             Sparsity<G, Topography>{.pooling = {.neighbourhood = more_pools_than_units}});
  check_laws("bubbles", Sparsity<G, Bubbles>{.pooling = {Topography::ring(), {0.5, 1, 0.2}}});
  check_laws("minimised energy", Energy<G, Minimize>{});
  check_laws("maximised energy", Energy<G, Maximize>{});
  check_laws("coherence", Coherence<G>{.lag = 2});
}

TEST_CASE("slowness keeps the laws") { check_laws("slowness", Slowness{}); }

TEST_CASE_TEMPLATE("every kind of fit repeats, keeps its objective and is saved", Scalar, float,
                   double) {
  check_fit<Scalar>(NonGaussianity<Tanh>{});
  check_fit<Scalar>(Likelihood<Tanh>{});
  check_fit<Scalar>(Sparsity<SmoothAbs, Subspaces>{});
  check_fit<Scalar>(Sparsity<SmoothAbs, Topography>{});
  check_fit<Scalar>(Sparsity<SmoothAbs, Bubbles>{});
  check_fit<Scalar>(Energy<SmoothAbs, Minimize>{});
  check_fit<Scalar>(Energy<SmoothAbs, Maximize>{});
  check_fit<Scalar>(Coherence<Tanh>{});
  check_fit<Scalar>(Slowness{});
}
