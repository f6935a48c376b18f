#include "replay/workflow/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/workflow/activities.hpp"

namespace workflow {
namespace {

class Simulation final : public World {
 public:
  Simulation(const Catalog& catalog, std::vector<Signal> signals) : catalog_(catalog), signals_(std::move(signals)) {}

  std::int64_t now_ms() override { return now_ms_; }

  std::vector<Event> happen(const History& history, const Awaited& awaited) override {
    constexpr std::int64_t activity_ms = 25;
    if (awaited.activity != 0) {
      now_ms_ += activity_ms;
      return perform_activity(catalog_, history, awaited.activity);
    }
    const auto signal = std::ranges::find(signals_, awaited.signal, &Signal::name);
    if (signal != signals_.end() && signal_due_ms_ == 0) signal_due_ms_ = now_ms_ + signal->delay_s * 1000;
    if (awaited.timer != 0) {
      const Event& timer = history[static_cast<std::size_t>(awaited.timer - 1)];
      if (signal == signals_.end() || timer.time_ms + timer.duration_ms < signal_due_ms_) {
        now_ms_ = timer.time_ms + timer.duration_ms;
        return {{EventType::timer_fired, "", "", awaited.timer}};
      }
    }
    if (signal == signals_.end()) return {};
    now_ms_ = std::max(now_ms_, std::exchange(signal_due_ms_, 0));
    Event event{EventType::signalled, signal->name, signal->payload};
    signals_.erase(signal);
    return {std::move(event)};
  }

 private:
  const Catalog& catalog_;
  std::vector<Signal> signals_;
  std::int64_t now_ms_ = 1'767'225'600'000;  // The start of 2026.
  std::int64_t signal_due_ms_ = 0;
};

}  // namespace

History record(const Catalog& catalog, const Script& script) {
  Simulation world(catalog, script.signals);
  History history{
      {.type = EventType::started, .name = script.workflow, .payload = script.input, .time_ms = world.now_ms()}};
  catalog.run(history, &world);
  return history;
}

std::vector<Script> seeded_scripts() {
  const std::string bakery = R"({"name":"Corner Bakery","country":"GB"})";
  const std::string offshore = R"({"name":"Offshore Holdings","country":"GB"})";
  const Signal form{"collectionSubmitted", R"({"country":"GB","ownerShare":60})"};
  const Signal form_with_document{"collectionSubmitted", R"({"country":"GB","ownerShare":60,"documentId":"doc_1"})"};
  const std::string approval = R"({"decision":"approve"})";
  constexpr std::int64_t two_days_s = 172'800;
  return {
      {"hello-world.approve", "hello-world", bakery},
      {"hello-world.reject", "hello-world", R"({"name":"Far Away Trading","country":"XA"})"},
      {"kyb.manual-review.approve", "kyb-onboarding", offshore, {form, {"manualDecision", approval}}},
      {"kyb.manual-review.sla-breach", "kyb-onboarding", offshore, {form, {"manualDecision", approval, two_days_s}}},
      {"kyb.async-app.completed",
       "kyb-vendor-screening",
       bakery,
       {form, {"appCallback", R"({"status":"completed","score":4})"}}},
      {"kyb.async-app.failed", "kyb-vendor-screening", bakery, {form, {"appCallback", R"({"status":"failed"})"}}},
      {"kyb.async-app.timeout", "kyb-vendor-screening", bakery, {form}},
      {"kyb.collection-timeout", "kyb-onboarding", bakery},
      {"kyb.branch-no-document", "kyb-onboarding", bakery, {form}},
      {"kyb.document-verified.approve", "kyb-onboarding", bakery, {form_with_document}},
      {"transaction-monitoring.approve", "transaction-monitoring", R"({"paymentsIn24h":3,"amount":1200})"},
      {"backtest.two-batches", "backtestRule", R"({"ids":250})"},
      {"scan-document.clean", "scanDocument", R"({"file":"certificate.pdf"})"},
  };
}

Script backtest_script(std::int64_t events) {
  constexpr std::int64_t events_per_batch = 6;
  constexpr std::int64_t ids_per_batch = 200;
  return {"backtest", "backtestRule", fmt::format(R"({{"ids":{}}})", events / events_per_batch * ids_per_batch)};
}

}  // namespace workflow
