#pragma once

#include <bench/abi.h>

namespace host::worker {

/// Sets the ABI's functions for asynchronous loads. In a scenario of another shape, each ends it with an error.
void add_async_load_functions(bench_host& api);

}  // namespace host::worker
