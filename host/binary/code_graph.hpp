#pragma once
// The functions and data objects of a build, and the references between them. A node's hash leaves out every address,
// so it is the same wherever the linker put the node and its targets.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace host {

using NodeIndex = std::uint32_t;

struct CodeEdge {
  NodeIndex target = 0;
  std::int64_t offset = 0;  ///< From the target's start.
  bool is_call = false;
};

struct CodeNode {
  enum class Kind : std::uint8_t {
    function,
    undecoded_function,  ///< Its edges are incomplete.
    fragment,            ///< Code that is not entered at its start, so a trace cannot show whether it ran.
    data,
  };

  Kind kind = Kind::data;
  std::uint32_t file = 0;
  std::uint64_t address = 0;
  std::uint64_t hash = 0;
  std::vector<CodeEdge> edges;
  bool is_scenario_entry = false;  ///< A function whose last parameter is a scenario's context.

  [[nodiscard]] bool is_function() const { return kind == Kind::function || kind == Kind::undecoded_function; }
};

struct GraphFile {
  std::string path;                        ///< Within the build.
  std::vector<NodeIndex> traceable_nodes;  ///< The functions whose first `traced_entry_bytes` can be replaced.
  std::vector<NodeIndex> root_nodes;       ///< What always counts as used: other functions, and thread-local data.
};

struct CodeGraph {
  std::vector<GraphFile> files;
  std::vector<CodeNode> nodes;
};

/// The bytes at a function's entry that tracing replaces, with one store.
inline constexpr std::uint64_t traced_entry_bytes = 8;

struct GraphSource {
  std::string path;
  std::string_view content;
};

/// Leaves out a file that is stripped, damaged, not position-independent, or not for x86-64. `ignored_text`, if not
/// empty, is left out of the hashes of data.
[[nodiscard]] CodeGraph build_code_graph(const std::vector<GraphSource>& sources, std::string_view ignored_text);

}  // namespace host
