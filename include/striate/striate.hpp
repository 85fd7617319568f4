#pragma once

// Everything for fitting, using and saving a model. Reading files is in io.hpp, media.hpp
// and video.hpp, measuring filters in analysis.hpp, and measuring images in statistics.hpp.

#include "striate/data/blocks.hpp"
#include "striate/data/colour_patches.hpp"
#include "striate/data/dead_leaves.hpp"
#include "striate/data/mixture.hpp"
#include "striate/data/patches.hpp"
#include "striate/data/runs.hpp"
#include "striate/data/sequences.hpp"
#include "striate/data/shifts.hpp"
#include "striate/data/sliding_window.hpp"
#include "striate/io/save.hpp"
#include "striate/methods.hpp"
#include "striate/model/bubbles.hpp"
#include "striate/model/evaluate.hpp"
#include "striate/model/reconstruct.hpp"
#include "striate/model/respond.hpp"
#include "striate/model/responses.hpp"
#include "striate/objective/check.hpp"
#include "striate/picture/mosaic.hpp"
#include "striate/preprocess/whitening.hpp"
