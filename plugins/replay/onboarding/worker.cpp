#include "replay/onboarding/worker.hpp"

#include <algorithm>
#include <iostream>

#include "replay/workflow/activities.hpp"

namespace onboarding {
namespace {

using workflow::Event;
using workflow::History;

/// One run's turn in a slot.
class Turn final : public workflow::World {
 public:
  Turn(Store& store, const workflow::Catalog& catalog, std::int64_t run)
      : store_(store), catalog_(catalog), run_(run) {}

  void take() {
    History history = store_.history_of(run_);
    progress_.saved_events = history.size();
    try {
      if (!catalog_.run(history, this)) return store_.save(run_, history, progress_);
      const bool failed = history.back().type == workflow::EventType::failed;
      progress_.status = failed ? "failed" : "completed";
      progress_.outcome =
          failed ? history.back().name : workflow::Document(history.back().payload).text("result.decision");
    } catch (const workflow::ReplayError& error) {
      std::cerr << "run " << run_ << " cannot be resumed: " << error.what() << '\n';
      progress_.status = "failed";
      progress_.outcome = "NonDeterminism";
    }
    progress_.due_ms.reset();
    store_.save(run_, history, progress_);
  }

  std::int64_t now_ms() override { return onboarding::now_ms(); }

  std::vector<Event> happen(const History& history, const workflow::Awaited& awaited) override {
    if (awaited.activity != 0) {
      // The command is durable before its activity runs, so a crash repeats at most that activity.
      progress_.status = "running";
      progress_.due_ms = now_ms();
      store_.save(run_, history, progress_);
      progress_.saved_events = history.size();
      return workflow::perform_activity(catalog_, history, awaited.activity);
    }
    std::vector<Event> signals;
    for (PendingSignal& signal : store_.signals_for(run_)) {
      if (signal.id <= progress_.delivered_signal) continue;
      progress_.delivered_signal = signal.id;
      signals.push_back(std::move(signal.event));
    }
    progress_.status = awaited.signal == "collectionSubmitted" ? "waiting_collection" : "waiting";
    progress_.due_ms.reset();
    if (!signals.empty() || awaited.timer == 0) return signals;
    const Event& timer = history[static_cast<std::size_t>(awaited.timer - 1)];
    progress_.due_ms = timer.time_ms + timer.duration_ms;
    if (*progress_.due_ms > now_ms()) return {};
    return {{workflow::EventType::timer_fired, "", "", awaited.timer}};
  }

 private:
  Store& store_;
  const workflow::Catalog& catalog_;
  std::int64_t run_;
  Progress progress_;
};

}  // namespace

Worker::Worker(Store& store, const workflow::Catalog& catalog, std::size_t slots) : store_(store), catalog_(catalog) {
  for (std::size_t slot = 0; slot < slots; ++slot)
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void Worker::wake() {
  const std::lock_guard lock(mutex_);
  changed_.notify_one();
}

std::size_t Worker::slots_used() {
  const std::lock_guard lock(mutex_);
  return taken_.size();
}

// A store that fails ends the process: what it holds is whole, and the next start goes on from there.
void Worker::work(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds timer_resolution(100);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::vector<std::int64_t> due = store_.due_runs(taken_.size() + 1);
    const auto run = std::ranges::find_if(due, [this](std::int64_t id) { return !taken_.contains(id); });
    if (run == due.end()) {
      changed_.wait_for(lock, timer_resolution);
      continue;
    }
    taken_.insert(*run);
    lock.unlock();
    Turn(store_, catalog_, *run).take();
    lock.lock();
    taken_.erase(*run);
  }
}

}  // namespace onboarding
