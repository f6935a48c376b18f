#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "replay/onboarding/store.hpp"
#include "replay/workflow/catalog.hpp"

namespace onboarding {

/// Takes each due run as far as it can go. It keeps nothing of a run between turns: it replays the stored history, so a
/// restart is no different from any other turn.
class Worker {
 public:
  Worker(Store& store, const workflow::Catalog& catalog, std::size_t slots);

  /// Says that a run may have become due.
  void wake();
  [[nodiscard]] std::size_t slots() const { return threads_.size(); }
  [[nodiscard]] std::size_t slots_used();

 private:
  void work(const std::stop_token& stop);

  Store& store_;
  const workflow::Catalog& catalog_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::int64_t> taken_;
  std::vector<std::jthread> threads_;
};

}  // namespace onboarding
