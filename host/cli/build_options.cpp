#include "cli/build_options.hpp"

#include "cli/options.hpp"

namespace host::cli {

Options make_build_options() {
  return {{"config", "FILE", "Thresholds, sampling and build settings (default: bench.yaml at the root, if any)"},
          {"target", "NAME", "Only this benchmark target", true},
          {"cmake-arg", "ARG", "Configure both revisions with this argument", true},
          {"source-directory", "DIR", "The directory of the top CMakeLists.txt, from the repository's root"},
          {"args", "TEXT", "The arguments of the benchmark programs"},
          {"working-directory", "DIR", "Where the benchmarks run: absolute, or from each revision's root"}};
}

DiffRequest read_diff_request(const Invocation& invocation, const std::filesystem::path& root) {
  DiffRequest request{read_recording_request(invocation),
                      invocation.operands,
                      {.source_directory = invocation.get_text("source-directory"),
                       .cmake_arguments = invocation.get_all("cmake-arg")}};
  request.run.sources = invocation.get_all("config");
  if (request.run.sources.empty() && std::filesystem::exists(root / "bench.yaml"))
    request.run.sources = {root / "bench.yaml"};
  request.run.history_path = get_history_path(invocation, HistoryUse::external);
  for (const std::string& name : invocation.get_all("target")) request.build.targets.push_back({name});
  if (invocation.has_option("args")) request.build.target_defaults.arguments = invocation.get_text("args");
  if (invocation.has_option("working-directory"))
    request.build.target_defaults.working_directory = invocation.get_text("working-directory");
  return request;
}

}  // namespace host::cli
