#pragma once

// Synthetic objects. Each class is a few light and dark blobs, which vary from one view to the
// next.

#include <cmath>
#include <vector>

#include "striate/data/dead_leaves.hpp"
#include "striate/preprocess/geometry.hpp"

namespace striate {

/// Paints an object of class `kind` over a height × width window of an image.
inline void paint_toy(Picture& image, Index kind, Index top, Index left, Index height, Index width,
                      Random& random) {
  Random plan(0x70, static_cast<std::uint64_t>(kind));
  const auto side = static_cast<double>(std::min(height, width));
  const double contrast = 0.2 + 0.2 * random.uniform();
  const double down = 0.04 * side * random.normal();
  const double right = 0.04 * side * random.normal();
  for (int blob = 0; blob < 8; ++blob) {
    const double row = static_cast<double>(top) +
                       static_cast<double>(height) * (0.2 + 0.6 * plan.uniform()) + down +
                       0.02 * side * random.normal();
    const double column = static_cast<double>(left) +
                          static_cast<double>(width) * (0.15 + 0.7 * plan.uniform()) + right +
                          0.02 * side * random.normal();
    const double high = side * (0.05 + 0.12 * plan.uniform());
    const double wide = side * (0.05 + 0.12 * plan.uniform());
    if (random.uniform() < 0.2) continue;  // hidden in this view
    for (Index y = std::max<Index>(top, 0); y < std::min(top + height, detail::extent(image, 0));
         ++y) {
      for (Index x = std::max<Index>(left, 0); x < std::min(left + width, detail::extent(image, 1));
           ++x) {
        if (std::hypot((static_cast<double>(y) - row) / high,
                       (static_cast<double>(x) - column) / wide) < 1) {
          image(y, x) = static_cast<float>(0.5 + (blob % 2 == 0 ? contrast : -contrast) +
                                           0.035 * random.normal());
        }
      }
    }
  }
}

/// Pale dead leaves to paint them on.
inline Picture toy_background(Index height, Index width, Random& random) {
  const Index side = std::max(height, width);
  const Picture leaves = dead_leaves({.count = 1,
                                      .size = side,
                                      .smallest_radius = 6,
                                      .largest_radius = 48,
                                      .elongation = 3,
                                      .seed = random.bits()})[0];
  return 0.25F + 0.5F * cropped(leaves, 0, 0, height, width);
}

}  // namespace striate
