#pragma once
// Digests of the part of a build that a scenario uses, which do not depend on where the linker put it.

#include <optional>

#include "binary/code_graph.hpp"

namespace host {

/// Whether each node of a graph is a member.
using NodeSet = std::vector<bool>;

/// Returns `executed`, and every function that it could call: directly, or through an address that its code or data
/// holds. Start-up code holds the address of each scenario's entry only to register it, so that does not count.
[[nodiscard]] NodeSet find_reachable_functions(const CodeGraph& graph, NodeSet executed);

struct CodeDigest {
  std::string content;
  std::vector<std::uint64_t> placements;  ///< By file: a hash of the addresses of its nodes that `content` covers.
};

/// Hashes the members of `nodes` and the data that they refer to. Of another function, it hashes only that there is a
/// reference. Returns std::nullopt if that covers a function which could not be decoded.
[[nodiscard]] std::optional<CodeDigest> compute_code_digest(const CodeGraph& graph, const NodeSet& nodes);

}  // namespace host
