#pragma once

// The published methods, each a composition of the one estimator.

#include "striate/estimator.hpp"
#include "striate/model/unmixing.hpp"
#include "striate/objective/likelihood.hpp"
#include "striate/objective/non_gaussianity.hpp"
#include "striate/solver/deflation.hpp"
#include "striate/solver/fixed_point.hpp"

namespace striate {

/// Independent component analysis of any signals.
using SignalIca = Estimator<Linear<float>, NonGaussianity<Tanh>>;

/// Independent component analysis of image patches (van Hateren & van der Schaaf 1998).
using ImageIca = Estimator<Linear<float, Image>, NonGaussianity<Tanh>>;

/// Independent component analysis of blocks of video: by default the complete set.
using VideoIca = Estimator<Linear<float, Video>, NonGaussianity<Tanh>>;

/// The recipe of van Hateren & Ruderman (1998): the first `components` that deflation recovers from
/// the whole space. `blocks` takes their logarithm by default.
using VanHaterenRuderman = Estimator<Linear<float, Video>, NonGaussianity<Gauss>, Deflation>;

/// Symmetric FastICA (Hyvärinen 1999).
using FastIca = Estimator<Linear<float>, NonGaussianity<Tanh>, FixedPoint>;

/// Infomax (Bell & Sejnowski 1995).
using Infomax = Estimator<Linear<float>, Likelihood<Tanh>>;

}  // namespace striate
