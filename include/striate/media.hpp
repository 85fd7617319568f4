#pragma once

// Images in files. Link `striate::media`.

#include "striate/io/image_files.hpp"
