#include "binary/code_identity.hpp"

#include <algorithm>

#include "platform/files.hpp"

namespace host {
namespace {

std::vector<NodeIndex> list_members(const NodeSet& nodes) {
  std::vector<NodeIndex> members;
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    if (nodes[index]) members.push_back(index);
  }
  return members;
}

/// Returns true if a trace records each use of the edge's target.
bool leads_to_entry(const CodeGraph& graph, const CodeEdge& edge) {
  return graph.nodes[edge.target].is_function() && edge.offset == 0;
}

/// Marks what `pending` leads to in `visited`.
void visit_edges(const CodeGraph& graph, std::vector<NodeIndex> pending, bool enters_scenarios, NodeSet& visited) {
  while (!pending.empty()) {
    const CodeNode& node = graph.nodes[pending.back()];
    pending.pop_back();
    for (const CodeEdge& edge : node.edges) {
      const bool is_registration = graph.nodes[edge.target].is_scenario_entry && !edge.is_call && !enters_scenarios;
      if (visited[edge.target] || is_registration) continue;
      visited[edge.target] = true;
      pending.push_back(edge.target);
    }
  }
}

}  // namespace

NodeSet find_reachable_functions(const CodeGraph& graph, NodeSet executed) {
  const std::vector<NodeIndex> members = list_members(executed);
  std::vector<NodeIndex> entries = members;
  std::erase_if(entries, [&](NodeIndex index) { return !graph.nodes[index].is_scenario_entry; });
  NodeSet visited(executed.size());
  visit_edges(graph, std::move(entries), true, visited);
  visit_edges(graph, members, false, visited);
  for (const NodeIndex index : list_members(visited)) {
    if (graph.nodes[index].is_function()) executed[index] = true;
  }
  return executed;
}

// Nodes are numbered in an order that depends on their content alone, and an edge is hashed as its target's number.
std::optional<CodeDigest> compute_code_digest(const CodeGraph& graph, const NodeSet& nodes) {
  std::vector<NodeIndex> order = list_members(nodes);
  std::ranges::stable_sort(order, {}, [&](NodeIndex index) { return graph.nodes[index].hash; });
  std::vector<std::uint32_t> numbers(graph.nodes.size());  // From 1.
  for (std::uint32_t position = 0; position < order.size(); ++position) numbers[order[position]] = position + 1;

  CodeDigest digest{.placements = std::vector<std::uint64_t>(graph.files.size())};
  std::vector<std::uint64_t> words;
  for (std::size_t position = 0; position < order.size(); ++position) {
    constexpr std::uint64_t hash_multiplier = 0x9E3779B97F4A7C15;
    const CodeNode& node = graph.nodes[order[position]];
    if (node.kind == CodeNode::Kind::undecoded_function) return std::nullopt;
    digest.placements[node.file] = (digest.placements[node.file] + node.address) * hash_multiplier;
    words.insert(words.end(), {node.hash, node.edges.size()});
    for (const CodeEdge& edge : node.edges) {
      if (numbers[edge.target] == 0 && !leads_to_entry(graph, edge)) {
        order.push_back(edge.target);
        numbers[edge.target] = static_cast<std::uint32_t>(order.size());
      }
      words.insert(words.end(), {numbers[edge.target], static_cast<std::uint64_t>(edge.offset)});
    }
  }
  digest.content = compute_sha256_hex({reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
  return digest;
}

}  // namespace host
