#pragma once

#include <string>

namespace retrieval {

/// Serves a store's viewer and JSON routes on 127.0.0.1, until the process is ended. Port 0 takes a free one.
/// Prints the address on a line of standard output once it accepts connections.
void serve(const std::string& file, int port);

}  // namespace retrieval
