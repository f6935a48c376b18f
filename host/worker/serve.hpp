#pragma once

#include <string>

namespace host::worker {

/// Handles the host's Start request: describes a plugin, or runs one round of one scenario. Then exits.
[[noreturn]] void serve(const std::string& scratch_directory, int supervisor_socket);

enum class PluginKind : bool { library, program };

/// The two halves of `serve`, between which a program's static constructors run.
void receive_start_request(const std::string& scratch_directory, int supervisor_socket);
[[noreturn]] void run_plugin(PluginKind kind);

}  // namespace host::worker
