#pragma once

#include <algorithm>
#include <cmath>
#include <striate/striate.hpp>

#include "codes.hpp"

namespace example {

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
  const Picture by_cosines =
      denoise(Overcomplete<float, Image>(cosine_basis(side, side), {.lambda = 0}), noisy, noise);
  write_image(
      results.figure("denoising.png", "An image, with noise, and denoised by learned atoms."),
      side_by_side<Picture>({clean, noisy, by_atoms}, 0, 1));
  results.add(Table{"denoising",
                    detail::text("Denoising, with noise of ", noise, " times the image's range."),
                    {"image", "PSNR, dB"},
                    {{"noisy", {{psnr(clean, noisy)}}},
                     {"by cosines alone", {{psnr(clean, by_cosines)}}},
                     {"with learned atoms", {{psnr(clean, by_atoms)}}}}});
}

}  // namespace example
