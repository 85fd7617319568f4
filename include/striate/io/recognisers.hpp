#pragma once

// What `save` and `load` need for the models of recognition/. docs/formats.md lists the fields.

#include <type_traits>

#include "striate/io/load.hpp"
#include "striate/recognition/detector.hpp"
#include "striate/recognition/gist.hpp"
#include "striate/recognition/priming.hpp"

namespace striate::detail {

inline void store_classifier(const LinearClassifier& model, const std::string& prefix,
                             Archive& archive) {
  store((prefix + "weights").c_str(), model.weights, archive);
  archive.put(prefix + "biases", model.biases.data(), {model.biases.size()});
  archive.strings[prefix + "background"] = model.has_background ? "true" : "false";
}

inline LinearClassifier restore_classifier(const Archive& archive, const std::string& prefix) {
  LinearClassifier model{archive.get<float>(prefix + "weights", 2),
                         archive.get<float>(prefix + "biases", 1).transpose(),
                         archive.string(prefix + "background") == "true"};
  require(model.classes() >= 1 && model.biases.size() == model.classes() &&
              all_finite(model.weights) && all_finite(model.biases),
          "its weights and biases do not agree, or are not finite");
  return model;
}

inline void store_model(const LinearClassifier& model, Archive& archive) {
  archive.strings["model"] = "linear classifier";
  store_classifier(model, "", archive);
}

inline auto restore_model(const Archive& archive, std::type_identity<LinearClassifier> /*type*/) {
  require_field(archive, "model", "linear classifier");
  return restore_classifier(archive, "");
}

inline void store_model(const NaiveBayes& model, Archive& archive) {
  archive.strings["model"] = "naive Bayes";
  archive.put("examples", model.examples.data(), {model.examples.size()});
  store<double>("tried", model.tried, archive);
  store<double>("fired", model.fired, archive);
}

inline auto restore_model(const Archive& archive, std::type_identity<NaiveBayes> /*type*/) {
  require_field(archive, "model", "naive Bayes");
  NaiveBayes model{archive.get<double>("examples", 1).transpose(), archive.get<double>("tried", 2),
                   archive.get<double>("fired", 2)};
  require(model.examples.size() >= 2 && model.tried.rows() == model.examples.size() &&
              model.fired.rows() == model.tried.rows() &&
              model.fired.cols() == model.tried.cols() &&
              (model.fired >= 0 && model.fired <= model.tried).all(),
          "its counts do not agree");
  return model;
}

inline void store_model(const PartsClassifier& model, Archive& archive) {
  archive.strings["model"] = "parts";
  if (!model.shape.empty()) archive.strings["image_shape"] = with_commas(model.shape);
  Matrix<double> table(std::ssize(model.fragments), 8);
  std::vector<float> patterns;
  for (Index k = 0; const Fragment& one : model.fragments) {
    const Region near = one.near.value_or(Region{0, 0, -1, -1});
    const std::array whole{model.owners.data()[k],
                           one.height(),
                           one.width(),
                           near.top,
                           near.left,
                           near.rows,
                           near.cols};
    std::ranges::copy(whole, table.row(k).begin());
    table(k++, 7) = one.threshold;
    patterns.insert(patterns.end(), one.pattern().begin(), one.pattern().end());
  }
  store("fragments", table, archive);
  archive.put("patterns", patterns.data(), {std::ssize(patterns)});
  store_classifier(model.linear, "", archive);
}

inline PartsClassifier restore_parts(const Archive& archive, const char* name) {
  require_field(archive, "model", name);
  PartsClassifier model{{}, {}, restore_classifier(archive, "")};
  const Matrix<double> table = archive.get<double>("fragments", 2);
  const Matrix<float> patterns = archive.get<float>("patterns", 1);
  require(table.rows() == model.linear.weights.cols() && table.cols() == 8 &&
              (table.array().abs() < 0x1p30).all(),
          "its fragments do not suit its weights");
  if (archive.strings.contains("image_shape")) model.shape = restore_shape(archive, "image_shape");
  require(model.shape.empty() || model.shape.size() == 2, "its images must have 2 sides");
  Index used = 0;
  for (Index k = 0; k < table.rows(); ++k) {
    const auto at = [&](Index column) { return static_cast<Index>(table(k, column)); };
    require(at(0) >= 0 && at(0) < model.linear.classes() && std::min(at(1), at(2)) >= 1 &&
                at(1) * at(2) <= patterns.size() - used,
            "fragment ", k, " has an impossible class or size");
    Picture pattern = make_tensor<float>(at(1), at(2));
    std::copy_n(patterns.data() + std::exchange(used, used + at(1) * at(2)), pattern.size(),
                pattern.data());
    Fragment& one = model.fragments.emplace_back(Fragment::of_pattern(pattern));
    if (at(5) >= 0) one.near = Region{at(3), at(4), at(5), at(6)};
    one.threshold = static_cast<float>(table(k, 7));
    model.owners.push_back(at(0));
  }
  return model;
}

inline auto restore_model(const Archive& archive, std::type_identity<PartsClassifier> /*type*/) {
  return restore_parts(archive, "parts");
}

inline void store_model(const PrimedClassifier& model, Archive& archive) {
  store_model(model.parts, archive);
  archive.strings["model"] = "primed parts";
  archive.strings["shape"] = with_commas({model.height, model.width});
  archive.strings["blur"] = to_field(model.blur);
  store_classifier(model.coarse, "coarse_", archive);
  archive.put("low", model.low.data(), {model.low.size()});
  archive.put("high", model.high.data(), {model.high.size()});
}

inline Window restore_window(const Archive& archive) {
  const Shape shape = restore_shape(archive, "shape");
  require(shape.size() == 2, "its window must have 2 sides");
  return {shape[0], shape[1]};
}

inline auto restore_model(const Archive& archive, std::type_identity<PrimedClassifier> /*type*/) {
  PartsClassifier parts = restore_parts(archive, "primed parts");
  const Window window = restore_window(archive);
  PrimedClassifier model{window.height,
                         window.width,
                         from_field<double>(archive.string("blur")),
                         restore_classifier(archive, "coarse_"),
                         archive.get<float>("low", 1).transpose(),
                         archive.get<float>("high", 1).transpose(),
                         std::move(parts)};
  const Index classes = model.parts.linear.classes();
  require(model.coarse.classes() == classes && model.low.size() == classes &&
              model.high.size() == classes,
          "its two stages have different classes");
  return model;
}

inline void store_model(const Detector& model, Archive& archive) {
  store_model(model.parts(), archive);
  archive.strings["model"] = "detector";
  archive.strings["shape"] = with_commas({model.window().height, model.window().width});
  archive.strings["threshold"] = to_field(model.threshold);
  archive.strings["overlap"] = to_field(model.overlap);
}

inline auto restore_model(const Archive& archive, std::type_identity<Detector> /*type*/) {
  PartsClassifier parts = restore_parts(archive, "detector");
  Detector model(std::move(parts), restore_window(archive));
  read_field(archive.string("threshold"), model.threshold);
  read_field(archive.string("overlap"), model.overlap);
  return model;
}

inline void store_model(const Gist& model, Archive& archive) {
  store_whole(model.components, archive);
  const auto& [bank, deviations, bins, gain_control] = model.representation;
  archive.strings["model"] = "gist";
  archive.strings["kernel_shape"] =
      with_commas({extent(bank.kernels(), 1), extent(bank.kernels(), 2)});
  archive.strings["bins"] = to_field(bins);
  archive.strings["gain_control"] = gain_control ? "true" : "false";
  archive.put("kernels", bank.kernels().data(),
              {bank.size(), std::ssize(bank.kernels()) / bank.size()});
  store("deviations", deviations, archive);
}

inline auto restore_model(Archive archive, std::type_identity<Gist> /*type*/) {
  require_field(archive, "model", "gist");
  archive.strings["model"] = "linear";
  const Shape shape = restore_shape(archive, "kernel_shape");
  const RowMatrix<float> rows = archive.get<float>("kernels", 2);
  require(shape.size() == 2 && volume(shape) == rows.cols(), "its kernels do not have their shape");
  auto kernels = make_tensor<float>(rows.rows(), shape[0], shape[1]);
  std::copy_n(rows.data(), rows.size(), kernels.data());
  Gist model{{FilterBank(kernels), archive.get<double>("deviations", 2),
              from_field<Index>(archive.string("bins")), archive.string("gain_control") == "true"},
             restore_model(archive, std::type_identity<Linear<float>>())};
  const auto& spectral = model.representation;
  require(spectral.deviations.rows() == rows.rows() && spectral.deviations.cols() <= 16 &&
              spectral.bins >= 3 && spectral.bins <= 1 << 20 &&
              spectral.size() == model.components.mean().size(),
          "its histograms do not suit its components");
  return model;
}

}  // namespace striate::detail
