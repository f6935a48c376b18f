#include "interchange/file.hpp"
#include "interchange/result_building.hpp"
#include "interchange/tool_readers.hpp"
#include "model/redactor.hpp"
#include "platform/git.hpp"

namespace host {
namespace {

/// pytest appends the parameters' values to a test's name, without their names: `test_login[admin-hunter2]`.
std::string read_test_name(const Value& entry) {
  const std::string& name = entry[entry["fullname"].is_null() ? "name" : "fullname"].get_text_or_empty();
  const std::size_t bracket = std::min(name.find('['), name.size());
  Redactor redactor;
  for (const Value& param : entry["params"].items) {
    if (param.is_scalar() && is_credential(param.key, param.spelling(), NameContext::parameter))
      redactor.add(param.spelling());
  }
  return name.substr(0, bracket) + redactor(name.substr(bracket));
}

}  // namespace

std::optional<Run> read_pytest_benchmark(const Value& document) {
  const Value& entries = document["benchmarks"];
  const Value& machine = document["machine_info"];
  const bool has_stats = !entries.items.empty() && entries.items.front().find("stats") != nullptr;
  if (!entries.is_list() || (machine.is_null() && !has_stats)) return std::nullopt;

  const Value& commit = document["commit_info"];
  const bool is_hash = is_commit_hash(commit["id"].get_text_or_empty());  // Or "unknown".
  Run run{{.name = "pytest-benchmark",
           .started_ms = parse_date_ms(document["datetime"].get_text_or_empty()).value_or(0),
           .commit = is_hash ? commit["id"].get_text_or_empty() : "",
           .dirty = is_hash && commit["dirty"].get_bool_or(false)}};
  const Value& cpu = machine["cpu"];
  run.environment.set("cpu", cpu["brand_raw"].is_null() ? cpu["brand"] : cpu["brand_raw"])
      .set("cores", cpu["count"])
      .set("architecture", machine["machine"])
      .set("os", machine["system"])
      .set("hostname", machine["node"])
      .set("python", machine["python_version"])
      .set("tool_version", document["version"]);

  for (const Value& entry : entries.items) {
    const Value& stats = entry["stats"];
    const std::string name = read_test_name(entry);
    Result& result = run.get_results().emplace_back(
        make_timed_result(name, read_figure(stats["mean"], "s", name),
                          stats["rounds"].get_number_or(0) * stats["iterations"].get_number_or(0)));
    // Its samples are means of batches, so their quantiles are not our percentiles.
    add_duration(result, "median", stats["median"], "s");
    add_duration(result, "min", stats["min"], "s");
    for (const Value& extra : entry["extra_info"].items) {
      if (extra.kind == Value::Kind::number)
        add_metric(result, {"extra." + extra.key, "", Better::lower, MetricKind::info}, extra.get_number());
    }
  }
  return run;
}

}  // namespace host
