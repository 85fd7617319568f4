#pragma once

// Measuring filters, basis functions and receptive fields.

#include "striate/analysis/population.hpp"
#include "striate/io/measures_csv.hpp"
