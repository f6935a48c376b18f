#include "binary/movable_code.hpp"

#include <random>

#include "binary/code_graph.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("a damaged ELF file has no layouts, or layouts of a bounded size") {
  const std::string plugin = test::read_file(test::get_build_path("tests/lib/checksum.so"));
  SKIP_UNLESS(host::MovableCode::analyze(plugin).has_value(), "this architecture or linker gives no layouts");
  std::mt19937 random(1);
  int rejected_count = 0;
  for (int repetition = 0; repetition < 2000; ++repetition) {
    std::string damaged = plugin;
    for (int edit = 0; edit < 30; ++edit) damaged[random() % damaged.size()] = static_cast<char>(random());
    if (repetition % 10 == 0) damaged.resize(random() % damaged.size());
    const auto code = host::MovableCode::analyze(damaged);
    rejected_count += code ? 0 : 1;
    if (code) REQUIRE(code->make_layout(code->place_blocks(1)).size() < 2 * plugin.size() + (32 << 10));
  }
  CHECK(rejected_count > 0);
  CHECK(rejected_count < 2000);
}

TEST_CASE("a damaged ELF file has no code graph, or one whose edges lead to nodes") {
  const std::string plugin = test::read_file(test::get_build_path("tests/lib/checksum.so"));
  SKIP_UNLESS(!host::build_code_graph({{"plugin", plugin}}, "").files.empty(), "this architecture has no code graphs");
  std::mt19937 random(1);
  std::size_t graph_count = 0;
  for (int repetition = 0; repetition < 500; ++repetition) {
    std::string damaged = plugin;
    for (int edit = 0; edit < 30; ++edit) damaged[random() % damaged.size()] = static_cast<char>(random());
    const host::CodeGraph graph = host::build_code_graph({{"plugin", damaged}}, "");
    graph_count += graph.files.size();
    REQUIRE(std::ranges::all_of(graph.nodes, [&](const host::CodeNode& node) {
      return std::ranges::all_of(node.edges,
                                 [&](const host::CodeEdge& edge) { return edge.target < graph.nodes.size(); });
    }));
  }
  CHECK(graph_count > 0);
}
