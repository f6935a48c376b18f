#pragma once
// The environment variables that a worker reads.

namespace host::protocol {

/// The directory whose copies of the plugin and libraries replace the snapshot's.
inline constexpr const char* layout_variable = "BENCH_LAYOUT";
/// The directory of the trace files, if the worker is traced: see trace_file.h.
inline constexpr const char* trace_variable = "BENCH_TRACE";
/// Not empty if the worker logs the files that its descendants open: see worker/open_monitor.hpp.
inline constexpr const char* open_monitor_variable = "BENCH_OPEN_MONITOR";
/// The file to which a profiled worker appends its samples: see sample_file.h.
inline constexpr const char* sample_file_variable = "BENCH_SAMPLE_FILE";
/// The directory of a revision's sources and build tree, whose path differs between the variants of `diff`.
inline constexpr const char* revision_variable = "BENCH_REVISION_DIRECTORY";
/// What stands for that directory in debug information, so that equal sources give equal files.
inline constexpr const char* revision_debug_directory = "/revision";
/// The plugin's path, if it is a program.
inline constexpr const char* program_variable = "BENCH_PROGRAM";
/// The directory in which the plugin is loaded and run.
inline constexpr const char* directory_variable = "BENCH_WORKING_DIRECTORY";
/// Text that precedes the name of each of the plugin's scenarios.
inline constexpr const char* name_prefix_variable = "BENCH_NAME_PREFIX";

/// The run-time linker's variables differ between a worker and the programs that it starts.
/// `BENCH_CHILD_<NAME>` holds the value of NAME for child processes; an empty value unsets NAME.
inline constexpr const char* child_variable_prefix = "BENCH_CHILD_";

}  // namespace host::protocol
