// Independent components of colour images divide into light–dark, blue–yellow and red–green
// channels (Hoyer & Hyvärinen 2000).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/fields.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Linear<float, ColourImage>, NonGaussianity<Tanh>>;

namespace {

/// Each basis function's shares of energy along three orthogonal axes of colour: k×3.
Matrix<double> channel_shares(const Matrix<float>& basis) {
  const Matrix<double> axes =
      Matrix<double>{{1, 1, 1}, {-1, -1, 2}, {1, -1, 0}}.rowwise().normalized();
  Matrix<double> shares(basis.cols(), 3);
  for (Index unit = 0; unit < basis.cols(); ++unit) {
    const Matrix<double> pixels = basis.col(unit).reshaped(3, basis.rows() / 3).cast<double>();
    shares.row(unit) = axes.lazyProduct(pixels).rowwise().squaredNorm() / pixels.squaredNorm();
  }
  return shares;
}

bool has_colour(const Patches& samples) {
  RowVector<float> patch(volume(samples.shape()));
  for (Index i = 0; i < samples.count(); ++i) {
    samples.write(i, Tile<float>(patch.data(), 1, patch.size()));
    for (Index j = 0; j < patch.size(); ++j) {
      if (std::abs(patch(j) - patch(j - j % 3)) > 1e-4F) return true;
    }
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  Command command("colour_ica", "Learns the independent components of colour patches.");
  const Photographs photographs(command, {.size = 12});
  command.learns(1e-4, "three eighths of the values: 162 at 12");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Independent components of colour images");
    const Patches samples = photographs.draw_in_colour(results);
    detail::require(has_colour(samples), "these images are grey: use the example ica");
    const Index side = samples.shape()[0];
    const auto fit =
        command.estimator<Method>({}, std::max<Index>(9 * side * side / 8, 1)).fit(samples);
    add_fields(results, fit.model, "Basis functions, by falling variance.");

    const Matrix<double> shares = channel_shares(fit.model.basis());
    const auto column_of = [](const Vector<double>& x) { return Column(x.begin(), x.end()); };
    const Column purity = column_of(shares.rowwise().maxCoeff());
    draw_panels(
        results.figure(
            "channels.svg",
            "Each basis function's energy by channel. The light–dark ones lie at the origin."),
        {panel({"blue–yellow share", -0.02, 1}, {"red–green share", -0.02, 1},
               {{"", circles, column_of(shares.col(1)), column_of(shares.col(2))}})});
    constexpr const char* source = "Hoyer & Hyvärinen 2000";
    results.add(Claim{"each component keeps to one channel", source,
                      "share with over 80% of their energy in one",
                      share(purity, [](double x) { return x > 0.8; }), above(0.8)});
    for (Index channel = 0; const std::string name : {"light–dark", "blue–yellow", "red–green"}) {
      results.add(Claim{
          "there is a " + name + " channel", source, "share with most of their energy there",
          share(column_of(shares.col(channel++)), [](double x) { return x > 0.5; }), above(0)});
    }
    results.add(fit);
    results.publish();
  });
}
