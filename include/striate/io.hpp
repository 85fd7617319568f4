#pragma once

// Arrays and models in files. Link `striate::io`.

#include "striate/io/model_file.hpp"
#include "striate/io/npy.hpp"
#include "striate/io/van_hateren.hpp"
