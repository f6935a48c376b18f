#pragma once
// A suite's `main` runs when its plugin is loaded, and a scenario runs inside its call of RunSpecifiedBenchmarks.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "filter.hpp"
#include "instance.hpp"
#include "reporters.hpp"

// The plugin's own `main`, never the worker's; null if it has none. C++ cannot name that function in any other way.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] int bench_detail_main(int, char**, char**) __asm__("main");

namespace benchmark {
namespace internal {

struct Program {
  Remarks remarks;
  std::map<std::string, int> occurrences;
  std::vector<std::string> words{"benchmark"};
  std::vector<char*> argv;
  std::string filter;
  TimeUnit unit = kNanosecond;
  bool has_run = false;
};

[[gnu::visibility("hidden")]] inline Program& program() {
  static auto* const instance = new Program;
  return *instance;
}

}  // namespace internal

inline void RegisterMemoryManager(MemoryManager* manager) {
  if (manager != nullptr)
    internal::program().remarks.notes.push_back("MemoryManager is ignored: see the counter allocations");
}

inline void RegisterProfilerManager(ProfilerManager* manager) {
  if (manager != nullptr)
    internal::program().remarks.notes.push_back("ProfilerManager is ignored: use `bench-host profile`");
}

/// The version of the interface that this header follows.
inline std::string GetBenchmarkVersion() {
  return "v1.10.0";
}

inline std::int32_t GetBenchmarkVerbosity() {
  return 0;
}

inline void PrintDefaultHelp() {}

/// Takes the original's own flags out of the arguments.
inline void Initialize(int* argc, char** argv, void (* /*help*/)() = PrintDefaultHelp) {
  if (argc == nullptr || argv == nullptr || *argc < 2) return;
  const auto is_flag = [](const char* word) { return std::strncmp(word, "--benchmark_", 12) == 0; };
  const auto kept = static_cast<int>(std::remove_if(argv + 1, argv + *argc, is_flag) - argv);
  if (*argc != kept) {
    *argc = kept;
    internal::program().remarks.notes.push_back("the --benchmark_ flags are ignored: bench-host's options decide");
  }
}

inline bool ReportUnrecognizedArguments(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) std::fprintf(stderr, "unrecognised argument: %s\n", argv[i]);
  return argc > 1;
}

inline void SetBenchmarkFilter(std::string filter) {
  internal::program().filter = std::move(filter);
}

inline std::string GetBenchmarkFilter() {
  return internal::program().filter;
}

/// Makes a scenario of each registered case that `filter` selects, and returns their count. A case that an earlier call
/// also selected becomes another scenario, because `main` may have changed its data.
inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter* display = nullptr, BenchmarkReporter* file = nullptr,
                                          const std::string& filter = GetBenchmarkFilter()) {
  internal::Program& program = internal::program();
  if (display != nullptr || file != nullptr)
    program.remarks.notes.push_back("reporters are ignored: use --format or --output");
  bench_detail::Registry& registry = bench_detail::registry();
  if (registry.host == nullptr) {
    std::fputs("This build of the benchmarks runs only under bench-host.\n", stderr);
    return 0;
  }
  const internal::NameFilter name_filter(filter);
  if (!name_filter.is_valid()) registry.error = "the filter \"" + filter + "\" is not a valid regular expression";
  const std::size_t earlier_count = registry.scenarios.size();
  for (Benchmark* family : internal::families()) {
    for (internal::Instance* instance : internal::Instance::all_of(*family, program.remarks)) {
      if (name_filter.matches(instance->name())) {
        registry.scenarios.push_back(instance->scenario(++program.occurrences[instance->name()]));
      } else {
        delete instance;
      }
    }
  }
  program.has_run = true;
  registry.host->offer(bench_detail::plugin_table());
  return registry.scenarios.size() - earlier_count;
}

inline std::size_t RunSpecifiedBenchmarks(const std::string& filter) {
  return RunSpecifiedBenchmarks(nullptr, nullptr, filter);
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter* display, const std::string& filter) {
  return RunSpecifiedBenchmarks(display, nullptr, filter);
}

inline void AddCustomContext(const std::string& key, const std::string& value) {
  internal::program().remarks.context.emplace(key, value);
}

inline void SetDefaultTimeUnit(TimeUnit unit) {
  internal::program().unit = unit;
}

inline TimeUnit GetDefaultTimeUnit() {
  return internal::program().unit;
}

inline void Shutdown() {}

/// Fresh processes with random addresses are how bench-host averages layout out.
inline void MaybeReenterWithoutASLR(int /*argc*/, char** /*argv*/) {}

namespace internal {

/// `main` gets the words of the variable BENCH_ARGS as its arguments; or its lines, if it has a line break.
[[gnu::visibility("hidden")]] inline void run_program() {
  if (bench_detail_main == nullptr) {
    RunSpecifiedBenchmarks();
    return;
  }
  Program& self = program();
  const char* typed = std::getenv("BENCH_ARGS");
  const char* separator = typed != nullptr && std::strchr(typed, '\n') != nullptr ? "\n" : " ";
  for (const char* rest = typed != nullptr ? typed : ""; *(rest += std::strspn(rest, separator)) != '\0';) {
    self.words.emplace_back(rest, std::strcspn(rest, separator));
    rest += self.words.back().size();
  }
  for (std::string& word : self.words) self.argv.push_back(&word[0]);  // NOLINT(readability-container-data-pointer)
  self.argv.push_back(nullptr);
  const int status = bench_detail_main(static_cast<int>(self.words.size()), self.argv.data(), environ);
  if (self.has_run) return;
  bench_detail::registry().error =
      "its main returned " + std::to_string(status) +
      " without calling RunSpecifiedBenchmarks; the variable BENCH_ARGS gives it arguments";
}

[[gnu::visibility("hidden")]] inline const bool program_runs_at_load = bench_detail::at_load(run_program);

}  // namespace internal
}  // namespace benchmark
