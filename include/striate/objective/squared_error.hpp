#pragma once

namespace striate {

struct ClosedForm;

/// The best fit of a `Bilinear` model, with no prior on its codes (Tenenbaum & Freeman 2000).
struct SquaredError {
  using Solver = ClosedForm;
};

}  // namespace striate
