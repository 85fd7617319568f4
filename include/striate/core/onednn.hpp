#pragma once

// oneDNN's side of the matrix product. Its C interface compiles far faster than its C++ one.

#include <oneapi/dnnl/dnnl.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "striate/core/error.hpp"
#include "striate/core/quantised.hpp"

namespace striate::detail::onednn {

inline void check(dnnl_status_t status) {
  if (status != dnnl_success) {
    throw std::runtime_error(text("oneDNN failed with status ", static_cast<int>(status)));
  }
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, dnnl_status_t (*)(Handle)>;

template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> make(dnnl_status_t (*create)(Handle*, Parameters...),
                   dnnl_status_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...));
  return {handle, destroy};
}

/// Never destroyed: the kernels that threads keep may outlive static objects.
inline dnnl_engine_t engine() {
  static auto* const cpu = make(dnnl_engine_create, dnnl_engine_destroy, dnnl_cpu, 0U).release();
  return cpu;
}

/// Whether the processor multiplies bfloat16 itself. oneDNN's emulation is slower than float.
inline bool has_bfloat16() {
  constexpr auto needed = static_cast<unsigned>(dnnl_cpu_isa_avx512_core_bf16);
  static const bool has = (static_cast<unsigned>(dnnl_get_effective_cpu_isa()) & needed) == needed;
  return has;
}

/// Type, rows, columns, row stride and column stride.
using Layout = std::array<dnnl_dim_t, 5>;

template <class Element>
Layout layout(Strided<Element> x) {
  constexpr auto narrow = sizeof(Element) == 1 ? dnnl_s8 : dnnl_bf16;
  return {sizeof(Element) == 4 ? dnnl_f32 : narrow, x.rows(), x.cols(), x.by_rows ? x.stride : 1,
          x.by_rows ? 1 : x.stride};
}

inline auto describe(const Layout& x) {
  const dnnl_dims_t extents{x[1], x[2]};
  const dnnl_dims_t strides{x[3], x[4]};
  const auto type = static_cast<dnnl_data_type_t>(x[0]);
#if DNNL_VERSION_MAJOR >= 3
  return make(dnnl_memory_desc_create_with_strides, dnnl_memory_desc_destroy, 2, extents, type,
              strides);
#else
  auto description = std::make_unique<dnnl_memory_desc_t>();
  check(dnnl_memory_desc_init_by_strides(description.get(), 2, extents, type, strides));
  return description;
#endif
}

/// C = AB or C += AB, compiled for one set of layouts.
class Kernel {
 public:
  [[gnu::cold]] Kernel(const Layout& a, const Layout& b, const Layout& c, bool add) {
    const std::array matrices{describe(a), describe(b), describe(c)};
    for (const auto& matrix : matrices) {
      memory_.push_back(make(dnnl_memory_create, dnnl_memory_destroy, matrix.get(), engine(),
                             static_cast<void*>(nullptr)));
    }
    const auto after = make(dnnl_post_ops_create, dnnl_post_ops_destroy);
    const auto settings = make(dnnl_primitive_attr_create, dnnl_primitive_attr_destroy);
#if DNNL_VERSION_MAJOR >= 3
    if (add) check(dnnl_post_ops_append_sum(after.get(), 1, 0, dnnl_data_type_undef));
    check(dnnl_primitive_attr_set_post_ops(settings.get(), after.get()));
    const auto plan =
        make(dnnl_matmul_primitive_desc_create, dnnl_primitive_desc_destroy, engine(),
             matrices[0].get(), matrices[1].get(), nullptr, matrices[2].get(), settings.get());
#else
    if (add) check(dnnl_post_ops_append_sum(after.get(), 1));
    check(dnnl_primitive_attr_set_post_ops(settings.get(), after.get()));
    dnnl_matmul_desc_t product;
    check(dnnl_matmul_desc_init(&product, matrices[0].get(), matrices[1].get(), nullptr,
                                matrices[2].get()));
    const auto plan = make(dnnl_primitive_desc_create, dnnl_primitive_desc_destroy, &product,
                           settings.get(), engine(), nullptr);
#endif
    primitive_ = make(dnnl_primitive_create, dnnl_primitive_destroy, plan.get());
  }

  void operator()(const void* a, const void* b, float* c) const {
    check(dnnl_memory_set_data_handle(memory_[0].get(), const_cast<void*>(a)));
    check(dnnl_memory_set_data_handle(memory_[1].get(), const_cast<void*>(b)));
    check(dnnl_memory_set_data_handle(memory_[2].get(), c));
    const std::array<dnnl_exec_arg_t, 3> arguments{{{DNNL_ARG_SRC, memory_[0].get()},
                                                    {DNNL_ARG_WEIGHTS, memory_[1].get()},
                                                    {DNNL_ARG_DST, memory_[2].get()}}};
    check(dnnl_primitive_execute(primitive_.get(), stream_.get(), 3, arguments.data()));
    check(dnnl_stream_wait(stream_.get()));
  }

 private:
  Owned<dnnl_stream_t> stream_ =
      make(dnnl_stream_create, dnnl_stream_destroy, engine(), dnnl_stream_default_flags);
  std::vector<Owned<dnnl_memory_t>> memory_;
  Owned<dnnl_primitive_t> primitive_{nullptr, nullptr};
};

/// This thread's kernel for the layouts.
inline const Kernel& kernel(const Layout& a, const Layout& b, const Layout& c, bool add) {
  thread_local std::map<std::array<Layout, 4>, Kernel> kernels;
  if (kernels.size() > 256) kernels.clear();
  return kernels.try_emplace({a, b, c, Layout{add ? 1 : 0}}, a, b, c, add).first->second;
}

using Halves = Vector<std::uint16_t>;

template <Real Scalar>
Strided<const std::uint16_t> rounded(Strided<const Scalar> x, Halves& buffer) {
  if (buffer.size() < x.lines * x.length) buffer.resize(x.lines * x.length);
  const bool contiguous = x.stride == x.length;
  const Index length = contiguous ? x.lines * x.length : x.length;
  for (Index line = 0; line < (contiguous ? 1 : x.lines); ++line) {
    const Scalar* from = x.data + line * x.stride;
    std::uint16_t* to = buffer.data() + line * length;
    STRIATE_SIMD
    for (Index i = 0; i < length; ++i) to[i] = to_bfloat16(static_cast<float>(from[i]));
  }
  return {buffer.data(), x.lines, x.length, x.length, x.by_rows};
}

/// `c` must lie by rows, here and below.
template <class Element>
void multiply(Strided<const Element> a, Strided<const Element> b, Strided<float> c, bool add) {
  if constexpr (std::same_as<Element, float>) {
    if (c.rows() == 1 || c.cols() == 1) {  // only the BLAS interface has a kernel for a vector
      return check(dnnl_sgemm(a.by_rows ? 'N' : 'T', b.by_rows ? 'N' : 'T', c.rows(), c.cols(),
                              a.cols(), 1, a.data, a.stride, b.data, b.stride, add ? 1 : 0, c.data,
                              c.stride));
    }
  }
  kernel(layout(a), layout(b), layout(c), add)(a.data, b.data, c.data);
}

template <Real Scalar>
void multiply_rounded(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c,
                      bool add) {
  thread_local std::array<Halves, 2> buffers;
  if constexpr (std::same_as<Scalar, float>) {
    multiply(rounded(a, buffers[0]), rounded(b, buffers[1]), c, add);
  } else {  // oneDNN has no double
    Matrix<float> lines(c.length, c.lines);
    multiply(rounded(a, buffers[0]), rounded(b, buffers[1]),
             {lines.data(), c.lines, c.length, c.length, true}, false);
    for (Index line = 0; line < c.lines; ++line) {
      double* to = c.data + line * c.stride;
      STRIATE_SIMD
      for (Index i = 0; i < c.length; ++i) to[i] = (add ? to[i] : 0) + double{lines(i, line)};
    }
  }
}

inline void multiply_quantised(Strided<const float> a, Strided<const float> b, Strided<float> c,
                               bool add) {
  thread_local Quantised left;
  thread_local Quantised right;
  thread_local Vector<float> buffer;
  left.assign(a);
  right.assign(b.transposed());
  if (add) buffer.resize(c.lines * c.length);
  const Strided<float> sums =
      add ? Strided<float>{buffer.data(), c.lines, c.length, c.length, true} : c;
  multiply(left.whole(), right.whole().transposed(), sums, false);
  const float* across = right.steps();
  for (Index line = 0; line < c.lines; ++line) {
    const float down = left.steps()[line];
    const float* from = sums.data + line * sums.stride;
    float* to = c.data + line * c.stride;
    const float kept = add ? 1 : 0;
    STRIATE_SIMD
    for (Index i = 0; i < c.length; ++i) to[i] = kept * to[i] + from[i] * down * across[i];
  }
}

}  // namespace striate::detail::onednn
