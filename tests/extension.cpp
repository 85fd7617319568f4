// What a user can add from outside, on the public concepts alone: a nonlinearity, an objective that
// pools over units, a domain, and a generative model with a solver of its own.

#include "support.hpp"

namespace {

struct LogCauchy {
  template <class T>
  Derivatives<T> operator()(const T& y) const {
    const T q = 1 + y * y;
    return {log(q) / 2, y / q, (2 - q) / (q * q)};
  }
};

/// Independent subspaces: Σ√(ε + e), with e the energy of each pair of units.
struct PairedSparsity {
  void operator()(auto& block) const {
    for (Index j = 0; j < block.y.cols(); ++j) {
      block.value.col(j) = (block.y.col(j).square() + block.y.col(j ^ 1).square() + 0.1).sqrt();
    }
    block.slope = block.y / block.value;
    block.curvature = (1 - block.slope.square()) / block.value;
    block.value /= 2;
  }
};

/// A domain whose filters see only the first half of each sample.
struct FirstHalf {
  Shape shape;

  static FirstHalf of(const auto& /*source*/, const Shape& shape) { return {{volume(shape) / 2}}; }

  template <class Source>
  struct Items {
    const Source& source;

    [[nodiscard]] Index count() const { return source.count(); }
    [[nodiscard]] Shape shape() const { return {volume(source.shape()) / 2}; }
    void write(Index first, Tile<float> tile) const {
      RowMatrix<float> samples(tile.rows(), volume(source.shape()));
      source.write(first, Tile<float>(samples.data(), samples.rows(), samples.cols()));
      tile = samples.leftCols(tile.cols());
    }
  };

  template <class Source>
  [[nodiscard]] Items<Source> items(const Source& source) const {
    return {source};
  }
};

/// An overcomplete dictionary. Each sample is a multiple of one atom, plus noise.
struct Dictionary {
  using Scalar = float;
  struct Options {};
  Matrix<float> atoms;  // k×d

  template <class Objective>
  struct Problem {
    Matrix<float> samples;
    Objective penalty;
    Matrix<float> start;

    Problem(const auto& source, const Objective& objective, const Setup& setup,
            const Options& /*options*/, const Matrix<float>* /*start*/)
        : samples(all_of(source)),
          penalty(objective),
          start(samples.topRows(setup.components.value_or(1))) {}

    /// One pass that infers the codes S, and sums SᵀX.
    [[nodiscard]] Matrix<float> correlate(const Matrix<float>& w) const {
      const Matrix<float> zero = 0 * w;
      return reduce<float>(as_source(samples), zero,
                           [&](ConstTile<float> x, Index, Matrix<float>& sums) {
                             Matrix<float> codes = product(x, w.transpose());
                             penalty.infer(codes);
                             multiply_add(codes.transpose(), x, sums);
                           });
    }

    static Dictionary finish(Matrix<float> atoms, Report& /*report*/) { return {std::move(atoms)}; }
  };
};

struct OneActive {
  static void infer(Matrix<float>& codes) {
    for (auto row : codes.rowwise()) {
      row = (row.array().abs() < row.cwiseAbs().maxCoeff()).select(0, row);
    }
  }
};

struct Lloyd {
  struct State {
    Matrix<float> atoms;
    Index iterations = 0;
    Progress progress{};
  };

  static State start(const auto& problem, const Limits& /*limits*/) {
    return {problem.start.rowwise().normalized()};
  }
  static void step(const auto& problem, const Limits& limits, State& state) {
    const Matrix<float> next = problem.correlate(state.atoms).rowwise().normalized();
    state.progress.gradient = gap(exact(next), exact(state.atoms));
    state.progress.stop = limits.verdict(state.progress, ++state.iterations);
    state.atoms = next;
  }
  static Matrix<float> conclude(const auto& /*problem*/, State& state) { return state.atoms; }
};

}  // namespace

TEST_CASE("a user's nonlinearity is checked and then separates sources") {
  CHECK(check_nonlinearity(LogCauchy{}).passed());
  const auto planted = mixture<float>({laplace, uniform, laplace, uniform}, 20'000);
  const auto fit = Estimator<Linear<float>, NonGaussianity<LogCauchy>>{}.fit(planted.samples);
  CHECK(fit.report.converged());
  CHECK(amari_distance(fit.model.filters(), planted.basis) < 0.02);
}

TEST_CASE("a pooled objective recovers planted subspaces") {
  CHECK(check_objective(PairedSparsity{}).passed());
  auto planted = mixture<float>(std::vector(6, gaussian), 30'000);
  Random random(1);
  for (Index i = 0; i < planted.sources.rows(); ++i) {
    for (Index j = 0; j < 6; j += 2) {
      planted.sources.row(i).segment(j, 2) *= static_cast<float>(random.normal());
    }
  }
  // Wrong pairings are local minima, and it has no `group`, so this model is fitted from several
  // starts.
  const Matrix<float> x = product(planted.sources, planted.basis.transpose());
  using Isa = Estimator<Linear<float>, PairedSparsity>;
  auto fit = Isa{}.fit(x);
  for (std::uint64_t seed = 1; seed < 8; ++seed) {
    const auto other = Isa{{.seed = seed}}.fit(x);
    if (other.report.objective < fit.report.objective) fit = other;
  }
  CHECK(fit.report.converged());
  const Exact power = times(exact(fit.model.filters()), exact(planted.basis)).cwiseAbs2();
  Exact blocks = Exact::Zero(3, 3);
  for (Index i = 0; i < 36; ++i) blocks(i / 12, i % 6 / 2) += power(i / 6, i % 6);
  CHECK(amari_distance<double>(blocks, Exact::Identity(3, 3)) < 0.002);
}

TEST_CASE("a domain chooses what the filters see") {
  const auto planted = mixture<float>({laplace, uniform, laplace}, 20'000);
  Matrix<float> x(20'000, 6);
  x << planted.samples, Random(1).normal<float>(20'000, 3);
  const auto model = Estimator<Linear<float, FirstHalf>, NonGaussianity<Tanh>>{}.fit(x).model;
  CHECK(amari_distance(model.filters(), planted.basis) < 0.02);
  CHECK(gap_to_identity(covariance(exact(model.encode(x)))) < 1e-4);
}

TEST_CASE("an overcomplete model recovers planted atoms in the same estimator") {
  Random random(3);
  const Matrix<float> atoms = random.normal<float>(12, 6).rowwise().normalized();
  Matrix<float> x = 0.1F * random.normal<float>(12'000, 6);
  for (Index i = 0; i < x.rows(); ++i) {
    x.row(i) += static_cast<float>(random.sign() * (1 + random.uniform())) * atoms.row(i % 12);
  }
  const auto worst_match = [&](const Exact& found) {
    const Exact cosines = times(found.rowwise().normalized(), exact(atoms).transpose());
    return cosines.cwiseAbs().colwise().maxCoeff().minCoeff();
  };
  const auto fit = Estimator<Dictionary, OneActive, Lloyd>{{.components = 12}}.fit(x);
  CHECK(fit.report.converged());
  CHECK(worst_match(exact(x.topRows(12))) < 0.99);  // the start
  CHECK(worst_match(exact(fit.model.atoms)) > 0.9999);
}
