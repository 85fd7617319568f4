// What a user can add from outside, on the public concepts alone: a nonlinearity, objectives that
// pool over units and over time, a domain, and a generative model with a solver of its own.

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

/// Temporal coherence: −ΣG(y(t)) G(y(t + 1)) within each run.
struct Coherence {
  static constexpr bool separable = true;

  void operator()(auto& block) const {
    const auto f = derivatives(Tanh{}, block.y);
    for (Index i = 0; i < block.y.size(); ++i) {
      const auto before = i % block.run > 0 ? f.value(i - 1) : 0;
      const auto after = (i + 1) % block.run > 0 ? f.value(i + 1) : 0;
      block.value(i) = -f.value(i) * after;
      block.slope(i) = -f.slope(i) * (before + after);
      block.curvature(i) = -f.curvature(i) * (before + after);
    }
  }
};

/// A sample is a run × width array, and the filters act on each of its rows.
struct Runs {
  Shape shape;
  Index run;

  static Runs of(const auto& /*source*/, const Shape& shape) { return {{shape[1]}, shape[0]}; }

  template <class Source>
  struct Items {
    const Source& source;
    Index run, width;

    [[nodiscard]] Index count() const { return source.count() * run; }
    [[nodiscard]] Shape shape() const { return {width}; }
    void write(Index first, Tile<float> tile) const {
      RowMatrix<float> samples((first + tile.rows() - 1) / run + 1 - first / run, run * width);
      source.write(first / run, Tile<float>(samples.data(), samples.rows(), samples.cols()));
      std::copy_n(samples.data() + first % run * width, tile.size(), tile.data());
    }
  };

  template <class Source>
  [[nodiscard]] Items<Source> items(const Source& source) const {
    return {source, run, shape[0]};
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

struct Alternating {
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
  // Wrong pairings are local minima, so this model is fitted from several starts.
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

TEST_CASE("a temporal objective separates sources that ICA cannot see") {
  constexpr Index run = 7;
  CHECK(check_objective(Coherence{}, {.run = run}).passed());
  // Gaussian at each instant and white, but with magnitudes that persist.
  auto planted = mixture<float>(std::vector(4, gaussian), run * 20'000);
  Random random(2);
  for (auto source : planted.sources.colwise()) {
    for (Index t = 1; t < source.size(); ++t) {
      if (t % run > 0) {
        source(t) = static_cast<float>(random.sign() * (0.9 * source(t - 1) + 0.436 * source(t)));
      }
    }
  }
  const RowMatrix<float> items = product(planted.sources, planted.basis.transpose());
  const ConstTile<float> samples(items.data(), 20'000, run * 4);
  const auto fit =
      Estimator<Linear<float, Runs>, Coherence>{{.model = {.shape = {run, 4}}}}.fit(samples);
  CHECK(fit.report.converged());
  CHECK(amari_distance(fit.model.filters(), planted.basis) < 0.03);
  CHECK(fit.model.encode(samples).rows() == items.rows());
  CHECK(amari_distance(SignalIca{}.fit(items).model.filters(), planted.basis) > 0.1);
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
  const auto fit = Estimator<Dictionary, OneActive, Alternating>{{.components = 12}}.fit(x);
  CHECK(fit.report.converged());
  CHECK(worst_match(exact(x.topRows(12))) < 0.99);  // the start
  CHECK(worst_match(exact(fit.model.atoms)) > 0.9999);
}
