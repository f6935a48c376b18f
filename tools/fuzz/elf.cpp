// Any bytes, as a plugin's file: it is left as it is, or gets layouts whose blocks do not overlap, and a code digest.

#include "binary/elf.hpp"

#include "binary/code_identity.hpp"
#include "binary/movable_code.hpp"
#include "harness.hpp"

using namespace host;

void fuzz(std::string_view input) {
  (void)parse_elf(input);
  if (const auto code = MovableCode::analyze(input)) {
    (void)code->make_layout(code->place_blocks(1));
    std::uint64_t end_address = 0;
    for (const MovedBlock& block : code->list_moved_blocks(1)) {
      require(block.address >= end_address);
      end_address = block.address + block.size_bytes;
    }
  }
  const CodeGraph graph = build_code_graph({{"plugin.so", input}}, "");
  NodeSet executed(graph.nodes.size());
  for (std::size_t index = 0; index < executed.size(); index += 2) executed[index] = true;
  (void)compute_code_digest(graph, find_reachable_functions(graph, executed));
}
