#include <random>

#include "analysis/fake_runs.hpp"
#include "hardware_counters/hardware_counter.hpp"
#include "model/instruction_counting.hpp"
#include "model/result_redaction.hpp"
#include "platform/files.hpp"
#include "profile/assembly_diff.hpp"
#include "profile/code_module.hpp"
#include "profile/cost_comparison.hpp"
#include "profile/function_name.hpp"
#include "profile/sample_file.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace {

/// Each stack's cost in each block is a Poisson count with that stack's mean.
host::CostProfile draw_cost_profile(const std::vector<double>& means, int block_count, std::mt19937_64& generator) {
  host::CostProfile profile;
  for (int block = 0; block < block_count; ++block) {
    auto& costs = profile.blocks.emplace_back();
    for (host::StackId stack = 0; stack < means.size(); ++stack) {
      const double count = std::poisson_distribution<int>(means[stack] / block_count)(generator);
      costs[stack] = {count, count};
    }
  }
  return profile;
}

host::Run make_counted_run(double count, host::InstructionCounter counter, const std::string& cpu) {
  host::Result result = test::make_fake_result("a", 1000);
  result.counters = {{"instructions", count}};
  host::set_instruction_counter(result, counter);
  host::Run run = test::make_fake_run({result}, "thresholds: {time: off, instructions: 1%}");
  run.environment.set("cpu", cpu);
  return run;
}

}  // namespace

TEST_CASE("chance names a function in about one profile of a hundred, and a real increase nearly always") {
  const int block_count = GENERATE(2, 50);
  std::mt19937_64 generator(1);
  const std::vector<double> means{1000, 800, 500, 300, 200, 100, 50, 50};
  std::vector<double> slower_means = means;
  slower_means[3] += 200;
  const auto compare_draws = [&](const std::vector<double>& current) {
    const host::CostProfile base = draw_cost_profile(means, block_count, generator);
    return host::compare_costs(base, draw_cost_profile(current, block_count, generator),
                               [](host::StackId stack) { return stack; }, {});
  };
  int false_count = 0;
  int found_count = 0;
  for (int trial = 0; trial < 200; ++trial) {
    false_count += std::ranges::any_of(compare_draws(means), &host::CostChange::is_significant) ? 1 : 0;
    const auto changes = compare_draws(slower_means);
    found_count += std::ranges::find(changes, 3U, &host::CostChange::group)->is_significant ? 1 : 0;
  }
  CHECK(false_count <= 6);
  CHECK(found_count >= 180);
}

TEST_CASE("a function's name loses its types, parameters and clone suffix") {
  using host::simplify_function_name;
  CHECK(simplify_function_name("_ZN4json10skip_spaceEPKc") == "json::skip_space");
  CHECK(simplify_function_name("_ZN4json12_GLOBAL__N_15parseEv.cold") == "json::parse");
  CHECK(simplify_function_name("_ZNKSt6vectorIiSaIiEE4sizeEv") == "std::vector::size");
  CHECK(simplify_function_name("_Z3maxIiET_S0_S0_") == "max");
  CHECK(simplify_function_name("_ZZ3runiENKUliE_clEi") == "run::{lambda#1}::operator()");
  CHECK(simplify_function_name("_ZN1AltERKS_") == "A::operator<");
  CHECK(simplify_function_name("_Znam") == "operator new[]");
  CHECK(simplify_function_name("adler32.constprop.0") == "adler32");
  CHECK(simplify_function_name("emit<true>") == "emit");
}

TEST_CASE("an inserted loop does not renumber the labels of an assembly diff") {
  const std::vector<host::Instruction> base{{0, "mov eax, 0x1"}, {5, "dec edi"}, {7, "jnz ", 1}, {9, "ret"}};
  const std::vector<host::Instruction> current{{0, "pause"},   {2, "jb ", 0},   {4, "mov eax, 0x1"},
                                               {9, "dec edi"}, {11, "jnz ", 3}, {13, "ret"}};
  CHECK(host::diff_instructions(base, current) ==
        host::Names{"+.L1:", "+  pause", "+  jb .L1", "   mov eax, 0x1", " .L2:", "   dec edi", "   jnz .L2", " ..."});
}

TEST_CASE("damaged ELF files, debug information and sample files are read without a crash") {
  const test::TempDir directory;
  const std::string original = host::read_file(test::get_build_path("tests/lib/checksum.so"));
  std::mt19937_64 generator(1);
  std::size_t located_count = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string content = trial % 10 == 9 ? original.substr(0, generator() % original.size()) : original;
    for (int change = 0; change < 3 * trial; ++change)
      content[generator() % content.size()] = static_cast<char>(generator());
    host::CodeModule module({directory.write("damaged.so", content), "plugin"});
    const host::Symbol* entry = module.get_symbols().find_symbol_by_name("bench_plugin_entry");
    if (entry == nullptr) continue;
    (void)host::disassemble_symbol(module.get_symbols(), *entry);
    const auto& frames = module.resolve_address(entry->address, module.get_available_detail());
    located_count += frames.at(0).function.file.ends_with("checksum.c") ? 1 : 0;
  }
  CHECK(located_count > 0);
  const auto make_translator = [](const std::string& /*path*/) {
    return [](std::uint64_t address) { return host::CodeAddress{0, address}; };
  };
  CHECK_THROWS_AS(host::parse_sample_file(std::string(200, '\x7f'), make_translator), std::range_error);
}

TEST_CASE("a cause is redacted") {
  host::Redactor redactor;
  redactor.add("hunter2-9f8a7b6c5d4e");
  const host::Cause cause{.functions = {{"parse", "/home/hunter2-9f8a7b6c5d4e/lex.cpp:4"}},
                          .limitation = "it last printed hunter2-9f8a7b6c5d4e"};
  const host::Cause redacted = host::redact_cause(cause, redactor);
  CHECK(redacted.functions.at(0).location == "/home/***/lex.cpp:4");
  CHECK(redacted.limitation == "it last printed ***");
}

TEST_CASE("callgrind's counts are compared across machines, and never with hardware's") {
  using enum host::InstructionCounter;
  const auto compare_counts = [](const host::Run& base, const host::Run& run) {
    return test::evaluate_comparison(base, run);
  };
  const host::Run base = make_counted_run(1000, callgrind, "first");
  CHECK(compare_counts(base, make_counted_run(1005, callgrind, "second")).outcome == host::Outcome::passed);
  CHECK(compare_counts(base, make_counted_run(1020, callgrind, "second")).get_verdict("instructions") ==
        host::Verdict::regressed);
  const auto mixed = compare_counts(base, make_counted_run(1000, hardware, "first"));
  CHECK(mixed.get_verdict("instructions") == host::Verdict::incomparable);
  CHECK(mixed.outcome != host::Outcome::passed);
  CHECK(compare_counts(make_counted_run(1000, hardware, "first"), make_counted_run(1000, hardware, "second")).outcome !=
        host::Outcome::passed);
}

TEST_CASE("a gate on instructions that neither run has does not pass") {
  const host::Run run =
      test::make_fake_run({test::make_fake_result("a", 1000)}, "thresholds: {time: off, instructions: 1%}");
  CHECK(test::evaluate_comparison(run, run).outcome == host::Outcome::unmeasured);
}

TEST_CASE("a hybrid CPU has an event for each kind of core, or none") {
  const test::TempDir sources;
  sources.write("software/type", "1\n");
  sources.write("cpu_core/type", "4\n");
  sources.write("cpu_core/cpus", "0-7\n");
  CHECK(hardware_counters::list_event_configs(1, sources.path()) == std::vector<std::uint64_t>{1});
  sources.write("cpu_atom/cpus", "8-15\n");
  CHECK(hardware_counters::list_event_configs(1, sources.path()).empty());
  sources.write("cpu_atom/type", "10\n");
  CHECK(hardware_counters::list_event_configs(1, sources.path()) ==
        std::vector<std::uint64_t>{0x4'0000'0001, 0xA'0000'0001});
}
