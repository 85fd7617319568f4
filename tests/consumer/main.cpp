#include <striate/striate.hpp>

striate::Mixture<float> planted();

int main() {
  const auto truth = planted();
  const auto fit = striate::SignalIca{}.fit(truth.samples);
  return striate::amari_distance(fit.model.filters(), truth.basis) < 0.05 ? 0 : 1;
}
