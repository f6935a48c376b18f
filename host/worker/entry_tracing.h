#pragma once

#include <link.h>

/* If `path`, which is mapped as `object`, has a trace file, makes each listed function record its first entry there.
 * Call it before any of the object's code runs. protocol/trace_file.h describes the file. */
void trace_function_entries(const struct link_map* object, const char* path);
