#include "support.hpp"

TEST_CASE_TEMPLATE("the product agrees with Eigen in every layout", Scalar, float, double) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto size = [&] { return random.below(4) == 0 ? 1 : 1 + random.below(70); };
    const Index m = size();
    const Index k = size();
    const Index n = size();
    const Matrix<Scalar> a = random.normal<Scalar>(m + 2, k);
    const Matrix<Scalar> b = random.normal<Scalar>(k, n);
    const RowMatrix<Scalar> a_rows = a;
    const RowMatrix<Scalar> b_rows = b;
    const Exact expected = times(exact(a).topRows(m), exact(b));
    for (const Precision precision : {Precision::full, Precision::bfloat16}) {
      const bool rounded = precision == Precision::bfloat16 && has_bfloat16();
      const double tolerance = rounded ? 0.15 : 300 * double{epsilon<Scalar>};
      Matrix<Scalar> c = Matrix<Scalar>::Constant(m + 1, n, 7);
      RowMatrix<Scalar> c_rows = RowMatrix<Scalar>::Constant(m, n, NAN);
      multiply(a.topRows(m), b, c.topRows(m), precision);
      multiply_add(a_rows.topRows(m), b_rows, c.topRows(m), precision);
      multiply(a.topRows(m), b_rows, c_rows, precision);
      multiply_add(a_rows.topRows(m), b, c_rows, precision);
      CHECK(gap(exact(c).topRows(m) / 2, expected) < tolerance);
      CHECK(gap(exact(c_rows) / 2, expected) < tolerance);
      CHECK((c.row(m).array() == 7).all());
    }
  }
  CHECK(product(Matrix<Scalar>(3, 0), Matrix<Scalar>(0, 2)) == Matrix<Scalar>::Zero(3, 2));
}

TEST_CASE("the backend names the path that runs") {
#ifdef STRIATE_ONEDNN
  CHECK(backend<float>().starts_with("oneDNN"));
#else
  CHECK(backend<float>().starts_with("Eigen"));
#endif
#if defined(__x86_64__) && !defined(__AVX2__)
  CHECK(backend<float>().find("-march=native") != std::string::npos);
#endif
  CHECK(on_threads(1, backend<double>).find("1 thread") != std::string::npos);
}

TEST_CASE("eigenpairs recover a planted spectrum at any scale") {
  Random random(2);
  for (const Index n : {1, 2, 3, 33, 70}) {
    for (const double scale : {1e-100, 1.0, 1e100}) {
      const Exact q = orthonormalised(random.normal<double>(n, n));
      const Vector<double> planted = Vector<double>::LinSpaced(n, 5, -1);
      const Exact s = times(q * planted.asDiagonal(), q.transpose());
      const auto [values, vectors] = eigenpairs(scale * s);
      CHECK(gap(values / scale, planted) < 1e-12);
      CHECK(gap(times(s, vectors), vectors * planted.asDiagonal()) < 1e-12);
      CHECK(gap_to_identity(times(vectors.transpose(), vectors)) < 1e-12);
    }
  }
}

TEST_CASE_TEMPLATE("orthonormalising gives the polar factor", Scalar, float, double) {
  Random random(3);
  const double tolerance = 1000 * double{epsilon<Scalar>};
  for (const double scale : {1e-20, 1.0, 1e20}) {
    const Matrix<Scalar> w = static_cast<Scalar>(scale) * random.normal<Scalar>(5, 9);
    const Matrix<Scalar> q = orthonormalised(w);
    CHECK(gap_to_identity(times(exact(q), exact(q).transpose())) < tolerance);
    const Exact p = times(exact(w) / scale, exact(q).transpose());  // W = PQ, P positive definite
    CHECK(gap(p, p.transpose()) < tolerance);
    CHECK(eigenpairs(p).values.minCoeff() > 0);
    Exact all(9, 9);
    all << exact(q), exact(complement(q));
    CHECK(gap_to_identity(times(all, all.transpose())) < tolerance);
  }
  for (const Scalar value : {Scalar{0}, Scalar{1}}) {
    const Exact q = exact(orthonormalised<Scalar>(Matrix<Scalar>::Constant(4, 4, value)));
    CHECK(gap_to_identity(times(q, q.transpose())) < tolerance);
  }
}

TEST_CASE("the exponential of a generator is its rotation") {
  for (const double angle : {0.0, 1e-5, 0.7, 9.0}) {
    const Exact rotation{{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}};
    CHECK(gap(matrix_exp(Exact{{0, -angle}, {angle, 0}}), rotation) < 1e-13);
  }
}

TEST_CASE("a product in 8 bits is within its rounding, whatever each row's scale and the layout") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    Matrix<float> a = random.normal<float>(2 + random.below(40), 300);
    Matrix<float> b = random.normal<float>(300, 2 + random.below(40));
    for (Index i = 0; i < a.rows(); ++i) {
      a.row(i) *= i == 1 ? 0 : std::exp(5 * static_cast<float>(random.normal()));
    }
    b.col(0) *= 1e6;
    const Exact truth = times(exact(a), exact(b));
    const Exact bound =
        1e-30 + 0.005 * times(exact(a).rowwise().norm(), exact(b).colwise().norm()).array();
    const RowMatrix<float> a_rows = a;
    const RowMatrix<float> b_rows = b;
    Matrix<float> c(a.rows(), b.cols());
    multiply(a, b_rows, c, Precision::int8);
    CHECK(((exact(c) - truth).array().abs() <= bound.array()).all());
    multiply_add(a_rows, b, c, Precision::int8);
    CHECK(((exact(c) / 2 - truth).array().abs() <= bound.array()).all());
    a(0, 7) = NAN;
    multiply(a, b, c, Precision::int8);
    CHECK(c.row(0).array().isNaN().all());
  }
}

TEST_CASE("a large product has the same bits on any number of threads") {
  const Matrix<float> a = Random(0).normal<float>(260, 250);
  const Matrix<float> b = Random(1).normal<float>(301, 250);
  const auto both = [&] { return product(product(a, b.transpose()), product(b, b.transpose())); };
  const Matrix<float> c = on_threads(3, both);
  CHECK(on_threads(1, both) == c);
  const Exact row = times(times(times(exact(a.topRows(1)), exact(b.transpose())), exact(b)),
                          exact(b.transpose()));
  CHECK(gap(exact(c.topRows(1)), row) < 1e-5 * row.norm());
}
