#include "velocity/activity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <random>

namespace velocity {
namespace {

namespace workload = rules::workload;

constexpr std::int64_t hour_ms = 3'600'000;
constexpr std::int64_t history_ms = 72 * hour_ms;
constexpr std::size_t counterparty_count = 500;

}  // namespace

Activity::Activity(std::size_t merchants, std::size_t events) {
  for (std::size_t i = 0; i < merchants; ++i) subjects_.push_back(workload::merchant_id(i));
  for (std::size_t i = 0; i < counterparty_count; ++i) counterparties_.push_back(fmt::format("card_{}", i));

  static constexpr std::string_view types[] = {"payment", "payment", "payment", "refund", "login"};
  std::mt19937 random(2);
  const auto skewed_below = [&](std::size_t limit) {
    const std::size_t cap = 1 + random() % limit;
    return static_cast<std::uint32_t>(random() % cap);
  };
  events_.reserve(events);
  for (std::size_t i = 1; i <= events; ++i) {
    const Numbers numbers{skewed_below(merchants), skewed_below(counterparty_count)};
    numbers_.push_back(numbers);
    events_.push_back({subjects_[numbers.subject], types[random() % std::size(types)],
                       counterparties_[numbers.counterparty],
                       workload::now_ms - history_ms + static_cast<std::int64_t>(history_ms * i / events),
                       static_cast<std::int64_t>(100 + random() % 50'000)});
  }
}

workload::Case Activity::rule(Aggregate aggregate, int hours, bool contributes_value) const {
  std::vector<double> totals(subjects_.size());
  std::vector<std::bitset<counterparty_count>> seen(subjects_.size());
  for (std::size_t i = 0; i < events_.size(); ++i) {
    if (events_[i].time_ms <= workload::now_ms - hours * hour_ms || events_[i].type != "payment") continue;
    const auto [subject, counterparty] = numbers_[i];
    if (aggregate == Aggregate::distinct && seen[subject].test(counterparty)) continue;
    seen[subject].set(counterparty);
    totals[subject] += aggregate == Aggregate::sum ? static_cast<double>(events_[i].amount) : 1;
  }

  std::vector<double> sorted = totals;
  std::ranges::sort(sorted);
  const double threshold = sorted[sorted.size() * 3 / 4];
  const auto total = [totals](const workload::Merchant& merchant) { return totals[merchant.number]; };
  static constexpr std::string_view names[] = {"count", "sum", "distinct"};
  workload::Case rule{
      fmt::format(R"("type": "velocity", "subject_path": "subject.id", "time_path": "now", "event": "payment",)"
                  R"("window": "{}h", "aggregate": "{}", "threshold": {}, "contribute": "{}")",
                  hours, names[static_cast<std::size_t>(aggregate)], threshold, contributes_value ? "value" : "weight"),
      [=](const workload::Merchant& merchant) { return total(merchant) <= threshold; }};
  if (contributes_value) rule.value = total;
  return rule;
}

}  // namespace velocity
