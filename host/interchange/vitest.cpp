// Vitest's benchmark files, and the tinybench results that they are made of.

#include <fmt/format.h>

#include <span>

#include "interchange/result_building.hpp"
#include "interchange/tool_readers.hpp"

namespace host {
namespace {

const Value& get_task_result(const Value& task) {
  return task["result"].is_map() ? task["result"] : task;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

bool is_task(const Value& task) {
  const Value& task_result = get_task_result(task);
  return task_result["latency"].find("mean") != nullptr ||
         (task_result.find("mean") != nullptr && task_result.find("hz") != nullptr);
}

std::string join_name_path(Names parts) {
  std::erase(parts, "");
  return join(parts, " > ");
}

/// Since tinybench 3 the metrics are under `latency`; before, they were at the top.
Result read_benchmark_result(const std::string& name, const Value& task) {
  const Value& task_result = get_task_result(task);
  const std::string& state = task_result["state"].get_text_or_empty();
  if (const Value& error = task_result["error"]; !error.is_null() || state == "errored") {
    const std::string message = error.is_map() ? error["message"].get_text_or_empty() : error.spelling();
    return make_unmeasured_result(name, Status::error, message.empty() ? "it threw an error" : message);
  }
  if (state.starts_with("aborted") || task_result["aborted"].get_bool_or(false))
    return make_unmeasured_result(name, Status::error, "it was aborted");
  if (state == "started") return make_unmeasured_result(name, Status::error, "it did not finish");
  if (task["fromStore"].get_bool_or(false))
    return make_unmeasured_result(name, Status::skipped, "it is a stored result of an earlier run");
  if (state == "not-started") return make_unmeasured_result(name, Status::skipped, "it was not started");

  const Value& latency = task_result["latency"].is_map() ? task_result["latency"] : task_result;
  const double count =
      read_figure(latency[latency.find("samplesCount") != nullptr ? "samplesCount" : "sampleCount"], "", name);
  if (count == 0) return make_unmeasured_result(name, Status::error, "it has no samples");
  Result result = make_timed_result(name, read_figure(latency["mean"], "ms", name), count);
  add_duration(result, "p50", latency.find("p50") != nullptr ? latency["p50"] : latency["median"], "ms");
  for (const char* metric : {"p75", "p99", "max"}) add_duration(result, metric, latency[metric], "ms");
  return result;
}

void add_tasks(Run& run, const std::string& group, const Value& tasks) {
  for (const Value& task : tasks.items) {
    const std::string& name = task["name"].get_text_or_empty().empty() ? task.key : task["name"].get_text_or_empty();
    run.get_results().push_back(read_benchmark_result(join_name_path({group, name.empty() ? "task" : name}), task));
  }
}

/// Returns for each test file the shortest end of its path that no other has. The rest differs between machines.
Names list_short_paths(const Value& files) {
  Names paths;
  for (const Value& file : files.items) std::ranges::replace(paths.emplace_back(file["name"].spelling()), '\\', '/');
  Names sorted;  // Reversed, so that paths with a common end are adjacent.
  for (const std::string& path : paths) sorted.emplace_back(path.rbegin(), path.rend());
  std::ranges::sort(sorted);
  for (std::string& path : paths) {
    const std::string reversed(path.rbegin(), path.rend());
    const auto [first, last] = std::ranges::equal_range(sorted, reversed);
    const auto get_common_length = [&](const std::string& other) {
      return static_cast<std::size_t>(std::ranges::mismatch(reversed, other).in1 - reversed.begin());
    };
    const std::size_t common_length = std::max(first != sorted.begin() ? get_common_length(first[-1]) : 0,
                                               last != sorted.end() ? get_common_length(*last) : 0);
    path.erase(0, path.size() - std::min(reversed.find('/', common_length), path.size()));
  }
  return paths;
}

std::string get_first_line(const std::string& text) {
  return text.substr(0, text.find('\n'));
}

void add_failed_check(Run& run, std::size_t first_index, const std::string& name, const std::string& detail) {
  for (Result& result : std::span(run.get_results()).subspan(first_index))
    merge_check(result.metadata.checks, name, false, detail);
}

/// One file of the JSON reporter, in which a test holds benchmarks and a benchmark holds tasks.
void add_test_file(Run& run, const Value& file, const std::string& name) {
  const std::size_t first_file_result = run.get_results().size();
  std::vector<Result> failures;  // Of the tests that measured nothing.
  bool has_failed_test = false;
  for (const Value& test : file["assertionResults"].items) {
    const std::size_t first_test_result = run.get_results().size();
    for (const Value& benchmark : test["benchmarks"].items)
      add_tasks(run, join_name_path({name, benchmark["name"].get_text_or_empty()}), benchmark["tasks"]);
    if (test["status"].get_text_or_empty() != "failed") continue;
    has_failed_test = true;
    const std::vector<Value>& messages = test["failureMessages"].items;
    const Result failure =
        make_unmeasured_result(join_name_path({name, test["fullName"].get_text_or_empty()}), Status::error,
                               messages.empty() ? "it failed" : get_first_line(messages.front().get_text_or_empty()));
    add_failed_check(run, first_test_result, "its test passes", failure.message);
    if (first_test_result == run.get_results().size()) failures.push_back(failure);
  }
  // An error while loading the file, in a hook, or a worker's crash.
  if (!has_failed_test && file["status"].get_text_or_empty() == "failed") {
    const std::string message = get_first_line(file["message"].get_text_or_empty());
    failures.push_back(make_unmeasured_result(name, Status::error, message.empty() ? "it failed" : message));
  }
  if (run.get_results().size() == first_file_result) {
    run.get_results().insert(run.get_results().end(), failures.begin(), failures.end());
  } else if (!failures.empty()) {
    add_failed_check(run, first_file_result, "its test file passes",
                     fmt::format("{}: {}", failures.front().scenario, failures.front().message));
  }
}

}  // namespace

std::optional<Run> read_vitest(const Value& document) {
  Run run{{.name = "vitest"}};
  const Value& files = document["files"];
  if (files.is_list() && (files.items.empty() || files.items.front().find("groups") != nullptr)) {
    for (const Value& file : files.items) {
      for (const Value& group : file["groups"].items)
        add_tasks(run, group["fullName"].get_text_or_empty(), group["benchmarks"]);
    }
    return run;
  }
  if (const Value* tests = document.find("testResults")) {
    constexpr double max_timestamp_ms = 0x1p50;
    run.started_ms =
        static_cast<std::int64_t>(std::clamp(document["startTime"].get_number_or(0), 0.0, max_timestamp_ms));
    // Before Vitest 1.6, this was a map of suites.
    const Names paths = list_short_paths(*tests);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const Value& each = tests->items[i];
      tests->is_map() ? add_tasks(run, each.key, each) : add_test_file(run, each, paths[i]);
    }
    const auto has_failed = [](const Result& each) { return each.status == Status::error || each.has_failed_check(); };
    if (!document["success"].get_bool_or(true) && std::ranges::none_of(run.get_results(), has_failed))
      add_failed_check(run, 0, "Vitest reports success", "");
    return run;
  }
  // tinybench writes no file, so users save its results in a list, or in a map by name.
  run.name = "tinybench";
  for (const Value* tasks : {&document, &document["tasks"], &document["results"], &document["benchmarks"]}) {
    if (std::ranges::none_of(tasks->items, is_task)) continue;
    add_tasks(run, tasks == &document ? "" : document["name"].get_text_or_empty(), *tasks);
    return run;
  }
  return std::nullopt;
}

}  // namespace host
