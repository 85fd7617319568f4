#include <Eigen/SVD>

#include "planted.hpp"

namespace {

using LeastSquares = Estimator<Bilinear<double>, SquaredError>;

/// Σᵢⱼ wᵢⱼ xᵢ yⱼ for each content in each style, term by term.
Exact rendered(const Exact& weights, const Exact& contents, const Exact& styles) {
  const Index d = weights.rows() / styles.rows();
  Exact z = Exact::Zero(contents.rows(), styles.cols() * d);
  for (Index s = 0; s < styles.cols(); ++s) {
    for (Index j = 0; j < styles.rows(); ++j) {
      z.middleCols(s * d, d) +=
          styles(j, s) * times(contents, weights.middleRows(j * d, d).transpose());
    }
  }
  return z;
}

}  // namespace

TEST_CASE("the asymmetric model's error is that of the discarded singular values") {
  const Exact z = Random(1).normal<double>(30, 4L * 7);
  const auto [model, report] = LeastSquares{{.components = 5, .model = {.shape = {4, 7}}}}.fit(z);
  const double discarded = Eigen::JacobiSVD<Exact>(z).singularValues().tail(23).squaredNorm();
  CHECK(report.converged());
  CHECK((z - model.decode(model.encode(z))).squaredNorm() == doctest::Approx(discarded));
  CHECK(report.objective == doctest::Approx(discarded / (2 * 30 * 4)));
  CHECK(model.cost(z).mean() == doctest::Approx(report.objective));
}

TEST_CASE("both least-squares models extrapolate exactly to new contents in a new style") {
  const Exact weights = Random(1).normal<double>(3L * 10, 4);
  const Exact contents = Random(2).normal<double>(12, 4);
  const Exact styles = Random(3).normal<double>(3, 6);
  const Exact z = rendered(weights, contents, styles.leftCols(5));
  const Exact fresh = rendered(weights, contents, styles.rightCols(1));

  const auto fit = LeastSquares{{.model = {{5, 10}, 3}}}.fit(z);
  const auto& model = fit.model;
  CHECK(fit.report.converged());
  CHECK(model.components() == 4);
  const Exact x = model.encode(z);
  CHECK(gap(rendered(model.weights(), x, model.styles()), z) < 1e-8);
  // One example fixes a style of the symmetric model, and k examples one of the asymmetric.
  const auto in_new = model.in_style(model.style_of(fresh.topRows(1), x.topRows(1)));
  CHECK(gap(in_new.decode(x), fresh) < 1e-7);
  CHECK(gap(in_new.encode(fresh), x) < 1e-7);
  const auto asymmetric = LeastSquares{{.model = {.shape = {5, 10}}}}.fit(z).model;
  const Exact b = asymmetric.encode(z);
  CHECK(gap(asymmetric.in_free_style(fresh.topRows(4), b.topRows(4)).decode(b), fresh) < 1e-7);

  CHECK_REFUSED("have rank 4", LeastSquares{{.components = 5, .model = {{5, 10}}}}.fit(z));
  CHECK_REFUSED("allow at most 12", LeastSquares{{.components = 13, .model = {{5, 10}}}}.fit(z));
  CHECK_REFUSED("from 1 to the 5 styles", LeastSquares{{.model = {{5, 10}, 6}}}.fit(z));
  CHECK_REFUSED("options.model.shape", LeastSquares{}.fit(z));
  CHECK_REFUSED("a style has 3 values", model.in_style(Vector<double>::Ones(5)));
  CHECK_REFUSED("2 views and 1 contents", model.style_of(fresh.topRows(2), x.topRows(1)));
}

TEST_CASE("the symmetric fit finds planted styles in noise, and does at least as well as they") {
  const Exact styles = Random(3).normal<double>(2, 6);
  const Exact clean =
      rendered(Random(1).normal<double>(2L * 8, 3), Random(2).normal<double>(40, 3), styles);
  const Exact z = clean + 0.3 * Random(4).normal<double>(40, 48);
  const auto [model, report] = TenenbaumFreeman{{.components = 3, .model = {{6, 8}, 2}}}.fit(z);
  CHECK(report.converged());
  CHECK(report.objective < (z - clean).squaredNorm() / (2 * 40 * 6));
  CHECK(model.cost(z).mean() == doctest::Approx(report.objective).epsilon(1e-4));
  const Exact y = exact(model.styles());
  CHECK(gap(times(times(styles, y.transpose()), y), styles) < 0.1);
}

TEST_CASE("the sparse bilinear model recovers planted features and styles") {
  const Exact weights = Random(1).normal<double>(2L * 8, 12) / 4;
  const Exact styles = Random(3).normal<double>(2, 5);
  const Exact z = rendered(weights, sparse_codes(2000, 12, 2, 2), styles);
  const auto [model, report] = Estimator<Bilinear<float>, Sparsity<Abs>>{
      {.components = 12,
       .model = {{5, 8}, 2},
       .objective = {0.2}}}.fit(z);
  CHECK(report.converged());
  CHECK(model.cost(z).mean() == doctest::Approx(report.objective).epsilon(1e-4));
  const Exact truth = rendered(weights, Exact::Identity(12, 12), styles).transpose();
  CHECK(matches(truth, exact(model.basis())).minCoeff() > 0.99);
  const Exact y = exact(model.styles());
  CHECK(gap(times(times(styles, y.transpose()), y), styles) < 1e-3);
}

TEST_CASE("with its style fixed, a bilinear model is sparse coding") {
  const Exact weights = Random(1).normal<double>(3L * 8, 14);
  const Bilinear<double> model(weights, Exact::Identity(3, 3), {.lambda = 0.5});
  const Vector<double> y = Eigen::Vector3d(0.5, -1, 2);
  const Exact z = Random(2).normal<double>(6, 8);
  const Exact x = model.in_style(y).encode(z);
  CHECK(lasso_breach(rendered(weights, Exact::Identity(14, 14), y).transpose(), z, x, 0.5) < 1e-4);
  CHECK(gap(model.in_style(y / 3).decode(3 * x), rendered(weights, x, y)) < 1e-12);
}

TEST_CASE("the transformation model recovers a planted shift with the shape") {
  const Translations moves{2};
  const auto psi = moves.matrices<double>(8);
  const Overcomplete<double> shapes(unit_atoms(12L * 12, 20, 1), {.lambda = 0.005});
  const auto model = transformation_model(shapes, psi);
  const Exact a = sparse_codes(26, 20, 3, 2);
  Exact c = Exact::Identity(26, 25);
  c(25, moves.number(1, -1)) = 0.7;  // between two pixels
  c(25, moves.number(1, 0)) = 0.3;
  Exact z = Exact::Zero(26, 64);
  for (Index j = 0; j < 25; ++j) {
    z += c.col(j).asDiagonal() * times(shapes.decode(a), psi[j].transpose());
  }
  const auto found = model.separate(z);
  CHECK(gap(found.styles, c) < 0.02);
  CHECK(gap(found.contents, a) < 0.06);
  CHECK_REFUSED("must be 49 × 144, but is 49 × 121",
                transformation_model(shapes, moves.matrices<double>(7)));
}

TEST_CASE("shifted patches move their content down and to the right") {
  Picture image = detail::make_tensor<float>(Index{7}, Index{7});
  std::fill_n(image.data(), 49, 0.0F);
  image(3, 3) = 1;
  const Translations moves{2};
  const auto source =
      shifted_patches(image, {.size = 3, .preprocessing = {.remove_mean = false}}, moves);
  REQUIRE(source.shape() == Shape{25, 3, 3});
  const RowMatrix<float> views = all_of(source);
  CHECK(views(moves.number(0, 0) * 9 + 4) == 1);
  CHECK(views(moves.number(1, -1) * 9 + 6) == 1);
  CHECK(views.sum() == 9);
  for (Index j = 0; const Matrix<float>& psi : moves.matrices(3)) {
    CHECK(gap(exact(psi.col(24).transpose()), exact(views.middleCols(9 * j++, 9))) == 0);
  }
  CHECK(all_of(shifted_patches(image, {.size = 3}, moves))(moves.number(0, 0) * 9) ==
        doctest::Approx(-1.0 / 9));
}
