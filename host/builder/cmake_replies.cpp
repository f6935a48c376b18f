#include "builder/cmake_replies.hpp"

#include <algorithm>

#include "json/json.hpp"
#include "model/error.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

Value read_reply_file(const fs::path& build_directory, const std::string& name) {
  return parse_json(read_file(build_directory / ".cmake/api/v1/reply" / name));
}

Value read_reply(const fs::path& build_directory, const char* kind) {
  std::string index;  // The newest has the greatest name.
  for (const auto& entry : fs::directory_iterator(build_directory / ".cmake/api/v1/reply")) {
    if (const std::string name = entry.path().filename(); name.starts_with("index-")) index = std::max(index, name);
  }
  return read_reply_file(build_directory,
                         read_reply_file(build_directory, index).at("reply").at(kind).at("jsonFile").get_text());
}

InputError make_reply_error(const fs::path& build_directory, const std::exception& cause) {
  return InputError{"cannot read CMake's description of " + build_directory.string() + ": " + cause.what()};
}

bool includes_header(const Value& target, const fs::path& source_directory, const Names& headers) {
  return std::ranges::any_of(target["sources"].items, [&](const Value& source) {
    const fs::path path = source_directory / source.at("path").get_text();
    const std::string text = fs::is_regular_file(path) ? read_file(path) : "";
    return std::ranges::any_of(headers,
                               [&](const std::string& header) { return text.find(header) != std::string::npos; });
  });
}

bool is_benchmark_target(const Value& target, const fs::path& source_directory, const fs::path& build_directory) {
  // A dependency's benchmarks are not the project's, nor are Google Benchmark's own tests.
  const fs::path directory = source_directory / target.at("paths").at("source").get_text();
  if (directory.native().starts_with(build_directory.native() + "/") ||
      fs::exists(directory / "../src/benchmark_register.cc"))
    return false;
  if (target.at("type").get_text() != "EXECUTABLE") {
    for (const Value& group : target["compileGroups"].items) {
      for (const Value& definition : group["defines"].items) {
        if (definition.at("define").get_text().starts_with("BENCH_BUILD_FLAGS=")) return true;
      }
    }
    return target.at("type").get_text() == "MODULE_LIBRARY" &&
           includes_header(target, source_directory, {"<bench/bench.hpp>", "<bench/abi.h>"});
  }
  return std::ranges::any_of(target["link"]["commandFragments"].items,
                             [](const Value& fragment) {
                               return any_glob_matches({"*-lbenchmark", "*-lbenchmark_main", "*-lbenchmark *",
                                                        "*libbenchmark.*", "*libbenchmark_main.*"},
                                                       fragment.at("fragment").get_text());
                             }) ||
         includes_header(target, source_directory, {"benchmark/benchmark.h", "benchmark/registration.h"});
}

/// A test that runs the benchmark with arguments or in a directory of its own shows how the project starts it.
void apply_test_settings(const fs::path& build_directory, std::vector<BuildTarget>& targets) {
  const CommandOutput output = capture_command({"ctest", "--test-dir", build_directory, "--show-only=json-v1"});
  if (!output.succeeded || !output.output.starts_with('{')) return;
  const Value reply = parse_json(output.output);
  for (const Value& test : reply["tests"].items) {
    const std::vector<Value>& command = test["command"].items;
    const auto target = command.empty()
                            ? targets.end()
                            : std::ranges::find(targets, fs::path(command[0].get_text()), &BuildTarget::path);
    if (target == targets.end() || target->arguments) continue;
    target->arguments.emplace();
    for (auto argument = command.begin() + 1; argument != command.end(); ++argument) {
      if (!argument->get_text().starts_with("--benchmark_")) *target->arguments += argument->get_text() + "\n";
    }
    for (const Value& property : test["properties"].items) {
      if (property.at("name").get_text() == "WORKING_DIRECTORY")
        target->working_directory = property.at("value").get_text();
    }
  }
}

}  // namespace

void request_cmake_replies(const fs::path& build_directory) {
  for (const char* kind : {"codemodel-v2", "cache-v2"}) write_file(build_directory / ".cmake/api/v1/query" / kind, "");
}

std::vector<BuildTarget> read_cmake_targets(const fs::path& build_directory) try {
  const Value model = read_reply(build_directory, "codemodel-v2");
  const fs::path source_directory = model.at("paths").at("source").get_text();
  std::vector<BuildTarget> targets;
  for (const Value& reference : model.at("configurations").get_list().at(0).at("targets").get_list()) {
    const Value target = read_reply_file(build_directory, reference.at("jsonFile").get_text());
    if (!contains({"EXECUTABLE", "MODULE_LIBRARY", "SHARED_LIBRARY"}, target.at("type").get_text())) continue;
    targets.push_back(
        {{target.at("name").get_text()},
         (build_directory / target.at("artifacts").get_list().at(0).at("path").get_text()).lexically_normal(),
         is_benchmark_target(target, source_directory, build_directory)});
  }
  apply_test_settings(build_directory, targets);
  return targets;
} catch (const std::exception& error) {
  throw make_reply_error(build_directory, error);
}

Names list_disabled_options(const fs::path& build_directory) try {
  Names names;
  const Value cache = read_reply(build_directory, "cache-v2");
  for (const Value& entry : cache.at("entries").get_list()) {
    const std::string& value = entry.at("value").get_text();
    if (entry.at("type").get_text() == "BOOL" && (value.empty() || value == "0" || parse_bool(value) == false))
      names.push_back(entry.at("name").get_text());
  }
  return names;
} catch (const std::exception& error) {
  throw make_reply_error(build_directory, error);
}

}  // namespace host
