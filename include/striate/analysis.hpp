#pragma once

// Measuring filters, basis functions and receptive fields, and probing nonlinear units.

#include "striate/analysis/phase.hpp"
#include "striate/analysis/population.hpp"
#include "striate/analysis/quadratic_form.hpp"
#include "striate/analysis/two_bars.hpp"
#include "striate/io/measures_csv.hpp"
