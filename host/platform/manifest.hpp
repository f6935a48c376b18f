#pragma once
// The list of a build's files.

#include <string>
#include <vector>

#include "model/run.hpp"

namespace host {

/// The digest of a build with these files, which are sorted by path.
[[nodiscard]] std::string compute_manifest_digest(const std::vector<BuildFile>& files);

/// Throws an InputError if a file would lie outside the build's directory, or the list is not the one that was
/// digested.
void check_manifest(const Build& build, const SourceLocation& location);

}  // namespace host
