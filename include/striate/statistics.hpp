#pragma once

// Measuring images and video, and making ones that share their statistics.

#include "striate/preprocess/geometry.hpp"
#include "striate/preprocess/retina.hpp"
#include "striate/statistics/autocorrelation.hpp"
#include "striate/statistics/gabor_bank.hpp"
#include "striate/statistics/joint_histogram.hpp"
#include "striate/statistics/luminance_contrast.hpp"
#include "striate/statistics/normalisation.hpp"
#include "striate/statistics/separability.hpp"
#include "striate/statistics/synthesis.hpp"
