#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <striate/striate.hpp>

#include "codes.hpp"

namespace example {

/// The orthonormal cosine transform of square patches, as a dictionary.
inline striate::Overcomplete<float, striate::Image> cosines(Index side) {
  const auto wave = [&](Index frequency, Index place) {
    return std::cos(std::numbers::pi * static_cast<double>(frequency * (2 * place + 1)) /
                    static_cast<double>(2 * side));
  };
  striate::Matrix<double> basis(side * side, side * side);
  for (Index j = 0; j < basis.cols(); ++j) {
    for (Index i = 0; i < basis.rows(); ++i) {
      basis(i, j) = wave(j / side, i / side) * wave(j % side, i % side);
    }
  }
  return {basis.colwise().normalized(), {.lambda = 0}};
}

/// Adds noise to a picture that is scaled to the range 0 to 1, and removes it with atoms that are
/// learned from the noisy picture alone (Elad & Aharon 2006).
inline void add_denoising(Results& results, striate::Picture clean, Index side, Index atoms,
                          double noise, std::uint64_t seed) {
  using namespace striate;
  auto pixels = detail::pixels(clean).array();
  const float darkest = pixels.minCoeff();
  pixels = (pixels - darkest) / std::max(pixels.maxCoeff() - darkest, 1e-30F);
  Picture noisy = clean;
  Random random(seed);
  for (float& pixel : noisy.storage()) pixel += static_cast<float>(noise * random.normal());

  const SparseCoding coding{{.components = atoms,
                             .seed = seed,
                             .max_iterations = 10,
                             .objective = {.lambda = 2 * noise}}};
  const auto model =
      coding.fit(patches(noisy, {.size = side, .count = 50'000, .seed = seed})).model;
  const Picture by_atoms = denoise(model, noisy, noise);
  const Picture by_cosines = denoise(cosines(side), noisy, noise);
  write_image(
      results.figure("denoising.png", "An image, with noise, and denoised by learned atoms."),
      side_by_side<Picture>({clean, noisy, by_atoms}, 0, 1));
  results.add(Table{"denoising",
                    detail::text("Denoising, with noise of ", noise, " times the image's range."),
                    {"image", "PSNR, dB"},
                    {{"noisy", {{psnr(clean, noisy)}}},
                     {"by cosines", {{psnr(clean, by_cosines)}}},
                     {"by learned atoms", {{psnr(clean, by_atoms)}}}}});
}

}  // namespace example
