#pragma once

// Video in files. Link `striate::media`.

#include "striate/io/animation.hpp"
#include "striate/io/video_files.hpp"
