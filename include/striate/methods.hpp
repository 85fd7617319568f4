#pragma once

// The published methods, each a composition of the one estimator.

#include "striate/estimator.hpp"
#include "striate/inference/pursuit.hpp"
#include "striate/model/eigenproblem.hpp"
#include "striate/model/factoring.hpp"
#include "striate/model/quadratic.hpp"
#include "striate/model/sequence.hpp"
#include "striate/model/unmixing.hpp"
#include "striate/objective/energy.hpp"
#include "striate/objective/likelihood.hpp"
#include "striate/objective/non_gaussianity.hpp"
#include "striate/objective/pooled.hpp"
#include "striate/objective/slowness.hpp"
#include "striate/solver/closed_form.hpp"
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

/// Independent component analysis of colour patches (Hoyer & Hyvärinen 2000).
using ColourIca = Estimator<Linear<float, ColourImage>, NonGaussianity<Tanh>>;

/// Independent components of the products of a patch's values (Lindgren 2008, §5.2.1).
using QuadraticIca = Estimator<Linear<float, Quadratic<Image>>, NonGaussianity<Tanh>>;

/// Pairs of filters whose product has the least or the most energy (Lindgren 2008, §5.2.2).
using ConjunctivePairs = Estimator<Linear<float, Image>, Energy<SmoothAbs, Minimize>>;
using OpponentPairs = Estimator<Linear<float, Image>, Energy<SmoothAbs, Maximize>>;

/// Independent subspace analysis (Hyvärinen & Hoyer 2000).
using SubspaceIca = Estimator<Linear<float, Image>, Sparsity<SmoothAbs, Subspaces>>;

/// Topographic ICA (Hyvärinen, Hoyer & Inki 2001).
using TopographicIca = Estimator<Linear<float, Image>, Sparsity<SmoothAbs, Topography>>;

/// Sparse bubbles of activity over a map and over time (Hyvärinen, Hurri & Väyrynen 2003).
using BubbleIca = Estimator<Linear<float, Sequence<Image>>, Sparsity<SmoothAbs, Bubbles>>;

/// Temporal coherence of response strengths (Hurri & Hyvärinen 2003).
using TemporalCoherence = Estimator<Linear<float, Sequence<Image>>, Coherence<Tanh>>;

/// Slow feature analysis of any time series (Wiskott & Sejnowski 2002).
using LinearSfa = Estimator<Linear<float, Sequence<>>, Slowness>;
using QuadraticSfa = Estimator<Linear<float, Sequence<Quadratic<>>>, Slowness>;

/// Quadratic slow features of a few frames at a time (Berkes & Wiskott 2005).
using VideoSfa = Estimator<Linear<float, Sequence<Quadratic<Video>>>, Slowness>;

/// Dictionary learning for any signals: ½‖x − Da‖² + λ‖a‖₁ over atoms of unit length.
using DictionaryLearning = Estimator<Overcomplete<float>, Sparsity<Abs>>;

/// The same for image patches.
using SparseCoding = Estimator<Overcomplete<float, Image>, Sparsity<Abs>>;

/// Sparse coding with the penalty and the network of Olshausen & Field (1997).
using OlshausenField = Estimator<Overcomplete<float, Image>, Sparsity<Cauchy>>;

/// Space-time sparse coding (Olshausen 2003).
using SpaceTimeCoding = Estimator<Convolutional<float, Video>, Sparsity<Abs>>;

/// Variance components of a linear model's responses (Karklin & Lewicki 2003).
using KarklinLewicki = Estimator<VarianceComponents<float>, Sparsity<Abs>>;

/// Style and content by least squares (Tenenbaum & Freeman 2000).
using TenenbaumFreeman = Estimator<Bilinear<float>, SquaredError>;

/// Sparse features that a second code moves (Grimes & Rao 2005).
using GrimesRao = Estimator<Bilinear<float, Image>, Sparsity<Abs>>;

}  // namespace striate
