#pragma once

// Everything for fitting, using and saving a model. Reading files is in io.hpp and media.hpp.

#include "striate/data/dead_leaves.hpp"
#include "striate/data/mixture.hpp"
#include "striate/data/patches.hpp"
#include "striate/io/save.hpp"
#include "striate/methods.hpp"
#include "striate/model/respond.hpp"
#include "striate/objective/check.hpp"
#include "striate/picture/mosaic.hpp"
#include "striate/preprocess/whitening.hpp"
