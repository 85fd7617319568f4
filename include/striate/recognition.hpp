#pragma once

// Recognising objects and scenes. The SVM is in recognition/svm.hpp, saving and loading these
// models in io/recognisers.hpp, and reading a folder of classes in media.hpp.

#include "striate/data/toy_objects.hpp"
#include "striate/recognition/fit_detector.hpp"
#include "striate/recognition/gist.hpp"
#include "striate/recognition/online_parts.hpp"
#include "striate/recognition/priming.hpp"
