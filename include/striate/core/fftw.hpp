#pragma once

// The transform of fft.hpp on FFTW, whose licence is the GPL.

#include <fftw3.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "striate/core/error.hpp"
#include "striate/core/pack.hpp"
#include "striate/core/threads.hpp"

namespace striate::detail::fftw {

/// Executing a plan is the only call of FFTW's that threads may make at once.
inline std::mutex planning;

/// A plan for n rows that each hold one complex number for each lane. It is estimated and not
/// measured, so that it is the same in every run.
template <Real Scalar, class Pair>
auto plan_for(Pair* in, Pair* out, int n) {
  constexpr int lanes = Pack<Scalar>::width;
  const auto make = [&](auto many) {
    return many(1, &n, lanes, in, nullptr, lanes, 1, out, nullptr, lanes, 1, FFTW_FORWARD,
                FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
  };
  using Plan = std::conditional_t<std::same_as<Scalar, float>, fftwf_plan, fftw_plan>;
  static std::map<int, std::shared_ptr<std::remove_pointer_t<Plan>>> all;
  const std::lock_guard lock(planning);
  auto& plan = all[n];
  if constexpr (std::same_as<Scalar, float>) {
    if (!plan) plan.reset(make(fftwf_plan_many_dft), fftwf_destroy_plan);
  } else {
    if (!plan) plan.reset(make(fftw_plan_many_dft), fftw_destroy_plan);
  }
  require(plan != nullptr, "FFTW has no plan for ", n, " points");
  return plan.get();
}

/// Transposes each of `count` small matrices. FFTW wants each real part beside its imaginary one.
template <Real Scalar, Index rows, Index cols>
void regroup(Scalar* values, Index count) {
  for (Index i = 0; i < count; ++i, values += rows * cols) {
    Scalar before[rows * cols];
    std::memcpy(before, values, sizeof before);
    STRIATE_SIMD
    for (Index j = 0; j < std::max(rows, cols); ++j) {
      for (Index part = 0; part < 2; ++part) {
        if constexpr (rows == 2) values[2 * j + part] = before[part * cols + j];
        if constexpr (rows != 2) values[part * rows + j] = before[2 * j + part];
      }
    }
  }
}

template <Real Scalar>
void transform(void* in, void* out, Index n) {
  using Pair = Scalar[2];
  auto* from = static_cast<Pair*>(in);
  auto* to = static_cast<Pair*>(out);
  const auto plan = plan_for<Scalar>(from, to, static_cast<int>(n));
  regroup<Scalar, 2, Pack<Scalar>::width>(*from, n);
  if constexpr (std::same_as<Scalar, float>) {
    fftwf_execute_dft(plan, from, to);
  } else {
    fftw_execute_dft(plan, from, to);
  }
  regroup<Scalar, Pack<Scalar>::width, 2>(*to, n);
}

}  // namespace striate::detail::fftw
