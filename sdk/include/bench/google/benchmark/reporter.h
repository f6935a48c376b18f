#pragma once
#include "benchmark.h"
