#pragma once

// Images in files; video is in video.hpp. Link `striate::media`.

#include "striate/io/class_folders.hpp"
#include "striate/io/image_files.hpp"
