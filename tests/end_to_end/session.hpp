#pragma once
// A temporary working directory, with a history, in which the real bench-host runs.

#include <string>

#include "json/json.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

namespace test {

/// The sanitizer that tools/test-sanitized enabled; empty in an ordinary build.
#if defined(__SANITIZE_ADDRESS__)
inline constexpr std::string_view sanitizer = "address";
#elif defined(__SANITIZE_THREAD__)
inline constexpr std::string_view sanitizer = "thread";
#else
inline constexpr std::string_view sanitizer;
#endif

struct JsonOutput : ProcessResult {
  host::Value json;

  /// Each throws std::runtime_error if there is no such entry.
  [[nodiscard]] const host::Value& get_result(const std::string& scenario) const;
  [[nodiscard]] const host::Value& get_change(const std::string& scenario, const std::string& metric = "time") const;

  /// Returns the result's warnings, except the one about a sanitized build.
  [[nodiscard]] host::Names list_warnings(const std::string& scenario) const;

  [[nodiscard]] double get_value(const std::string& scenario, const std::string& metric) const {
    return get_result(scenario)["metrics"][metric]["value"].number_or_nan();
  }
  [[nodiscard]] std::string get_verdict(const std::string& scenario, const std::string& metric = "time") const {
    return get_change(scenario, metric)["verdict"].text;
  }
};

class Session : public TempDir {
 public:
  /// Writes config.yaml, for one fixture plugin, with few rounds unless `body` sets the sampling.
  std::string write_config(const std::string& plugin, const std::string& body = "") const;

  ProcessResult run_text(const Arguments& arguments, const Variables& variables = {}) const;
  JsonOutput run_json(Arguments arguments, const Variables& variables = {}) const;
  [[nodiscard]] Program start(Arguments arguments) const;

  /// Builds a shared library here from source, with the manual's compiler options and `flags`.
  std::string compile(const std::string& name, const std::string& source, const Arguments& flags = {}) const;
  [[nodiscard]] std::string get_history_path() const { return *this / "history.sqlite"; }
  /// Returns the number of temporary run directories that remain.
  [[nodiscard]] int count_run_directories() const;
};

[[nodiscard]] std::string get_fixture_path(const std::string& name);
[[nodiscard]] host::Names read_lines(const std::string& path);

}  // namespace test
