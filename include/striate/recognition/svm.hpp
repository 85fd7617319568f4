#pragma once

// The soft-margin linear SVM, on LIBLINEAR. Link `striate::liblinear`.

#include <linear.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "striate/core/memory.hpp"
#include "striate/recognition/linear_classifier.hpp"

namespace striate {
namespace detail {

/// LIBLINEAR prints through one global function, and shuffles with `rand`. While this lives, the
/// first is ours, and the second has a state of its own, so that a fit can be repeated.
class Liblinear {
 public:
  Liblinear() {
    gave_up = false;
    set_print_string_function([](const char* words) {
      if (std::string_view(words).find("max number") != std::string_view::npos) gave_up = true;
    });
  }
  Liblinear(const Liblinear&) = delete;
  Liblinear& operator=(const Liblinear&) = delete;
  ~Liblinear() {
    setstate(before_);
    set_print_string_function(nullptr);
  }

  static inline bool gave_up = false;

 private:
  static inline std::mutex guard;
  std::lock_guard<std::mutex> lock_{guard};
  alignas(8) std::array<char, 128> state_{};
  char* before_ = initstate(1, state_.data(), state_.size());
};

}  // namespace detail

/// Minimises wᵀw + C Σ max(0, 1 − y(wᵀx + b)) for each class against the rest (Lindgren 2008, eq.
/// 4.6). LIBLINEAR penalises b too, so it is given centred features and a large constant one.
struct Svm {
  /// By default 20 over the examples' mean squared distance from their mean, so that their scale
  /// does not matter.
  std::optional<double> c{};
  double tolerance = 0.1;  ///< LIBLINEAR's, on the dual's gradient.

  [[nodiscard]] Fit<LinearClassifier, Training> fit(const Matrix<float>& x,
                                                    const Labels& labels) const {
    const Index classes = detail::classes_in(labels, x.rows());
    detail::require(c.value_or(1) > 0 && c.value_or(1) <= 1e30 && tolerance > 0,
                    "an SVM's C and tolerance must be positive");
    detail::require(detail::all_finite(x), "the features must be finite");
    const Index d = x.cols();
    detail::require_memory(
        static_cast<double>(x.rows()) * static_cast<double>(d + 2) * sizeof(feature_node),
        "an SVM");
    const RowVector<double> mean = x.cast<double>().colwise().mean();
    double spread =
        (x.cast<double>().rowwise() - mean).squaredNorm() / static_cast<double>(x.rows());
    if (spread == 0) spread = 1;
    const double constant = std::sqrt(spread);

    std::vector<feature_node> nodes(static_cast<std::size_t>(x.rows() * (d + 2)), {-1, 0});
    std::vector<feature_node*> rows;
    for (Index i = 0; i < x.rows(); ++i) {
      feature_node* row = rows.emplace_back(nodes.data() + i * (d + 2));
      for (Index j = 0; j <= d; ++j) {
        row[j] = {static_cast<int>(j + 1), j < d ? double{x(i, j)} - mean(j) : constant};
      }
    }
    std::vector<double> signs(labels.size());
    const problem examples{static_cast<int>(x.rows()), static_cast<int>(d + 1), signs.data(),
                           rows.data(), -1};
    parameter settings{};
    settings.solver_type = L2R_L1LOSS_SVC_DUAL;
    settings.eps = tolerance;
    settings.C = c.value_or(20 / spread) / 2;  // its objective has ½wᵀw

    LinearClassifier result{Matrix<float>(classes, d), Vector<float>(classes),
                            detail::has_background(labels)};
    const detail::Liblinear exclusive;
    for (Index chosen = 0; chosen < classes; ++chosen) {
      for (std::size_t i = 0; i < labels.size(); ++i) signs[i] = labels[i] == chosen ? 1 : -1;
      model* trained = train(&examples, &settings);
      const RowVector<double> w = trained->label[0] * RowVector<double>::Map(trained->w, d + 1);
      free_and_destroy_model(&trained);
      result.weights.row(chosen) = w.head(d).cast<float>();
      result.biases(chosen) = static_cast<float>(w(d) * constant - w.head(d).dot(mean));
    }
    return {result, {accuracy(result.classify(x), labels), !detail::Liblinear::gave_up}};
  }
};

}  // namespace striate
