#include "velocity/store/velocity_rule.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "rules/engine/condition.hpp"

namespace velocity {
namespace {

using rules::Definition;
using rules::Kind;
using rules::Value;

std::int64_t read_window_ms(Definition& definition) {
  static constexpr std::pair<std::string_view, std::int64_t> units[] = {
      {"ms", 1}, {"s", 1'000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}};
  const std::string_view text = definition.text("window");
  std::int32_t count = 0;
  const std::string_view unit(std::from_chars(text.begin(), text.end(), count).ptr, text.end());
  for (const auto& [name, length_ms] : units) {
    if (count > 0 && unit == name) return count * length_ms;
  }
  definition.reject("window", "must be a whole number with ms, s, m, h or d, such as 24h, not " +
                                  describe(definition.value("window")));
}

class VelocityRule final : public rules::ThresholdRule {
 public:
  VelocityRule(Definition& definition, EventStore& store, std::size_t aggregate, std::string_view quantity)
      : ThresholdRule(definition, quantity, false),
        store_(store),
        aggregate_(static_cast<Aggregate>(aggregate)),
        subject_(definition.field("subject_path")),
        time_(definition.field("time_path")),
        type_(definition.text("event")),
        window_ms_(read_window_ms(definition)),
        wrong_subject_(fmt::format("{} is not a string", subject_.name)),
        wrong_time_(fmt::format("{} is not a whole number of milliseconds since 1970", time_.name)) {}

  rules::Result evaluate(Value document, rules::Scratch& /*scratch*/) const override {
    const Value* subject = subject_.path.find_in(document);
    if (subject == nullptr) return error(subject_.missing);
    if (!subject->is(Kind::string)) return error(wrong_subject_);
    const Value* time = time_.path.find_in(document);
    if (time == nullptr) return error(time_.missing);
    if (!time->is(Kind::integer) || time->as_int() < 0) return error(wrong_time_);
    const Window window{subject->text(), type_, time->as_int() - window_ms_, time->as_int()};
    return judge(static_cast<double>(store_.query(aggregate_, window)));
  }

 private:
  EventStore& store_;
  Aggregate aggregate_;
  rules::Field subject_;
  rules::Field time_;
  std::string_view type_;
  std::int64_t window_ms_;
  std::string wrong_subject_;
  std::string wrong_time_;
};

}  // namespace

void add_rule_type(rules::Engine& engine, EventStore& store) {
  engine.add_type("velocity", [&store](Definition& rule) {
    const std::vector<std::string_view> names{"count", "sum", "distinct"};
    const std::size_t aggregate = rule.choice("aggregate", names, 0);
    const auto quantity = fmt::format("{} of {} in {}", names[aggregate], rule.text("event"), rule.text("window"));
    return std::make_unique<VelocityRule>(rule, store, aggregate, quantity);
  });
}

std::vector<Event> read_events(rules::Documents& documents, const std::string& path) {
  std::vector<Event> events;
  rules::Arena unused;
  double turnover = 0;
  for (const auto& line : documents.read_lines(path)) {
    Definition event(line.document, fmt::format("{}:{}", path, line.number), unused);
    events.push_back({event.text("subject"), event.text("type"),
                      event.find("counterparty") != nullptr ? event.text("counterparty") : "",
                      event.value("time_ms", Kind::integer).as_int(),
                      event.find("amount") != nullptr ? event.value("amount", Kind::integer).as_int() : 0});
    event.finish();
    turnover += std::abs(static_cast<double>(events.back().amount));
    if (turnover >= 0x1p62) event.reject("amount", "takes the total of all amounts past 2^62");
  }
  return events;
}

}  // namespace velocity
