#include "model/serialization.hpp"

#include <boost/algorithm/hex.hpp>
#include <cmath>
#include <iterator>

#include "model/enum_names.hpp"

namespace host {
namespace {

constexpr std::array fingerprint_parts{std::pair{"settings", &Fingerprint::settings},
                                       std::pair{"build", &Fingerprint::build}, std::pair{"code", &Fingerprint::code},
                                       std::pair{"placement", &Fingerprint::placement}};

void set_unless_empty(Value& tree, std::string_view name, Value member) {
  if (!member.items.empty()) tree.set(name, std::move(member));
}

Names read_names(const Value& tree) {
  Names names;
  for (const Value& item : tree.items) names.push_back(item.get_text());
  return names;
}

std::vector<Note> read_notes(const Value& tree) {
  std::vector<Note> notes;
  for (const Value& item : tree.items) notes.push_back({item.key, item.get_text()});
  return notes;
}

OutcomeCount read_outcome_count(const Value& tree) {
  constexpr std::uint64_t max_attempts = std::uint64_t{1} << 40;  // So that the sum over all rounds fits too.
  OutcomeCount outcome{tree.key, read_unsigned(tree.at("succeeded")), read_unsigned(tree.at("attempts"))};
  if (outcome.succeeded > outcome.attempts || outcome.attempts > max_attempts)
    throw std::range_error("the counts of the outcome \"" + outcome.name + "\" are impossible");
  return outcome;
}

/// The JSON name of each InputFile::Source.
const Names& get_input_source_names() {
  static const Names names{"parameter", "argument", "process"};
  return names;
}

Value serialize_inputs(const std::vector<InputFile>& inputs) {
  Value tree = Value::list();
  for (const InputFile& input : inputs) {
    Value item = Value::map().set("source", get_input_source_names().at(static_cast<std::size_t>(input.source)));
    if (!input.setting.empty()) item.set("setting", input.setting);
    item.set("path", input.path).set("digest", input.digest);
    if (input.is_output) item.set("output", true);
    tree.push(std::move(item));
  }
  return tree;
}

std::vector<InputFile> parse_inputs(const Value& tree) {
  const Names& names = get_input_source_names();
  std::vector<InputFile> inputs;
  for (const Value& item : tree.items) {
    const auto source = std::ranges::find(names, item.at("source").get_text());
    if (source == names.end())
      throw std::range_error("an input file has the unknown source " + item.at("source").get_text());
    inputs.push_back({static_cast<InputFile::Source>(source - names.begin()), item["setting"].get_text_or_empty(),
                      item.at("path").get_text(), item.at("digest").get_text(), item["output"].get_bool_or(false)});
  }
  return inputs;
}

}  // namespace

std::uint64_t read_unsigned(const Value& value) {
  constexpr double max_count = 0x1p62;  // Fits a signed 64-bit column.
  const double number = value.get_number();
  if (number < 0 || number > max_count) throw std::range_error("a count is out of range");
  return static_cast<std::uint64_t>(number);
}

std::uint64_t read_unsigned_or(const Value& value, std::uint64_t fallback) {
  return value.is_null() ? fallback : read_unsigned(value);
}

Value serialize_notes(const std::vector<Note>& notes) {
  Value tree = Value::map();
  for (const Note& note : notes) tree.set(note.name, note.value);
  return tree;
}

Value serialize_checks(const std::vector<Check>& checks) {
  Value tree = Value::list();
  for (const Check& check : checks) {
    Value item = Value::map().set("name", check.name).set("passed", check.passed);
    if (!check.detail.empty()) item.set("detail", check.detail);
    tree.push(std::move(item));
  }
  return tree;
}

Value serialize_details(const Result& result) {
  Value metrics;
  for (const MetricInfo& metric : result.metadata.metrics) {
    metrics.set(metric.name, Value::map()
                                 .set("unit", metric.unit)
                                 .set("better", get_enum_name(metric.better))
                                 .set("kind", get_enum_name(metric.kind)));
  }
  Value tree = Value::map();
  set_unless_empty(tree, "metrics", std::move(metrics));
  set_unless_empty(tree, "checks", serialize_checks(result.metadata.checks));
  set_unless_empty(tree, "params", serialize_notes(result.metadata.params));
  set_unless_empty(tree, "facts", serialize_notes(result.metadata.facts));
  set_unless_empty(tree, "environment", serialize_notes(result.metadata.environment));
  set_unless_empty(tree, "warnings", result.warnings);
  Value readings;
  for (const NamedValue& counter : result.counters) readings.set(counter.name, counter.value);
  set_unless_empty(tree, "counters", std::move(readings));
  Value minimums;
  for (const NamedValue& minimum : result.metadata.default_minimums) minimums.set(minimum.name, minimum.value);
  set_unless_empty(tree, "default_minimums", std::move(minimums));
  if (result.shard != 0) tree.set("shard", result.shard);
  if (result.has_fixed_count) tree.set("fixed_count", true);
  if (result.is_truncated) tree.set("truncated", true);
  if (result.inputs) tree.set("inputs", serialize_inputs(*result.inputs));
  Value fingerprint;
  for (const auto& [name, part] : fingerprint_parts) {
    if (!(result.fingerprint.*part).empty()) fingerprint.set(name, result.fingerprint.*part);
  }
  set_unless_empty(tree, "fingerprint", std::move(fingerprint));
  if (result.is_screened) tree.set("screened", true);
  if (result.wall_time.count() > 0)
    tree.set("wall_ns", std::round(result.wall_time.count())).set("setup_ns", std::round(result.setup_time.count()));
  return tree;
}

void read_details(const Value& tree, Result& result) {
  for (const Value& item : tree["metrics"].items) {
    result.metadata.metrics.push_back({item.key, item.at("unit").get_text(),
                                       parse_enum_name<Better>(item.at("better").get_text()),
                                       parse_enum_name<MetricKind>(item.at("kind").get_text())});
  }
  for (const Value& item : tree["checks"].items) {
    result.metadata.checks.push_back(
        {item.at("name").get_text(), item.at("passed").get_bool(), item["detail"].get_text_or_empty()});
  }
  result.metadata.params = read_notes(tree["params"]);
  result.metadata.facts = read_notes(tree["facts"]);
  result.metadata.environment = read_notes(tree["environment"]);
  result.warnings = read_names(tree["warnings"]);
  for (const Value& item : tree["default_minimums"].items)
    result.metadata.default_minimums.push_back({item.key, item.get_number_or(0)});
  // Format 1 kept the shard's number among the scenario's environment.
  const Note* shard = find_named(result.metadata.environment, "bench-host shard");
  result.shard =
      static_cast<int>(shard != nullptr ? parse_integer(shard->value).value_or(0) : read_unsigned_or(tree["shard"], 0));
  result.has_fixed_count = tree["fixed_count"].get_bool_or(false);
  result.is_truncated = tree["truncated"].get_bool_or(false);
  if (const Value* inputs = tree.find("inputs")) result.inputs = parse_inputs(*inputs);
  for (const auto& [name, part] : fingerprint_parts)
    result.fingerprint.*part = tree["fingerprint"][name].get_text_or_empty();
  result.is_screened = tree["screened"].get_bool_or(false);
  result.wall_time = Nanoseconds(tree["wall_ns"].get_number_or(0));
  result.setup_time = Nanoseconds(tree["setup_ns"].get_number_or(0));
  for (const Value& item : tree["counters"].items) result.counters.push_back({item.key, item.number_or_nan()});
}

namespace {

/// Each interval is `[succeeded, failed, p50, p95, p99]`.
Value serialize_load_timeline(const LoadTimeline& timeline) {
  if (timeline.intervals.empty()) return {};
  Value intervals = Value::list();
  for (const LoadInterval& interval : timeline.intervals) {
    Value row = Value::list();
    std::apply([&row](const auto&... field) { (row.push(field), ...); }, LoadInterval::fields(interval));
    intervals.push(std::move(row));
  }
  return Value::map().set("interval", timeline.interval_ns).set("intervals", std::move(intervals));
}

LoadTimeline read_load_timeline(const Value& tree) {
  LoadTimeline timeline{read_unsigned_or(tree["interval"], 0)};
  for (const Value& row : tree["intervals"].items) {
    std::size_t index = 0;
    std::apply(
        [&](auto&... field) {
          ((field = read_unsigned(index < row.items.size() ? row.items[index++] : Value())), ...);
        },
        LoadInterval::fields(timeline.intervals.emplace_back()));
  }
  return timeline;
}

Value serialize_case_readings(const std::vector<CaseReadings>& metrics) {
  Value tree = Value::map();
  for (const CaseReadings& metric : metrics) {
    Value cases = Value::list();
    for (const NamedValue& each : metric.cases) cases.push(Value::list().push(each.name).push(each.value));
    tree.set(metric.name, std::move(cases));
  }
  return tree;
}

std::vector<CaseReadings> read_case_readings(const Value& tree) {
  std::vector<CaseReadings> metrics;
  for (const Value& metric : tree.items) {
    std::vector<NamedValue>& cases = metrics.emplace_back(CaseReadings{metric.key}).cases;
    for (const Value& pair : metric.items) {
      if (pair.items.size() != 2) throw std::range_error("a case of " + metric.key + " must be a name and a value");
      cases.push_back({pair.items[0].get_text(), pair.items[1].number_or_nan()});
    }
  }
  return metrics;
}

}  // namespace

Value serialize_reported(const Round& round) {
  Value readings;
  Value outcomes;
  Value spans;
  Value timeline;
  for (const NamedValue& reading : round.readings) readings.set(reading.name, reading.value);
  for (const OutcomeCount& outcome : round.outcomes) {
    outcomes.set(outcome.name, Value::map().set("succeeded", outcome.succeeded).set("attempts", outcome.attempts));
  }
  for (const SpanSeries& series : round.spans) spans.set(series.name, serialize_histogram(series.durations));
  for (const TimedSpan& span : round.timeline) {
    timeline.push(Value::map().set("name", span.name).set("start", span.start_ns).set("duration", span.duration_ns));
  }
  Value tree = Value::map();
  set_unless_empty(tree, "metrics", std::move(readings));
  set_unless_empty(tree, "outcomes", std::move(outcomes));
  set_unless_empty(tree, "spans", std::move(spans));
  set_unless_empty(tree, "timeline", std::move(timeline));
  set_unless_empty(tree, "receipt", serialize_notes(round.receipt));
  set_unless_empty(tree, "load", serialize_load_timeline(round.load_timeline));
  set_unless_empty(tree, "cases", serialize_case_readings(round.case_readings));
  return tree;
}

void read_reported(const Value& tree, Round& round) {
  for (const Value& item : tree["metrics"].items) round.readings.push_back({item.key, item.number_or_nan()});
  for (const Value& item : tree["outcomes"].items) round.outcomes.push_back(read_outcome_count(item));
  round.receipt = read_notes(tree["receipt"]);
  round.load_timeline = read_load_timeline(tree["load"]);
  round.case_readings = read_case_readings(tree["cases"]);
  for (const Value& item : tree["spans"].items) round.spans.push_back({item.key, read_histogram(item)});
  for (const Value& item : tree["timeline"].items) {
    round.timeline.push_back(
        {item.at("name").get_text(), item["start"].get_number_or(0), item["duration"].get_number_or(0)});
  }
}

Value serialize_selection(const Selection& selection) {
  Value tree = Value::map();
  set_unless_empty(tree, "filters", selection.filters);
  if (selection.shards > 1) tree.set("shard", selection.shard).set("shards", selection.shards);
  set_unless_empty(tree, "in_other_shards", selection.in_other_shards);
  set_unless_empty(tree, "required_but_filtered", selection.required_but_filtered);
  if (!selection.among.empty()) tree.set("among", selection.among);
  if (!selection.batch.empty()) tree.set("batch", selection.batch);
  set_unless_empty(tree, "joined", selection.joined);
  return tree;
}

Selection read_selection(const Value& tree) {
  return {.filters = read_names(tree["filters"]),
          .shard = std::max(1, static_cast<int>(read_unsigned_or(tree["shard"], 0))),
          .shards = std::max(1, static_cast<int>(read_unsigned_or(tree["shards"], 0))),
          .in_other_shards = read_names(tree["in_other_shards"]),
          .required_but_filtered = read_names(tree["required_but_filtered"]),
          .batch = tree["batch"].get_text_or_empty(),
          .joined = read_names(tree["joined"]),
          .among = tree["among"].get_text_or_empty()};
}

Value serialize_variant_source(const VariantSource& source) {
  Value tree = Value::map().set("description", source.description);
  if (source.run_id != 0) tree.set("run", source.run_id);
  if (!source.uuid.empty()) tree.set("uuid", source.uuid);
  if (!source.label.empty()) tree.set("label", source.label);
  if (!source.commit.empty()) tree.set("commit", source.commit);
  if (source.is_dirty) tree.set("dirty", true);
  if (source.is_label_reused) tree.set("label_reused", true);
  set_unless_empty(tree, "varied_params", source.varied_params);
  set_unless_empty(tree, "notes", source.notes);
  return tree;
}

VariantSource read_variant_source(const Value& tree) {
  VariantSource source;
  source.description = tree["description"].get_text_or_empty();
  source.run_id = static_cast<std::int64_t>(read_unsigned_or(tree["run"], 0));
  source.uuid = tree["uuid"].get_text_or_empty();
  source.label = tree["label"].get_text_or_empty();
  source.commit = tree["commit"].get_text_or_empty();
  source.is_dirty = tree["dirty"].get_bool_or(false);
  source.is_label_reused = tree["label_reused"].get_bool_or(false);
  source.varied_params = read_names(tree["varied_params"]);
  source.notes = read_names(tree["notes"]);
  return source;
}

Value serialize_numbers(const std::vector<double>& numbers) {
  Value list = Value::list();
  list.items.assign(numbers.begin(), numbers.end());
  return list;
}

std::vector<double> read_numbers(const Value& tree) {
  std::vector<double> numbers;
  for (const Value& item : tree.items) numbers.push_back(item.number_or_nan());
  return numbers;
}

Value serialize_histogram(const Histogram& histogram) {
  return boost::algorithm::hex_lower(histogram.to_bytes());
}

Histogram read_histogram(const Value& tree) {
  try {
    return Histogram::from_bytes(boost::algorithm::unhex(tree.get_text()));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw std::range_error("a histogram is not in hex");
  }
}

}  // namespace host
