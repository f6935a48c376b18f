#pragma once
/* The file through which the host learns which functions of one ELF file a worker executes. It has that file's name, in
 * the directory $BENCH_TRACE. The header is followed by `function_count` addresses, each a uint64_t, and as many bytes.
 * The audit module sets a function's byte when the function is first entered. */

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): C includes this too */

struct TraceHeader {
  uint64_t inode; /* Of the ELF file, since another may have its name. */
  uint64_t function_count;
  uint64_t is_installed; /* Set by the audit module. */
};
