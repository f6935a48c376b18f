#include "http/flow.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "http/json_document.hpp"
#include "textio/json.hpp"

namespace http {
namespace {

using namespace std::chrono_literals;
using Escaping = Template::Escaping;

constexpr auto default_flow_budget = 30'000ms;

/// Fills in the constants, and leaves the other placeholders.
std::string expand_constants(std::string_view text, const launch::StringMap& constants) {
  std::string result;
  for (const launch::Segment& piece : launch::split_placeholders(text)) {
    result += !piece.is_placeholder            ? piece.text
              : constants.contains(piece.text) ? constants.at(piece.text)
                                               : "{{" + piece.text + "}}";
  }
  return result;
}

/// Returns `value` as JSON. Unlike `Value::json`, it keeps all digits of a number that has no exponent.
std::string serialize_setting(const bench::Value& value) {
  if (!value.is_list() && !value.is_map()) {
    const std::string spelling = value && !value.is_text() ? value.as<std::string>() : "";
    return normalize_number(spelling) && spelling.find_first_of("eE") == std::string::npos ? spelling : value.json();
  }
  std::vector<std::string> items;
  textio::JsonMembers members;
  for (const bench::Value child : value)
    value.is_list() ? items.push_back(serialize_setting(child))
                    : void(members.emplace_back(child.key(), serialize_setting(child)));
  return value.is_list() ? textio::to_json_array(items) : textio::to_json_object(members);
}

/// Reads the steps of one flow in order, and knows which names have a value by then.
class StepReader {
 public:
  StepReader(std::optional<Url> base, const bench::Value& headers, const launch::StringMap& constants, bool has_cases)
      : base_(std::move(base)), common_headers_(headers), constants_(constants), has_cases_(has_cases) {}

  void define_variables(const std::set<std::string>& names) { known_.insert(names.begin(), names.end()); }
  /// Returns the placeholders that the steps use, except those that they have captured by then.
  [[nodiscard]] const std::set<std::string>& get_used_variables() const { return used_; }

  /// `get` gives the step's setting of a name.
  template <class Get>
  Step read(Get get) {
    varies_ = false;
    const bench::Value address = get("url");
    const bench::Value body = get("body");
    const bench::Value json = get("json");
    if (json && body) body.reject("cannot stand beside json");
    if (!address && !base_) address.reject("needs a url");
    const Url url = address ? read_url(address, base_, constants_) : *base_;

    Step step{.method = get("method").value_or(json || body ? "POST" : "GET"),
              .origin = url.origin,
              .target = text(address, url.target, Escaping::url),
              .body = {"", Escaping::plain}};
    for (char& letter : step.method) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    if (step.method.empty() || percent_encode(step.method) != step.method) get("method").reject("must be one word");
    const bool is_json = json || body.is_map() || body.is_list();
    const std::string type = read_headers(step, get("headers"), is_json);
    if (is_json) {
      step.body = text(json ? json : body, serialize_setting(json ? json : body), Escaping::json_value);
    } else if (body) {
      const Escaping escaping = type.find("json") != std::string::npos         ? Escaping::json_text
                                : type.find("urlencoded") != std::string::npos ? Escaping::form
                                                                               : Escaping::plain;
      step.body = text(body, body.as<std::string>(), escaping);
    }
    if (!varies_) step.constant = launch::attribute_errors(get("headers"), [&] { return step.request({}); });

    for (const bench::Value& status : launch::list_items(get("status"))) step.statuses.push_back(status.as<int>());
    step.expected = conditions(get("expect"));
    return step;
  }

  Step read_step(const bench::Value& setting) {
    launch::reject_unknown_keys(setting, {"name", "method", "url", "headers", "body", "json", "status", "expect",
                                          "capture", "until", "every", "pause", "span"});
    Step step = read([&setting](const char* key) { return setting[key]; });
    step.name = setting["name"].value_or("");
    step.awaited = conditions(setting["until"]);
    step.poll_interval = setting["every"].value_or(100ms);
    step.pause = setting["pause"].value_or(0ms);
    if (setting["capture"].is_list()) setting["capture"].reject("must be a map of names to paths in the response");
    for (const bench::Value capture : setting["capture"]) {
      const auto path = capture.as<std::string>();
      step.captures.push_back({capture.key(), {path, split_json_path(path)}});
      captured_.insert(capture.key());
    }
    return step;
  }

 private:
  Template text(const bench::Value& setting, std::string_view source, Escaping escaping) {
    Template result(expand_constants(source, constants_), escaping);
    for (const launch::Segment& piece : result.pieces()) {
      if (!piece.is_placeholder) continue;
      varies_ = true;
      if (captured_.contains(piece.text)) continue;
      const bool is_case_field = piece.text.starts_with(case_prefix);
      if (is_case_field ? !has_cases_ : !known_.contains(piece.text))
        setting.reject(
            "uses {{" + piece.text +
            (is_case_field ? "}}, but the parameter cases is not set" : "}}, which no earlier step captures"));
      used_.insert(piece.text);
    }
    return result;
  }

  /// Returns the content type.
  std::string read_headers(Step& step, const bench::Value& own, bool is_json) {
    std::string type = is_json ? "application/json" : "";
    if (is_json) step.headers.emplace_back("Content-Type", Template(type, Escaping::plain));
    // The scenario's headers may hold credentials, which are for its own server.
    const bool is_own_server = !base_ || base_->origin == step.origin;
    for (const bench::Value& headers : is_own_server ? std::vector{common_headers_, own} : std::vector{own}) {
      if (headers && !headers.is_map()) headers.reject("must be a map");
      for (const bench::Value header : headers) {
        step.headers.emplace_back(header.key(), text(header, header.as<std::string>(), Escaping::plain));
        if (equals_ignoring_case(header.key(), "Content-Type")) type = header.as<std::string>();
      }
    }
    return type;
  }

  std::vector<Condition> conditions(const bench::Value& setting) {
    if (setting && !setting.is_map()) setting.reject("must be a map of paths in the response to values");
    std::vector<Condition> all;
    for (const bench::Value member : setting) {
      Condition& condition = all.emplace_back(Condition{member.key(), split_json_path(member.key())});
      for (const bench::Value& value : member ? launch::list_items(member) : std::vector{member}) {
        condition.allowed.push_back(
            text(value, value.is_text() ? value.as<std::string>() : serialize_setting(value), Escaping::plain));
      }
    }
    return all;
  }

  std::optional<Url> base_;
  bench::Value common_headers_;
  const launch::StringMap& constants_;
  bool has_cases_;
  std::set<std::string> known_{"user", "unique"};
  std::set<std::string> captured_;
  std::set<std::string> used_;
  bool varies_ = false;
};

Flow read_flow(StepReader reader, const bench::Value& steps, std::chrono::milliseconds budget) {
  if (!steps.is_list() || steps.size() == 0) steps.reject("needs a list of steps");
  const std::vector<bench::Value> settings = launch::list_items(steps);
  Flow flow{.budget = budget, .spans = launch::read_span_ranges(settings)};
  for (const bench::Value& setting : settings) flow.steps.push_back(reader.read_step(setting));
  flow.variables = reader.get_used_variables();
  return flow;
}

std::set<std::string> list_captured_names(const Flow& flow) {
  std::set<std::string> names;
  for (const Step& step : flow.steps) {
    for (const auto& capture : step.captures) names.insert(capture.first);
  }
  return names;
}

/// Gives the audit to each of `flows` that has none, and that captures all the names which it uses.
void attach_audit(StepReader reader, const bench::Value& steps, std::span<Flow> flows) {
  for (const Flow& flow : flows) reader.define_variables(list_captured_names(flow));
  const auto audit = std::make_shared<const Flow>(read_flow(reader, steps, default_flow_budget));
  bool is_attached = false;
  for (Flow& flow : flows) {
    const std::set<std::string> captured = list_captured_names(flow);
    const auto is_defined = [&](const std::string& name) {
      return name == "user" || captured.contains(name) || flow.variables.contains(name) ||
             (name.starts_with(case_prefix) && flow.uses_case());
    };
    if (flow.audit || !std::ranges::all_of(audit->variables, is_defined)) continue;
    flow.audit = audit;
    is_attached = true;
  }
  if (!is_attached)
    steps.reject("applies to no flow: none without an audit of its own captures or uses all its placeholders");
}

}  // namespace

bool Step::accepts_status(int status) const {
  return statuses.empty() ? status / 100 == 2 : std::ranges::find(statuses, status) != statuses.end();
}

Request Step::request(const Captures& values) const {
  Headers filled;
  for (const auto& [header, value] : headers) filled.emplace_back(header, value.fill(values));
  return {method, origin, target.fill(values), filled, body.fill(values)};
}

bool Flow::uses_case() const {
  return std::ranges::any_of(variables, [](const std::string& variable) { return variable.starts_with(case_prefix); });
}

Url read_url(const bench::Value& setting, const std::optional<Url>& base, const launch::StringMap& constants) {
  const std::string text = expand_constants(setting.as<std::string>(), constants);
  if (!base || !text.starts_with('/')) return launch::attribute_errors(setting, [&] { return parse_url(text); });
  const std::string prefix = base->target.substr(0, base->target.find('?'));
  return {base->origin, prefix.substr(0, prefix.find_last_not_of('/') + 1) + text};
}

std::vector<Flow> read_flows(bench::Context& context, const launch::StringMap& constants) {
  const bench::Value url = context.param("url");
  const bench::Value steps = context.param("steps");
  const bench::Value flow_settings = context.param("flows");
  const bench::Value headers = context.param("headers");
  if (steps && flow_settings) steps.reject("cannot stand beside flows");
  const bool has_cases = static_cast<bool>(context.param("cases"));
  const StepReader reader(url ? std::optional(read_url(url, {}, constants)) : std::nullopt, headers, constants,
                          has_cases);
  const auto budget = steps || flow_settings ? context.param("within", default_flow_budget) : 0ms;

  std::vector<Flow> flows;
  if (steps) {
    flows.push_back(read_flow(reader, steps, budget));
  } else if (!flow_settings) {
    StepReader request_reader({}, headers, constants, has_cases);
    flows.push_back({.steps = {request_reader.read([&context](const char* key) { return context.param(key); })}});
    flows.back().variables = request_reader.get_used_variables();
  }
  for (const bench::Value& setting : launch::list_items(flow_settings)) {
    launch::reject_unknown_keys(setting, {"name", "weight", "within", "steps", "audit"});
    Flow& flow = flows.emplace_back(read_flow(reader, setting["steps"], setting["within"].value_or(budget)));
    flow.name = setting["name"].value_or("");
    flow.weight = setting["weight"].value_or(1.0);
    if (flow.weight <= 0) setting["weight"].reject("must be above 0");
    if (setting["audit"]) attach_audit(reader, setting["audit"], std::span(&flow, 1));
  }
  if (flows.empty()) flow_settings.reject("needs at least one flow");
  if (const bench::Value audit = context.param("audit")) attach_audit(reader, audit, flows);
  return flows;
}

}  // namespace http
