// The variances of independent components rise and fall together. A second layer, σ = exp(Bv),
// learns patterns that contrast positions, orientations and scales (Karklin & Lewicki 2003).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/codes.hpp"
#include "support/fields.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using FirstLayer = Estimator<Linear<float, Image>, NonGaussianity<Tanh>>;
using SecondLayer = Estimator<VarianceComponents<float>, Sparsity<Abs>>;

namespace {

/// Each column of B over a square: the mean weight of the units, by `presence(unit, y, x)`.
Picture maps(const Matrix<float>& b, Index side, const auto& presence) {
  Matrix<float> shares(b.rows(), side * side);
  for (Index place = 0; place < shares.cols(); ++place) {
    for (Index i = 0; i < b.rows(); ++i) {
      shares(i, place) = static_cast<float>(presence(i, place / side, place % side));
    }
    shares.col(place) /= shares.col(place).sum() + 1e-3F;
  }
  return mosaic(as_frames(product(b.transpose(), shares), 1, side),
                {.zoom = std::max<Index>(120 / side, 1)});
}

void add_maps(Results& results, const Linear<float, Image>& first, const Matrix<float>& b) {
  const Index side = first.shape()[0];
  const Matrix<float> energy = first.basis().colwise().normalized().cwiseAbs2();
  write_image(results.figure(
                  "positions.png",
                  "Each column of B over the patch: white raises the variance of the units there."),
              maps(b, side, [&](Index i, Index y, Index x) { return energy(y * side + x, i); }));
  const auto units = measure_bank(basis_pictures(first), {.gabor = false});
  write_image(results.figure("frequencies.png",
                             "The same over the units' peak frequencies, with zero in the middle."),
              maps(b, 25, [&](Index i, Index y, Index x) {
                const Coordinates here(0, static_cast<double>(y - 12) / 24,
                                       static_cast<double>(x - 12) / 24);
                const Coordinates& peak = units.data()[i].peak.frequency;
                return std::exp(-200 * std::min((here - peak).matrix().squaredNorm(),
                                                (here + peak).matrix().squaredNorm()));
              }));
}

/// Each column in an order of its own.
Matrix<float> shuffled(Matrix<float> x, Random random) {
  for (auto values : x.colwise()) {
    for (Index i = x.rows() - 1; i > 0; --i) std::swap(values(i), values(random.below(i + 1)));
  }
  return x;
}

}  // namespace

int main(int argc, char** argv) {
  Command command("variance_components", "Learns patterns in the variances of ICA's responses.");
  const Photographs photographs(command, {.size = 20, .preprocessing = {.remove_mean = false}});
  command.generates("30", 1e-4, "1");
  command.keeps_dimensions("all: one unit of the first layer for each");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Variance components");
    const auto [training, held_out] = photographs.split(
        results, [](const auto& images, const auto& how) { return patches(images, how); });
    const Index side = training.shape()[0];
    const auto first =
        FirstLayer{{.components = command.dimensions(), .seed = command.seed, .tolerance = 1e-3}}
            .fit(training)
            .model;
    const auto second = command.complete<SecondLayer>(
        {.components = command.components(), .objective = {command.lambda}});
    const auto fit = second.fit(responses(first, training));
    const auto& model = fit.model;

    add_maps(results, first, model.basis());
    write_image(results.figure("first_layer.png", "The first layer's basis functions."),
                mosaic(first, {.zoom = 2}));
    write_image(
        results.figure("generated.png", "Patches drawn from both layers."),
        mosaic(as_frames(first.decode(model.sample(36, command.seed)), 1, side), {.zoom = 5}));
    save(results.file("first_layer.safetensors"), first);
    write_npy(results.file("basis.npy"), model.basis().transpose());

    // The cost of held-out responses, −log p(u | v) + λ‖v‖₁. The controls have as many v to spend.
    const Matrix<float> u = first.encode(some_of(held_out, 10'000));
    const auto cost = [&](const SecondLayer::Fitted& layer) {
      return Statistic{layer.cost(u).mean() / static_cast<double>(u.cols()), u.rows()};
    };
    const Random random(command.seed);
    const Statistic learned = cost(model);
    const Statistic no_layer = cost({model.basis(), model.sparsity(), {.steps = 0}});  // σ = 1
    const Statistic mixed_rows =
        cost({{shuffled(model.basis(), random), model.link().exponent(), model.link().baseline()},
              model.sparsity()});
    const Statistic independent = cost(second.fit(shuffled(first.encode(training), random)).model);
    results.add(Table{"held_out",
                      "The cost of patches from held-out images, in nats for each response.",
                      {"second layer", "cost"},
                      {{"learned", {cell(learned)}},
                       {"the units shuffled within each column of B", {cell(mixed_rows)}},
                       {"learned with each unit's responses shuffled", {cell(independent)}},
                       {"none", {cell(no_layer)}}}});
    results.add(Claim{"the variances depend on each other",
                      "Karklin & Lewicki 2003",
                      "held-out nats for each response, less those of the better shuffled control",
                      {*learned.value - std::min(*mixed_rows.value, *independent.value), u.rows()},
                      below(0)});
    results.add(fit);
    results.report["first_layer_units"] = first.components();
    results.publish();
  });
}
