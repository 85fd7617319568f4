// Blind source separation: sensors record mixtures x = As of independent signals, and ICA recovers
// s, up to order, sign and scale, without knowing A.

#include <striate/io.hpp>
#include <striate/striate.hpp>
#include <string>

#include "support/command.hpp"
#include "support/recording.hpp"
#include "support/results.hpp"

using namespace striate;

template <class Scalar>
using Ica = Estimator<Linear<Scalar>, NonGaussianity<Tanh>>;

namespace {

template <class Scalar>
void separate(const example::Command& command, const std::string& name, const auto& recording,
              example::Results& results) {
  const auto samples = as_source(recording);
  const auto ica = command.estimator<Ica<Scalar>>();
  const auto fit = detail::with_name(name, [&] { return ica.fit(samples); });
  const Matrix<Scalar> sources = fit.model.encode(samples);

  RowMatrix<Scalar> start(std::min<Index>(samples.count(), 2500), volume(samples.shape()));
  samples.write(0, Tile<Scalar>(start.data(), start.rows(), start.cols()));
  example::draw_traces(results.figure("sources.svg", "The sources, by falling variance."), sources);
  example::draw_traces(results.figure("recording.svg", "The recording."), start);
  write_npy(results.file("sources.npy"), sources);
  write_npy(results.file("filters.npy"), fit.model.filters());
  write_npy(results.file("basis.npy"), fit.model.basis().transpose());
  results.add(fit);
  results.report.update({{"seed", command.seed}, {"samples", samples.count()}});
}

/// A sine, a square wave, a sawtooth and sparse noise, under a random mixing.
Matrix<float> built_in_recording(std::uint64_t seed) {
  Mixture<float> planted = mixture<float>(std::vector(4, Distribution::laplace), 2500, seed);
  for (Index i = 0; i < planted.sources.rows(); ++i) {
    const auto t = static_cast<float>(i);
    planted.sources.row(i).head(3) << std::sin(t / 23), std::copysign(1.0F, std::sin(t / 41)),
        std::fmod(t / 80, 2.0F) - 1;
  }
  return product(planted.sources, planted.basis.transpose());
}

}  // namespace

int main(int argc, char** argv) {
  example::Command command("separate", "Separates a recording into independent sources.");
  std::string input;
  const auto* given =
      command.add_option("recording", input, "N×d .npy, a sample in each row [built in]");
  command.learns();

  return command.run(argc, argv, [&] {
    example::Results results(command.out, "Independent sources");
    if (given->empty()) {
      separate<float>(command, "built in", built_in_recording(command.seed), results);
      return results.publish();
    }
    example::with_recording(input, [&]<class Array>(const Array& x) {
      const auto& shape = x.shape();
      detail::require(shape[0] == 0 || shape[0] >= shape[1] || command.sizes_given(), input,
                      ": it has ", shape[0], " samples of ", shape[1],
                      " channels. Transpose it, or give --components");
      separate<typename Array::value_type>(command, input, x, results);
    });
    results.report["recording"] = input;
    results.publish();
  });
}
