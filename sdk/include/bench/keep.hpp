#pragma once
// Barriers against the optimiser: `bench::keep(value)` and `bench::clobber()`.

#include "detail/barriers.hpp"

namespace bench {

using bench_detail::clobber;  // NOLINT(misc-unused-using-decls)
using bench_detail::keep;     // NOLINT(misc-unused-using-decls)

}  // namespace bench
