#include <striate/io.hpp>

#include "planted.hpp"

namespace {

struct PlantedDictionary {
  Exact basis = unit_atoms(20, 40, 1);
  Matrix<float> x = (times(sparse_codes(4000, 40, 3, 2), basis.transpose()) +
                     0.02 * Random(3).normal<double>(4000, 20))
                        .cast<float>();
};

/// Counts the samples that are asked for at once.
struct Watched {
  Index samples;
  std::atomic<Index>* most;

  [[nodiscard]] Index count() const { return samples; }
  [[nodiscard]] static Shape shape() { return {64}; }
  void write(Index first, Tile<float> tile) const {
    for (Index seen = *most;
         seen < tile.rows() && !most->compare_exchange_weak(seen, tile.rows());) {
    }
    tile.setZero();
    for (Index i = 0; i < tile.rows(); ++i) tile(i, (first + i) * 4 / samples) = 1;
  }
};

}  // namespace

TEST_CASE("a planted dictionary is recovered under either penalty") {
  const PlantedDictionary planted;
  const auto check = [&](const auto& fit) {
    CHECK(fit.report.converged());
    CHECK(matches(planted.basis, exact(fit.model.basis())).minCoeff() > 0.99);
    CHECK(gap(exact(fit.model.basis().colwise().norm()), Exact::Ones(1, 40)) < 1e-5);
    CHECK(fit.report.objective == doctest::Approx(fit.model.cost(planted.x).mean()).epsilon(1e-4));
  };
  const auto fit =
      best_fit<DictionaryLearning>({.objective = {0.2}}, planted.x);  // twice the rank, by default
  check(fit);
  const Exact codes = exact(fit.model.encode(planted.x));
  for (Index i = 0; i < 40; ++i) {
    CHECK(std::abs(fit.report.uses[i] - (codes.col(i).array() != 0).count()) <= 1);
    CHECK(detail::peak(fit.model.basis().col(i)) > 0);
    if (i > 0) CHECK(codes.col(i).lpNorm<1>() <= codes.col(i - 1).lpNorm<1>() + 1e-2);
  }
  check(best_fit<Estimator<Overcomplete<double>, Sparsity<Abs>>>({.objective = {0.2}}, planted.x));
  check(best_fit<Estimator<Overcomplete<float>, Sparsity<Cauchy>>>({.objective = {0.05, {0.3}}},
                                                                   planted.x));
}

TEST_CASE("pursuit recovers a dictionary of unlike atoms, given a few to spare") {
  const Exact basis = unit_atoms(48, 64, 1);
  const Exact x = times(sparse_codes(4000, 64, 3, 2), basis.transpose());
  using Method = Estimator<Overcomplete<float>, Sparsity<Abs>, Alternating<Pursuit>>;
  const auto fit = Method{{.components = 72, .objective = {0.6}}}.fit(x);
  CHECK(fit.report.converged());
  CHECK(matches(basis, exact(fit.model.basis())).minCoeff() > 0.99);
}

TEST_CASE("a user's penalty recovers atoms with their signs") {
  const Exact basis = unit_atoms(16, 12, 1);
  const Exact x = times(sparse_codes(2000, 12, 2, 2).cwiseAbs(), basis.transpose());
  const auto model =
      Estimator<Overcomplete<float>, Sparsity<Positive>>{{.components = 12, .objective = {0.2}}}
          .fit(x)
          .model;
  CHECK(times(basis.transpose(), exact(model.basis())).rowwise().maxCoeff().minCoeff() > 0.99);
  CHECK(model.encode(x).minCoeff() >= 0);
  CHECK(times(exact(model.sample(200)), basis).mean() > 0.1);
}

TEST_CASE("learning gives the same bits on any threads and layout, and suits any scale") {
  const PlantedDictionary planted;
  const DictionaryLearning learn{{.components = 30, .max_iterations = 3, .solver = {.batch = 300}}};
  const auto basis_of = [&](const auto& x) { return exact(learn.fit(x).model.basis()); };
  const Exact one = on_threads(1, [&] { return basis_of(planted.x); });
  for (const int threads : {2, 5}) {
    CHECK(gap(on_threads(threads, [&] { return basis_of(planted.x); }), one) == 0);
  }
  CHECK(gap(basis_of(RowMatrix<float>(planted.x)), one) == 0);
  for (const float gain : {0x1p-20F, 0x1p20F}) CHECK(gap(basis_of(gain * planted.x), one) < 1e-3);
}

TEST_CASE("unused atoms are reseeded from the data, and uses are counted") {
  const Exact truth = unit_atoms(32, 8, 1);
  const Exact x = times(sparse_codes(2000, 8, 1, 2), truth.transpose());
  Matrix<float> start = unit_atoms(32, 64, 3).cast<float>();
  start.col(5).setZero();
  const auto [model, report] = DictionaryLearning{{.objective = {.lambda = 1.2}}}.fit(x, start);
  CHECK(report.reseeded >= 56);
  CHECK(matches(truth, exact(model.basis())).minCoeff() > 0.999);
  REQUIRE(report.uses.size() == 64);
  const auto strong = (x.rowwise().norm().array() > 1.21).count();
  CHECK(std::accumulate(report.uses.begin(), report.uses.end(), Index{0}) >= strong);

  const auto silent = DictionaryLearning{{.components = 4, .objective = {.lambda = 100}}}.fit(x);
  CHECK(silent.report.uses == std::vector<Index>(4, 0));
  CHECK(silent.model.basis().allFinite());
}

TEST_CASE("one wild value does not stop learning") {
  PlantedDictionary planted;
  planted.x(5, 3) = 1e5;
  const auto model =
      DictionaryLearning{{.components = 41, .objective = {0.2}}}.fit(planted.x).model;
  CHECK((matches(planted.basis, exact(model.basis())).array() > 0.95).count() >= 36);
}

TEST_CASE("sorted samples are learned a few at a time") {
  std::atomic<Index> most = 0;
  const auto fit =
      DictionaryLearning{{.components = 8, .max_iterations = 1}}.fit(Watched{40'000, &most});
  CHECK(most <= 1024);
  CHECK(matches(Exact::Identity(64, 4), exact(fit.model.basis())).minCoeff() > 0.999);
}

TEST_CASE("a generative fit stops, resumes and reports like any other") {
  const PlantedDictionary planted;
  const auto brief = DictionaryLearning{{.max_iterations = 2}}.fit(planted.x);
  CHECK(brief.report.stop == Stop::iteration_limit);
  CHECK(brief.report.iterations() == 2);
  CHECK(brief.report.passes == 3);
  CHECK(brief.report.rank == 20);
  CHECK(*brief.model.sparsity().lambda == doctest::Approx(std::sqrt(planted.x.cwiseAbs2().mean())));
  const auto& history = brief.report.history;
  CHECK(brief.report.gradient == doctest::Approx(1 - history[1].objective / history[0].objective));
  const auto same = DictionaryLearning{{.max_iterations = 0}}.fit(planted.x, brief.model);
  CHECK(gap(exact(same.model.basis()), exact(brief.model.basis())) < 1e-6);
  CHECK(DictionaryLearning{}.fit(planted.x, brief.model).report.objective < brief.report.objective);
  const auto again = DictionaryLearning{{.max_iterations = 0}}.fit(2 * planted.x, brief.model);
  CHECK(again.model.sparsity().lambda == brief.model.sparsity().lambda);
  const auto stop = [](const Iteration& now) { return now.number < 3; };
  CHECK(DictionaryLearning{{.callback = stop}}.fit(planted.x).report.stop == Stop::callback);

  const auto reduced =
      DictionaryLearning{{.dimensions = 5, .max_iterations = 2}}.fit(planted.x).model;
  const Exact basis = exact(reduced.basis());
  CHECK(basis.cols() == 10);
  CHECK(eigenpairs(times(basis, basis.transpose())).values(5) < 1e-9);
  CHECK(DictionaryLearning{{.components = 5}}.fit(planted.x.topRows(1)).report.uses[0] == 1);

  Matrix<float> x = planted.x;
  CHECK_REFUSED("lambda must be from 0", DictionaryLearning{{.objective = {-0.1}}}.fit(x));
  CHECK_REFUSED("each of an atom's 20 values, but has 40",
                DictionaryLearning{}.fit(x, Matrix<float>::Ones(40, 20).eval()));
  CHECK_REFUSED("but the start has 40", DictionaryLearning{{.components = 3}}.fit(x, brief.model));
  CHECK_REFUSED("rank 20", DictionaryLearning{{.dimensions = 21}}.fit(x));
  CHECK_REFUSED("batch must be", DictionaryLearning{{.solver = {.batch = 0}}}.fit(x));
  CHECK_REFUSED("GB of memory", DictionaryLearning{{.components = 2'000'000'000}}.fit(x));
  CHECK_REFUSED("GB of memory", DictionaryLearning{{.components = 2'000'000}}.fit(x));
  CHECK_REFUSED("all zero", DictionaryLearning{}.fit(0 * x));
  CHECK_REFUSED("no samples", DictionaryLearning{}.fit(x.topRows(0)));
  CHECK_REFUSED("the duration is 21",
                Estimator<Convolutional<float>, Sparsity<Abs>>{{.model = {.duration = 21}}}.fit(x));
  CHECK_REFUSED("no dimensions", KarklinLewicki{{.dimensions = 2}}.fit(x));
  x(3001, 7) = NAN;
  CHECK_REFUSED("row 3001, column 7 is NaN", DictionaryLearning{}.fit(x));
}

TEST_CASE("planted space-time functions are recovered, up to a delay") {
  // Functions of 3 frames of 8 values, in room for 5.
  const Exact truth = unit_atoms(3L * 8, 4, 1);
  const Exact x = times(sparse_codes(600, 22L * 4, 3, 2), written_out(truth, 3, 20).transpose());
  using Method = Estimator<Convolutional<float>, Sparsity<Abs>>;
  const auto fit =
      best_fit<Method>({.components = 8, .model = {.shape = {20, 8}, .duration = 5}}, x);
  CHECK(fit.report.converged());
  CHECK(fit.model.shape() == Shape{5, 8});
  Vector<double> best = Vector<double>::Zero(4);
  for (Index delay = 0; delay < 3; ++delay) {
    Exact delayed = Exact::Zero(5L * 8, 4);
    delayed.middleRows(delay * 8, 3L * 8) = truth;
    best = best.cwiseMax(matches(delayed, exact(fit.model.basis())));
  }
  CHECK(best.minCoeff() > 0.99);
  CHECK(fit.model.sample(3, 0, 50).cols() == 50L * 8);
}

TEST_CASE("planted patterns of variance are recovered, and independent responses have none") {
  const Exact truth = unit_atoms(100, 4, 1);
  const Activity rare{Exact::Constant(4, 2, 0.2), Exact::Constant(4, 2, 5)};
  const auto u = VarianceComponents<float>(truth, {.lambda = 1}, {}, {}, rare).sample(4000, 2);
  const auto fit = best_fit<KarklinLewicki>({.components = 4}, u);
  CHECK(fit.report.converged());
  CHECK(matches(truth, exact(fit.model.basis())).minCoeff() > 0.97);

  // Each response may have any scale.
  const Vector<double> scales = Eigen::ArrayXd::LinSpaced(100, -8, 8).exp();
  const auto scaled =
      best_fit<KarklinLewicki>({.components = 4}, exact(u) * scales.asDiagonal()).model;
  CHECK(matches(truth, exact(scaled.basis())).minCoeff() > 0.97);
  CHECK(gap(exact(scaled.link().baseline()).cwiseQuotient(scales), Exact::Ones(100, 1)) < 0.12);

  const auto gain = [](const auto& model, const auto& held_out) {
    return (model.with(model.sparsity(), Dynamics{.steps = 0}).cost(held_out) -
            model.cost(held_out))
        .mean();
  };
  const VarianceComponents<float> flat(truth, {.lambda = 1}, {}, {},
                                       {0 * rare.share, rare.magnitude});
  const auto independent = flat.sample(4000, 3);
  CHECK(independent.array().square().mean() == doctest::Approx(1).epsilon(0.02));
  const auto nothing = KarklinLewicki{{.components = 4}}.fit(independent).model;
  CHECK(gain(nothing, flat.sample(1000, 4)) < 0.5);
  CHECK(gain(fit.model, u) > 10);
}

TEST_CASE("a first layer's responses are a source") {
  const Patches samples = patches(dead_leaves({.count = 1, .size = 64}), {.size = 4, .count = 900});
  const auto first = ImageIca{{.max_iterations = 3}}.fit(samples).model;
  const auto source = responses(first, samples);
  const RowMatrix<float> u = first.encode(samples);
  CHECK(gap(exact(all_of(source)), exact(u)) < 1e-4);
  RowMatrix<float> some(2, 15);
  detail::gather(source, std::array<Index, 2>{700, 3}, detail::tile_of(some));
  CHECK(gap(exact(some.row(0)), exact(u.row(700))) < 1e-4);
  CHECK(gap(exact(some.row(1)), exact(u.row(3))) < 1e-4);
}

TEST_CASE("new samples have the activity of the fit") {
  // Cause 0 is rare, large and negative; cause 1 is common, and has both signs.
  Activity activity{Exact(2, 2), Exact(2, 2)};
  activity.share << 0, 0.1, 0.5, 0.2;
  activity.magnitude << 0, 20, 1, 2;
  const Overcomplete<double> model(Exact::Identity(2, 2), {.lambda = 0}, {}, {}, activity);
  const Exact x = model.sample(40'000, 1);
  CHECK(x.col(0).maxCoeff() == 0);
  CHECK(x.col(0).mean() == doctest::Approx(-2).epsilon(0.05));
  CHECK(x.col(1).cwiseMax(0).mean() == doctest::Approx(0.5).epsilon(0.02));
  // The canonical form turns these atoms over, and their activity with them.
  using Method = Estimator<Overcomplete<double>, Sparsity<Abs>>;
  const auto found =
      Method{{.max_iterations = 0, .objective = {0}}}.fit(x, Exact(-model.basis())).model;
  CHECK(gap(found.activity().share, activity.share) < 0.01);
  CHECK(gap(found.activity().magnitude, activity.magnitude) < 1);
  CHECK(gap(on_threads(5, [&] { return model.sample(40'000, 1); }), x) == 0);
  CHECK(gap(model.sample(40'000, 2), x) > 1);
}

TEST_CASE("generative models come back from a file with their penalty and inference") {
  const Scratch scratch;
  const auto file = scratch / "model.safetensors";
  const Exact basis = unit_atoms(36, 9, 1);
  const Exact x = Random(2).normal<double>(5, 36);
  const auto check = [&]<class Model>(const Model& model) {
    save(file, model);
    auto again = load<Model>(file);
    CHECK(again.shape() == model.shape());
    CHECK(gap(exact(again.encode(x)), exact(model.encode(x))) == 0);
    CHECK(gap(exact(again.sample(4)), exact(model.sample(4))) == 0);
    CHECK(model.encode(x).norm() > 0);
    return again;
  };
  const Activity activity{Exact::Constant(9, 2, 0.3), unit_atoms(9, 2, 3).cwiseAbs()};
  const Overcomplete<float, Image> model(basis, {0.3}, {0.2}, {{4, 9}, {.whitening_cutoff = 0.3}},
                                         activity);
  CHECK(check(model).domain().preprocessing.whitening_cutoff == 0.3);
  check(model.with(Sparsity<Cauchy>{0.1, {0.4}}, Dynamics{.time_step = 0.1, .steps = 7}));
  CHECK_REFUSED("is 'cauchy', but 'abs'", load<Overcomplete<float, Image, Abs, Dynamics>>(file));
  CHECK_REFUSED("is 'overcomplete', but 'linear'", load<Linear<float, Image>>(file));
  check(model.with(Sparsity<Positive>{0.1, {3}}));
  check(model.with(model.sparsity(), Pursuit{2}));
  const Video video{{4, 3, 3}, {.temporal_filter = temporal_whitening()}};
  const auto again = check(Convolutional<float, Video>({basis, 4}, {0.3}, {}, video));
  CHECK(again.domain().preprocessing.temporal_filter == temporal_whitening());
  check(VarianceComponents<float>({basis, 1.5, Vector<float>::LinSpaced(36, 1, 2)}, {0.3}));
  check(Bilinear<float>(unit_atoms(24, 9, 1).cast<float>(), unit_atoms(2, 3, 2).cast<float>(),
                        {0.1}));
}

TEST_CASE("whole images and movies are put together from their patches") {
  const Picture image = dead_leaves({.count = 1, .size = 45})[0];
  const Exact complete = orthonormalised(Random(1).normal<double>(20, 20));
  for (const bool normalise : {false, true}) {
    const Preprocessing steps{
        .downsample = 2, .intensity = Intensity::logarithm, .normalise_contrast = normalise};
    const Overcomplete<float, Image> model(complete, {.lambda = 0}, {}, {{4, 5}, steps});
    const auto whole = reconstruct(model, image, 3);
    CHECK(whole.seen == steps.prepare(image));
    CHECK(psnr(whole.seen, whole.decoded) > 90);
    CHECK_REFUSED("stride must be from 1 to 4", reconstruct(model, image, 5));
  }
  // With no codes, only each patch's mean is left.
  const Overcomplete<float, Image> silent(unit_atoms(25, 3, 1), {.lambda = 1e9}, {}, {{5, 5}, {}});
  const auto means = reconstruct(silent, image, 5);
  CHECK(means.active == 0);
  CHECK(psnr(block_average(image, 5), block_average(means.decoded, 5)) > 100);
  CHECK(means.decoded(0, 0) == doctest::Approx(means.decoded(4, 4)));

  const Clip clip = moving_leaves({.leaves = {.count = 1, .size = 14}, .frames = 6})[0];
  const Convolutional<float, Video> moving({unit_atoms(2L * 9, 24, 1), 2}, {1e-3}, {0.1},
                                           {{2, 3, 3}});
  const auto movie = reconstruct(moving, clip);
  CHECK(movie.seen == clip);
  CHECK(psnr(clip, movie.decoded) > 50);
}

TEST_CASE("learned atoms remove noise") {
  const auto scenes = dead_leaves({.count = 2, .size = 96, .noise = 0});
  const auto model = SparseCoding{{.components = 80, .max_iterations = 5}}
                         .fit(patches(scenes[0], {.size = 8, .count = 5000}))
                         .model;
  Picture noisy = scenes[1];
  Random random(1);
  for (float& pixel : noisy.storage()) pixel += static_cast<float>(0.1 * random.normal());
  CHECK(psnr(scenes[1], noisy) == doctest::Approx(20).epsilon(0.01));
  CHECK(psnr(scenes[1], denoise(model, noisy, 0.1)) > 25);
  // Detail that the atoms lack is kept.
  const Picture textured = dead_leaves({.count = 1, .size = 96, .noise = 0.02, .seed = 5})[0];
  const Overcomplete<float, Image> few(model.basis().leftCols(20), {.lambda = 0});
  CHECK(psnr(textured, denoise(few, textured, 1e-3)) > 50);
  CHECK(gap_to_identity(times(cosine_basis<double>(3, 5).transpose(), cosine_basis<double>(3, 5))) <
        1e-12);
  CHECK_REFUSED("deviation must be", denoise(model, noisy, -1));
}

TEST_CASE("a temporal filter weighs the frames before, within one shot") {
  Clip clip = detail::make_tensor<float>(Index{7}, Index{1}, Index{1});
  for (int t = 0; t < 7; ++t) clip.data()[t] = static_cast<float>(1 << t);
  const Preprocessing steps{.intensity = Intensity::linear, .temporal_filter = {1, 10, 100}};
  const Blocks each = blocks(clip, {.size = 1, .preprocessing = steps, .cuts = {{4}}});
  Exact expected(7, 1);
  expected << 111, 112, 124, 248, 16 * 111, 16 * 112, 16 * 124;
  CHECK(gap(exact(all_of(each)), expected) == 0);
  CHECK_REFUSED("is for video",
                patches(dead_leaves({.count = 1, .size = 20}), {.preprocessing = steps}));
}

TEST_CASE("under the whitening filter, each frame of a block is treated as a still image") {
  const Clip clip = moving_leaves({.leaves = {.count = 1, .size = 20}, .frames = 3})[0];
  const Blocks whole =
      blocks(clip, {.size = 20, .frames = 3, .preprocessing = {.whitening_cutoff = 0.39}});
  Picture last = detail::make_tensor<float>(Index{20}, Index{20});
  std::copy_n(&clip(2, 0, 0), 400, last.data());
  const Picture expected = whitening_filter(logarithm(last));
  CHECK(gap(exact(all_of(whole).rightCols(400)),
            exact(ConstTile<float>(expected.data(), 1, 400))) == 0);
}
