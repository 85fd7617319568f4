#include "support.hpp"

TEST_CASE_TEMPLATE("Tanh agrees with the standard library into saturation", Scalar, float, double) {
  Array<Scalar> y = Vector<Scalar>::LinSpaced(4001, -40, 40);
  y(0) = Scalar(-1e30);
  y(1) = Scalar(1e30);
  const auto f = derivatives(Tanh{}, y);
  for (Index i = 0; i < y.size(); ++i) {
    const double x = y(i);
    const double log_cosh = std::abs(x) > 100 ? std::abs(x) : std::log(std::cosh(x));
    REQUIRE(std::abs(f.value(i) - log_cosh) <= 4 * epsilon<Scalar> * (1 + log_cosh));
    REQUIRE(std::abs(f.slope(i) - std::tanh(x)) <= 4 * epsilon<Scalar>);
  }
}

TEST_CASE("Gaussian expectations have their known values") {
  CHECK(std::abs(detail::Profile<double>(Tanh{}).gaussian_mean() - 0.374567) < 1e-6);
  CHECK(std::abs(detail::Profile<double>(Gauss{}).gaussian_mean() + std::sqrt(0.5)) < 1e-12);
  CHECK(std::abs(detail::Profile<double>(Cube{}).gaussian_mean() - 0.75) < 1e-10);
}

TEST_CASE("the checker finds a wrong or a missing derivative") {
  const auto wrong_slope = [](Block<double>& b) {
    b.apply(Tanh{});
    b.slope *= 1.001;
  };
  CHECK(check_objective(wrong_slope).slope_error > 1e-4);
  const auto wrong_curvature = [](Block<double>& b) {
    b.apply(Tanh{});
    b.curvature *= 2;
  };
  CHECK(check_objective(wrong_curvature).slope_error < 1e-6);
  CHECK_FALSE(check_objective(wrong_curvature).passed());
  const auto no_curvature = [](Block<double>& b) {
    b.value = b.y.square() / 2;
    b.slope = b.y;
  };
  CHECK_FALSE(check_objective(no_curvature).passed());
}
