#pragma once
// Tracks which files this process reads and writes for the user, so that no output replaces an input.

#include <string>

namespace host {

/// Each throws an InputError if the same file, under any name, has the other role. The order does not matter.
void register_input(const std::string& path);
void register_output(const std::string& path);

}  // namespace host
