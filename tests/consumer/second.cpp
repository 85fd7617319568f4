// A second file that includes the library, and must link with the first.

#include <striate/striate.hpp>

striate::Mixture<float> planted() {
  return striate::mixture<float>({striate::Distribution::laplace, striate::Distribution::uniform},
                                 5000);
}
