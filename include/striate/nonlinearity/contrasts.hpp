#pragma once

// The four nonlinearities of FastICA (Hyvärinen 1999).

#include "striate/nonlinearity/nonlinearity.hpp"

namespace striate {

/// G = log cosh y, g = tanh y: the usual choice.
struct Tanh {
  template <class T>
  Derivatives<T> operator()(const T& y) const {
    // cosh y = exp|y| / (1 + |tanh y|), a form that cannot overflow.
    if constexpr (std::same_as<typename T::Scalar, float>) {
      const T t = y.tanh();
      return {y.abs() - log1p_unit<T>(t.abs()), t, 1 - t * t};
    } else {
      // Eigen 3.4 vectorises exp and log for double, but not tanh.
      const T e = (-2 * y.max(-20)).exp();
      const T t = (1 - e) / (1 + e);
      return {y.abs() - (1 + t.abs()).log(), t, 1 - t * t};
    }
  }

 private:
  /// log(1 + x) on [0, 1], to float's rounding: a minimax fit, with no range reduction.
  template <class T>
  static T log1p_unit(const T& x) {
    T sum = T::Constant(-0.00645261351F);
    for (const float coefficient : {0.0360845243F, -0.0953224992F, 0.167647862F, -0.240730758F,
                                    0.331798254F, -0.499874045F, 0.999996424F}) {
      sum = sum * x + coefficient;
    }
    return sum * x;
  }
};

/// G = −exp(−y²/2). It is bounded, so outliers sway it least.
struct Gauss {
  static constexpr bool normalisable = false;

  template <class T>
  Derivatives<T> operator()(const T& y) const {
    const T square = y * y;
    const T bell = (square.min(140) / -2).exp();  // the cap keeps clear of slow subnormal numbers
    return {-bell, y * bell, (1 - square) * bell};
  }
};

/// G = y⁴/4, which measures kurtosis.
struct Cube {
  template <class T>
  Derivatives<T> operator()(const T& y) const {
    const T square = y * y;
    return {square * square / 4, square * y, 3 * square};
  }
};

/// G = y³/3, which measures skewness. It cannot see a symmetric source.
struct Skew {
  static constexpr bool normalisable = false;

  template <class T>
  Derivatives<T> operator()(const T& y) const {
    const T square = y * y;
    return {square * y / 3, square, 2 * y};
  }
};

}  // namespace striate
