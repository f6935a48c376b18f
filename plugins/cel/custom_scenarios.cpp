// The scenarios that measure a user's own expression or rule set.

#include <fmt/format.h>
#include <strings.h>
#include <unistd.h>

#include <bench/bench.hpp>
#include <map>

#include "cel/cel_rule.hpp"
#include "cel/inputs/typed_paths.hpp"
#include "cel/inputs/variables.hpp"
#include "cel/inputs/yaml.hpp"
#include "cel/language/conversions.hpp"
#include "cel/language/program.hpp"
#include "rules/engine/rule_set.hpp"
#include "rules/value/compare.hpp"
#include "rules/workload/testbed.hpp"
#include "velocity/store/velocity_rule.hpp"

namespace cel {
namespace {

using rules::Documents;
using rules::workload::rotate;

/// Returns `read()`. Bad input stops the run, with the place of the parameter in the config.
template <class Read>
auto reading(const bench::Value& param, const Read& read) {
  try {
    return read();
  } catch (const rules::InvalidInput& fault) {
    param.reject(fmt::format("cannot be used: {}", fault.what()));
  }
}

/// Returns `compile()`. Bad input fails this result alone.
template <class Compile>
auto compiling(bench::State& state, const char* check, const Compile& compile) {
  try {
    return compile();
  } catch (const rules::InvalidInput& fault) {
    state.require(false, check, fault.what());
    throw;
  }
}

/// The documents of a parameter. Those of a JSON Lines file know their line.
struct Inputs {
  std::string path;
  std::vector<Documents::Line> lines;

  /// A prefix for a message about one document.
  [[nodiscard]] std::string place(const Documents::Line& line) const {
    return line.number == 0 ? "" : fmt::format("{}:{}: ", path, line.number);
  }
};

Inputs read_lines(const bench::Value& param, Documents& documents) {
  return {param.path(), reading(param, [&] { return documents.read_lines(param.path()); })};
}

bool has_extension(const bench::Value& param, const std::string& extension) {
  const std::string path = param.is_text() ? param.path() : "";
  return path.size() > extension.size() && strcasecmp(&path[path.size() - extension.size()], extension.c_str()) == 0;
}

/// A YAML value as it stands; or the content of the file that it names.
Value read_value(const bench::Value& param, Documents& documents) {
  const std::string text = param.is_text() ? param.as<std::string>() : "";
  if ((text.starts_with('{') && text.ends_with('}')) || (text.starts_with('[') && text.ends_with(']')))
    param.reject("is in brackets, but is in quotes or is not valid YAML");
  const bool is_file = has_extension(param, ".json") ||
                       (!text.empty() && !text.ends_with('/') && access(param.path().c_str(), F_OK) == 0);
  return reading(param, [&] { return is_file ? documents.read(param.path()) : documents.parse(param.json()); });
}

Inputs read_data(const bench::Value& param, Documents& documents) {
  if (has_extension(param, ".yaml") || has_extension(param, ".yml")) {
    // As the value of `data`, such a name may be plain text.
    if (param.key() != "data" || access(param.path().c_str(), F_OK) == 0)
      return {param.path(), reading(param, [&] { return read_yaml_file(param.path(), documents); })};
  }
  const bool has_lines = has_extension(param, ".jsonl") || has_extension(param, ".ndjson");
  return has_lines ? read_lines(param, documents) : Inputs{"", {{0, read_value(param, documents)}}};
}

/// Returns maps of variables. A list stands for the maps in it.
Inputs read_variable_maps(const bench::Value& param, Documents& documents) {
  const Inputs inputs = read_data(param, documents);
  Inputs maps{inputs.path};
  for (const auto& line : inputs.lines) {
    for (const Value map : line.document.is(Kind::list) ? line.document.items() : std::span(&line.document, 1)) {
      if (!map.is(Kind::map))
        param.reject(fmt::format("must be a map of names to values, or a file of such maps: {}found {}",
                                 inputs.place(line), describe(map)));
      maps.lines.push_back({line.number, map});
    }
  }
  if (maps.lines.empty()) param.reject("is an empty list");
  return maps;
}

/// Returns `map`, or an empty map if that is null, with the key `data` added.
Value add_data_variable(Value map, Value data, rules::Arena& arena) {
  const std::span keys(arena.allocate<Value>(map.size() + 1), map.size() + 1);
  if (map.is(Kind::map)) std::ranges::copy(map.keys().all(), keys.begin());
  keys.back() = Value::string("data");
  rules::MapBuilder builder(rules::KeyIndex::build(keys, arena), arena);
  std::ranges::copy(map.items(), builder.values());
  builder[map.size()] = data;
  return builder.map();
}

/// Returns the maps of `variables`, with `data` as one more variable unless only `variables` is set.
Inputs read_bindings(const bench::Value& variables, const bench::Value& data, Documents& documents,
                     rules::Arena& arena) {
  Inputs maps = variables ? read_variable_maps(variables, documents) : Inputs{"", {{0, Value()}}};
  if (variables && !data) return maps;
  const Inputs values = read_data(data, documents);
  if (maps.lines.size() > 1 && values.lines.size() > 1)
    data.reject("has several documents, and so has variables; only one of them may");
  Inputs bindings = maps.lines.size() > 1 ? maps : values;
  for (std::size_t i = 0; i < bindings.lines.size(); ++i) {
    const Value map = maps.lines[i % maps.lines.size()].document;
    if (find(map, rules::Key("data")) != nullptr) data.reject("is set, and so is data under variables");
    bindings.lines[i].document = add_data_variable(map, values.lines[i % values.lines.size()].document, arena);
  }
  return bindings;
}

void apply_types(const bench::Value& types, Inputs& bindings, rules::Arena& arena) {
  if (types && !types.is_map()) types.reject("must be a map of paths to types, such as {request.time: timestamp}");
  for (const bench::Value& entry : types) {
    TypedPath path = reading(entry, [&] { return TypedPath(entry.key(), entry.as<std::string>()); });
    for (auto& line : bindings.lines) {
      try {
        line.document = path.convert(line.document, arena);
      } catch (const rules::InvalidInput& fault) {
        entry.reject(fmt::format("cannot be applied: {}{}", bindings.place(line), fault.what()));
      }
    }
    if (!path.has_matched()) entry.reject("is a path that no variable has");
  }
}

/// YAML has no timestamps, durations, bytes, addresses or types, so a result of those kinds is compared as text. An
/// optional is compared as its content, or as null.
Value comparable(Value result, rules::Scratch& scratch) {
  if (result.is(Kind::optional)) return result.size() != 0 ? comparable(result.item(0), scratch) : Value();
  if (result.is(Kind::type)) return Value::string(name_of(result.as_type()));
  if (result.is(Kind::bytes)) return Value::string(result.text());
  if (result.is(Kind::ip) || result.is(Kind::cidr)) return Value::string(scratch.copy(format_address(result)));
  if (!result.is(Kind::timestamp) && !result.is(Kind::duration)) return result;
  const Setting setting;
  Frame frame(nullptr, scratch, setting);
  return to_string(result, {}, frame);
}

void verify(bench::State& state, const Program& program, const Inputs& data,
            const std::vector<std::span<const Value>>& values, const Value* expected) {
  rules::Scratch scratch;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& line = data.lines[i];
    scratch.clear();
    const Value result = program.evaluate(values[i], scratch);
    if (result.is(Kind::error))
      state.require(false, "the expression evaluates", data.place(line) + program.explain(result));
    if (expected == nullptr) continue;
    const Value shown = comparable(result, scratch);
    state.require(rules::equal(*expected, shown), "the result is as expected",
                  fmt::format("{}expected {}, but got {}", data.place(line), describe(*expected), describe(shown)));
  }
}

/// Assesses each subject once, reports how the decisions fall, and returns the scores.
std::vector<double> survey(bench::State& state, const rules::RuleSet& set, const Inputs& subjects) {
  const bool allows_errors = state.param("allow_errors", false);
  rules::Scratch scratch;
  std::vector<double> scores;
  std::map<std::string_view, double> decisions;
  for (const auto& line : subjects.lines) {
    scratch.clear();
    const rules::Assessment assessment = set.evaluate(line.document, scratch);
    for (std::size_t i = 0; i < assessment.results.size() && !allows_errors; ++i) {
      if (assessment.results[i].outcome != rules::Outcome::error) continue;
      state.require(false, "every rule evaluates",
                    fmt::format("{}rule \"{}\": {} (set allow_errors to measure such subjects too)",
                                subjects.place(line), set.rules()[i]->id(), assessment.results[i].reason));
    }
    scores.push_back(assessment.score);
    ++decisions[assessment.decision];
  }
  for (const auto& [decision, count] : decisions) {
    state.metric(fmt::format("decided_{}", decision), count, "", bench::lower_is_better, bench::info);
  }
  return scores;
}

}  // namespace

BENCH_SCENARIO("cel:expression", state, "your own CEL: set expr, and optionally variables, data and expect") {
  const bench::Value expr = state.param("expr");
  const bench::Value data_param = state.param("data");
  const bench::Value variables = state.param("variables");
  const bench::Value types = state.param("types");
  const bench::Value expect = state.param("expect");
  const bench::Value lists = state.param("lists");
  const bool is_precompiled = state.param("precompiled", true);
  const bool checks = state.param("check", true);
  if (expr.key().empty()) state.skip("set the parameter expr to a CEL expression, and optionally variables and expect");

  Documents documents;
  rules::Engine engine;
  rules::workload::add_services(engine, documents);
  if (lists) reading(lists, [&] { engine.add_lists(read_value(lists, documents), "lists"); });
  rules::Arena arena;
  Inputs bindings = read_bindings(variables, data_param, documents, arena);
  apply_types(types, bindings, arena);
  state.fact("input_digest", documents.digest());

  Environment environment = rule_environment(engine);
  environment.check = checks;
  environment.variables = declare_variables(bindings.lines);
  std::vector<std::span<const Value>> values;
  rules::Arena value_arena;  // Keeps the values of consecutive documents adjacent.
  for (const auto& line : bindings.lines)
    values.push_back(bind_variables(environment.variables, line.document, value_arena));
  const std::string source = expr.value_or("null");
  const Program program = compiling(state, "the expression compiles", [&] { return Program(source, environment); });
  const Value expected = reading(expect, [&] { return documents.parse(expect.json()); });
  verify(state, program, bindings, values, expect.key().empty() ? nullptr : &expected);  // `expect: null` has a key.

  rotate(state, values.size(), [&](std::size_t i, rules::Scratch& scratch) {
    const Value result = is_precompiled ? program.evaluate(values[i], scratch)
                                        : Program(source, environment).evaluate(values[i], scratch);
    return !result.is(Kind::error);
  });
}

BENCH_SCENARIO("set:custom", state, "your own rule set: set rules to a JSON file and subjects to a JSON Lines file") {
  const bench::Value rules_file = state.param("rules");
  const bench::Value subjects_file = state.param("subjects");
  const bench::Value events_file = state.param("event_file");
  if (!rules_file && !subjects_file) {
    state.skip("set the parameters rules (a rule-set file) and subjects (a JSON Lines file)");
  }
  if (!subjects_file) rules_file.reject("needs the parameter subjects too, a JSON Lines file");
  if (!rules_file) subjects_file.reject("needs the parameter rules too, a rule-set file");

  Documents documents;
  rules::Engine engine;
  rules::workload::add_services(engine, documents);
  add_rule_type(engine);
  const auto store = velocity::make_indexed_store();
  if (events_file) {
    store->add(reading(events_file, [&] { return velocity::read_events(documents, events_file.path()); }));
    velocity::add_rule_type(engine, *store);
  } else {
    engine.add_type("velocity", [](rules::Definition& rule) -> std::unique_ptr<rules::Rule> {
      rule.reject("type", "is velocity, which needs the parameter event_file");
    });
  }
  const Inputs subjects = read_lines(subjects_file, documents);
  state.fact("input_digest", documents.digest());  // Of all but the rules, so that two versions of a set compare.
  add_subject_variables(engine, subjects.lines);

  const Value definition = reading(rules_file, [&] { return documents.read(rules_file.path()); });
  const rules::RuleSet set =
      compiling(state, "the rule set compiles", [&] { return rules::RuleSet(engine, definition, rules_file.path()); });
  const std::vector<double> scores = survey(state, set, subjects);
  rotate(state, scores.size(), [&](std::size_t i, rules::Scratch& scratch) {
    return set.evaluate(subjects.lines[i].document, scratch).score == scores[i];
  });
}

}  // namespace cel
