#pragma once

// Arrays in files, and loading models. Link `striate::io`.

#include "striate/io/load.hpp"
#include "striate/io/npy.hpp"
#include "striate/io/van_hateren.hpp"
