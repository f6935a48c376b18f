#pragma once
// The parts of a fingerprint that come from the build.

#include "binary/code_identity.hpp"
#include "measure/snapshot.hpp"

namespace host {

/// What one process executed.
struct ExecutedCode {
  std::shared_ptr<const CodeGraph> graph;
  NodeSet nodes;
  Names traced_files;  ///< Of any other file of the build, all counts as executed.
};

/// Returns the digest of `text` in the length that a fingerprint has.
[[nodiscard]] std::string compute_short_digest(std::string_view text);

/// Returns `Fingerprint::build`, which does not depend on the plugin's name or on archived inputs.
[[nodiscard]] std::string compute_build_fingerprint(const Build& build);

/// Sets `code` and `placement`, or clears them if some of the code is not understood.
void set_code_fingerprint(Fingerprint& fingerprint, const Snapshot& snapshot, const ExecutedCode& executed);

}  // namespace host
