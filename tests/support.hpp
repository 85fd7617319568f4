#pragma once

#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <striate/striate.hpp>
#include <string>

using namespace striate;
using enum Distribution;
using Exact = Matrix<double>;

template <class Scalar>
using Ica = Estimator<Linear<Scalar>, NonGaussianity<Tanh>>;

/// Eigen's own product in double, which owes nothing to the library's.
inline Exact times(const Exact& a, const Exact& b) { return a.lazyProduct(b); }

Exact exact(const auto& x) { return x.template cast<double>(); }

/// The largest difference, or infinity if the sizes differ or a value is not finite.
inline double gap(const Exact& a, const Exact& b) {
  const bool comparable = a.rows() == b.rows() && a.cols() == b.cols() && (a - b).allFinite();
  return comparable ? (a - b).cwiseAbs().maxCoeff() : HUGE_VAL;
}

inline double gap_to_identity(const Exact& a) {
  return gap(a, Exact::Identity(a.rows(), a.rows()));
}

inline Exact covariance(const Exact& x) {
  const Exact centred = x.rowwise() - x.colwise().mean();
  return times(centred.transpose(), centred) / static_cast<double>(x.rows());
}

/// The gradient of symmetric ICA with tanh, from the responses alone.
inline double tanh_gradient(const Exact& y) {
  const Exact t = y.array().tanh();
  Exact g = times(t.transpose(), y) / static_cast<double>(y.rows());
  for (Index i = 0; i < g.rows(); ++i) {
    if (1 - t.col(i).squaredNorm() / static_cast<double>(y.rows()) < g(i, i)) g.row(i) *= -1;
  }
  return gap(g, g.transpose()) / 2;
}

template <class Scalar = float, class Source>
RowMatrix<Scalar> all_of(const Source& source) {
  RowMatrix<Scalar> x(source.count(), volume(source.shape()));
  source.write(0, Tile<Scalar>(x.data(), x.rows(), x.cols()));
  return x;
}

inline void check_refusal(const std::function<void()>& misuse, const std::string& words) {
  std::string message = "nothing was thrown";
  try {
    misuse();
  } catch (const Error& error) {
    message = error.what();
  }
  INFO("expected '", words, "' in: ", message);
  CHECK(message.find(words) != std::string::npos);
}

/// Checks that the expression throws a `striate::Error` with these words.
#define CHECK_REFUSED(words, ...) check_refusal([&] { static_cast<void>(__VA_ARGS__); }, words)

/// Runs `body` with this many threads.
auto on_threads(int count, const auto& body) {
  const detail::OneThread restore;
  detail::set_thread_count(count);
  return body();
}

/// A folder that lasts for one test.
struct Scratch {
  std::filesystem::path folder;

  Scratch() {
    std::string pattern = (std::filesystem::temp_directory_path() / "striate-XXXXXX").string();
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder = pattern;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return folder / name; }

  [[nodiscard]] std::filesystem::path holding(const std::string& name,
                                              const std::string& bytes) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }
};

inline std::string contents(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}
