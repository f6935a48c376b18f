#include "workloads.hpp"

const int calibration::planted_percent = PLANTED_PERCENT;
