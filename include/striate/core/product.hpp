#pragma once

// The one matrix product: oneDNN for float where `striate::onednn` is linked, and Eigen otherwise.

#include <string>

#include "striate/core/error.hpp"
#include "striate/core/strided.hpp"
#include "striate/core/threads.hpp"
#ifdef STRIATE_ONEDNN
#include "striate/core/onednn.hpp"
#endif

namespace striate {

/// Whether `Precision::bfloat16` is honoured. Where it is not, products are at full precision.
template <Real Scalar>
bool has_bfloat16() {
#ifdef STRIATE_ONEDNN
  if constexpr (std::same_as<Scalar, float>) return detail::onednn::has_bfloat16();
#endif
  return false;
}

/// The path that the arithmetic takes, such as "oneDNN 2.6 with bfloat16, AVX-512, 2 threads". The
/// instructions named are those that this file was compiled for; oneDNN chooses its own.
template <Real Scalar>
std::string backend() {
  std::string products = "Eigen";
#ifdef STRIATE_ONEDNN
  if constexpr (std::same_as<Scalar, float>) {
    products = detail::text("oneDNN ", dnnl_version()->major, ".", dnnl_version()->minor,
                            has_bfloat16<Scalar>() ? " with bfloat16" : "");
  }
#endif
#if defined(EIGEN_VECTORIZE_AVX512)
  const char* instructions = "AVX-512";
#elif defined(EIGEN_VECTORIZE_AVX2)
  const char* instructions = "AVX2";
#elif defined(EIGEN_VECTORIZE_SSE2)
  const char* instructions = "no AVX2 (compile with -march=native)";
#else
  const char* instructions = Eigen::SimdInstructionSetsInUse();
#endif
#ifdef __OPTIMIZE__
  const char* optimised = "";
#else
  const char* optimised = ", not optimised";
#endif
  const int threads = detail::thread_count();
  return detail::text(products, ", ", instructions, ", ", threads,
                      threads == 1 ? " thread" : " threads", optimised);
}

namespace detail {

template <bool ByRows, class Element>
auto as_eigen(Strided<Element> x) {
  using Scalar = std::remove_const_t<Element>;
  using Plain = std::conditional_t<ByRows, RowMatrix<Scalar>, Matrix<Scalar>>;
  using Target = std::conditional_t<std::is_const_v<Element>, const Plain, Plain>;
  return Eigen::Map<Target, 0, Eigen::OuterStride<>>(x.data, x.rows(), x.cols(),
                                                     Eigen::OuterStride<>(x.stride));
}

/// C = AB or C += AB, with C by columns. Every product comes down to four instances of this.
template <bool AByRows, bool BByRows, Real Scalar>
void gemm(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c, bool add,
              [[maybe_unused]] Precision precision) {
  const OneThread alone;
  if (c.rows() == 0 || c.cols() == 0) return;
  auto result = as_eigen<false>(c);
#ifdef STRIATE_ONEDNN
  if constexpr (std::same_as<Scalar, float>) {
    if (a.cols() > 0) onednn::multiply(b.transposed(), a.transposed(), c.transposed(), add, precision);
    if (a.cols() == 0 && !add) result.setZero();
  } else
#endif
  {
    if (!add) result.setZero();
    result.noalias() += as_eigen<AByRows>(a) * as_eigen<BByRows>(b);
  }
}

template <class A, class B, class C>
void multiply_into(const A& a, const B& b, C& c, bool add, Precision precision) {
  using Scalar = typename C::Scalar;
  const auto left = strided<const Scalar>(a);
  const auto right = strided<const Scalar>(b);
  if constexpr (C::IsRowMajor) {  // Cᵀ = BᵀAᵀ
    gemm<!B::IsRowMajor, !A::IsRowMajor>(right.transposed(), left.transposed(),
                                             strided<Scalar>(c).transposed(), add, precision);
  } else {
    gemm<A::IsRowMajor, B::IsRowMajor>(left, right, strided<Scalar>(c), add, precision);
  }
}

}  // namespace detail

/// C = AB on the calling thread, for matrices, maps, blocks and transposes. C has its size already.
template <class A, class B, class C>
void multiply(const A& a, const B& b, C&& c, Precision precision = Precision::full) {
  detail::multiply_into(a, b, c, false, precision);
}

/// C += AB.
template <class A, class B, class C>
void multiply_add(const A& a, const B& b, C&& c, Precision precision = Precision::full) {
  detail::multiply_into(a, b, c, true, precision);
}

/// AB as a new matrix.
template <class A, class B>
Matrix<typename A::Scalar> product(const A& a, const B& b) {
  Matrix<typename A::Scalar> c(a.rows(), b.cols());
  multiply(a, b, c);
  return c;
}

}  // namespace striate
