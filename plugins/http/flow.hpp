#pragma once
// What users do, as read from the scenario's parameters.

#include <bench/context.hpp>
#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "http/template.hpp"
#include "http_client/request.hpp"
#include "launch/settings.hpp"

namespace http {

inline constexpr std::string_view case_prefix = "case.";

/// A path in a JSON response, and the values that it may have.
struct Condition {
  std::string path;
  std::vector<std::string> names;  ///< The keys and indices of `path`.
  std::vector<Template> allowed;
};

struct Step {
  std::string name;  ///< Empty where it has no latency of its own.
  std::string method;
  Origin origin;
  Template target;
  std::vector<std::pair<std::string, Template>> headers;
  Template body;
  std::optional<Request> constant;  ///< The request, where nothing in it varies.

  std::vector<int> statuses;  ///< Empty: any 2xx.
  std::vector<Condition> expected;
  std::vector<Condition> awaited;
  std::vector<std::pair<std::string, Condition>> captures;
  std::chrono::milliseconds poll_interval{};
  std::chrono::milliseconds pause{};
  bool shows_recovery = true;  ///< Its success ends a downtime.
  bool is_scored = false;      ///< Its response holds the results that `relevance` scores.

  [[nodiscard]] bool reads_body() const {
    return is_scored || !expected.empty() || !awaited.empty() || !captures.empty();
  }
  [[nodiscard]] bool accepts_status(int status) const;
  /// Throws std::invalid_argument if a captured value cannot go where it is put.
  [[nodiscard]] Request request(const Captures& values) const;
};

struct Flow {
  std::string name;  ///< Empty where it is the only one.
  double weight = 1;
  std::chrono::milliseconds budget{};
  std::vector<Step> steps;
  std::vector<launch::SpanRange> spans;
  std::set<std::string> variables;    ///< The placeholders that it uses and does not capture itself.
  std::shared_ptr<const Flow> audit;  ///< Null if it has none.

  [[nodiscard]] bool uses_case() const;
};

/// `constants` fill placeholders at once. Refuses a placeholder that no earlier step captures.
[[nodiscard]] std::vector<Flow> read_flows(bench::Context& context, const launch::StringMap& constants);

/// A setting's URL; one that starts with a slash continues `base`.
[[nodiscard]] Url read_url(const bench::Value& setting, const std::optional<Url>& base,
                           const launch::StringMap& constants);

}  // namespace http
