#pragma once

// The one FFT: Eigen's, or FFTW's where `striate::fftw` is linked. It transforms as many lines at
// once as a vector register has lanes. That is what makes Eigen's plain arithmetic fast.

#include <algorithm>
#include <vector>

#include "striate/core/pack.hpp"
#ifdef STRIATE_FFTW
#include "striate/core/fftw.hpp"
#else
#include <unsupported/Eigen/FFT>
#endif

namespace striate {

#ifdef STRIATE_FFTW
inline constexpr const char* fft_backend = "FFTW";
#else
inline constexpr const char* fft_backend = "Eigen";
#endif

namespace detail {

template <Real Scalar>
using Wave = std::complex<Pack<Scalar>>;

/// out[k] = Σⱼ in[j] exp(−2πi jk/n) in each lane. `in` is spoiled. There is no inverse, since that
/// is this transform between two conjugations.
template <Real Scalar>
[[gnu::noinline]] void fft(Wave<Scalar>* in, Wave<Scalar>* out, Index n) {
  if (n == 1) return void(*out = *in);  // Eigen 3.4 fails on it
#ifdef STRIATE_FFTW
  fftw::transform<Scalar>(in, out, n);
#else
  thread_local Eigen::FFT<Pack<Scalar>> engine;
  thread_local std::vector<Index> planned;
  if (std::find(planned.begin(), planned.end(), n) == planned.end()) {
    if (planned.size() == 16) {  // a plan is as large as the lines
      engine.impl().clear();
      planned.clear();
    }
    planned.push_back(n);
  }
  engine.fwd(out, in, n);
#endif
}

/// The least length of at least n that has no prime factor above 5.
inline Index fast_length(Index n) {
  for (;; ++n) {
    Index rest = n;
    for (const Index factor : {2, 3, 5}) {
      while (rest > 1 && rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return n;
  }
}

/// The frequency of coefficient k of n, from −½ to ½ cycle per sample.
inline double frequency_of(Index k, Index n) {
  return static_cast<double>(2 * k > n ? k - n : k) / static_cast<double>(n);
}

}  // namespace detail
}  // namespace striate
