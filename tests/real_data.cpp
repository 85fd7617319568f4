// Tests on the folder in STRIATE_DATA. The comparisons with other libraries are in oracles/.

#include <complex>
#include <iostream>
#include <numbers>
#include <striate/io.hpp>
#include <striate/media.hpp>

#include "support.hpp"

namespace {

/// The path within the data folder. Without one it is empty, and CTest sees a skipped test.
std::filesystem::path real_data(const char* name) {
  const char* folder = std::getenv("STRIATE_DATA");
  if (folder != nullptr && *folder != '\0') return std::filesystem::path(folder) / name;
  std::cout << "SKIPPED: STRIATE_DATA is not set\n";
  return {};
}

/// Counts the filters that are localised and oriented, in 6 bins of orientation.
Eigen::Array<int, 6, 1> count_edges(const Linear<float, Image>& model) {
  using Complex = std::complex<double>;
  const Index side = model.shape()[0];
  Eigen::Array<int, 6, 1> counts = Eigen::Array<int, 6, 1>::Zero();
  for (Index unit = 0; unit < model.components(); ++unit) {
    const Array<double> f = exact(model.filters().row(unit));
    Complex resultant;  // of the power spectrum, at twice each frequency's angle
    double power = 0;
    for (Index u = -7; u <= 7; ++u) {
      for (Index v = -7; v <= 7; ++v) {
        Complex sum;
        for (Index i = 0; i < f.size(); ++i) {
          const Index phase = u * (i / side) + v * (i % side);
          sum += f(i) * std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(phase) / 15);
        }
        resultant += std::polar(std::norm(sum), 2 * std::atan2(u, v));
        power += std::norm(sum);
      }
    }
    const double area = std::pow(f.square().sum(), 2) / f.square().square().sum();
    if (std::abs(resultant) > power / 2 && area < static_cast<double>(f.size()) / 3) {  // as noise
      ++counts(std::lround(3 * std::arg(resultant) / std::numbers::pi + 6) % 6);
    }
  }
  return counts;
}

/// Most filters are edges, at all orientations, and hardly any were at the start.
void check_edges(const Patches& source) {
  const auto [model, report] = ImageIca{{.components = 64}}.fit(source);
  CHECK(report.converged());
  CHECK(tanh_gradient(exact(model.encode(source))) < 1.05e-4);
  CHECK(count_edges(model).sum() >= 44);
  CHECK(count_edges(model).minCoeff() >= 2);
  CHECK(count_edges(ImageIca{{.components = 64, .max_iterations = 0}}.fit(source).model).sum() <=
        4);
}

}  // namespace

TEST_CASE("the built-in scenes give edges") {
  check_edges(patches(dead_leaves(), {.size = 10, .count = 30'000}));
}

TEST_CASE("photographs give edges") {
  for (const char* name : {"images/vanhateren", "images/kyoto", "images/hyvarinen"}) {
    const auto folder = real_data(name);
    if (folder.empty()) return;
    CAPTURE(folder.string());
    check_edges(patches(load_images(folder), {.size = 10, .count = 30'000}));
  }
}

TEST_CASE("other objectives and deflation converge on photographs") {
  const auto folder = real_data("images/hyvarinen");
  if (folder.empty()) return;
  const RowMatrix<float> x = all_of(patches(load_images(folder), {.size = 7, .count = 15'000}));
  CHECK(Estimator<Linear<float>, Kurtosis>{}.fit(x).report.converged());
  CHECK(Estimator<Linear<float>, NonGaussianity<Gauss>>{}.fit(x).report.converged());
  CHECK(Estimator<Linear<float>, NonGaussianity<Gauss>, Deflation>{}.fit(x).report.converged());
  CHECK(Infomax{}.fit(x).report.converged());
}

TEST_CASE("the foetal heartbeat is isolated") {
  const auto file = real_data("signals/foetal_ecg.npy");
  if (file.empty()) return;
  const auto recording = read_npy<double>(file);
  // The lag, among those of a plausible beat, at which each signal's power repeats best.
  const auto foetal = [](const Exact& signals) {
    int count = 0;
    for (const auto& signal : signals.colwise()) {
      const Vector<double> power = signal.array().square() - signal.array().square().mean();
      Vector<double> repeats(141);
      for (Index lag = 70; lag <= 210; ++lag) {
        repeats(lag - 70) = power.head(power.size() - lag).dot(power.tail(power.size() - lag));
      }
      Index best = 0;
      const double strength = repeats.maxCoeff(&best) / power.squaredNorm();
      count += std::abs(best + 70 - 112) <= 3 && strength > 0.4 ? 1 : 0;
    }
    return count;
  };
  CHECK(foetal(all_of<double>(as_source(recording))) == 0);
  CHECK(foetal(Ica<double>{}.fit(recording).model.encode(recording)) >= 1);
}
