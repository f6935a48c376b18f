#pragma once
// Generated events of the generated merchants, and the velocity rules that the scenarios measure.

#include <string>
#include <vector>

#include "rules/workload/cases.hpp"
#include "velocity/store/event_store.hpp"

namespace velocity {

/// Three days of payments, refunds and logins in order of time, a few merchants much busier than the rest.
class Activity {
 public:
  Activity(std::size_t merchants, std::size_t events);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  [[nodiscard]] const std::vector<Event>& events() const { return events_; }

  /// A rule on each merchant's payments of the last `hours`, with a threshold that about a quarter of them exceed.
  /// With `contributes_value`, its score is the aggregate itself, so checking the score checks the store's answer.
  [[nodiscard]] rules::workload::Case rule(Aggregate aggregate, int hours, bool contributes_value) const;

 private:
  std::vector<std::string> subjects_;
  std::vector<std::string> counterparties_;
  std::vector<Event> events_;
  struct Numbers {
    std::uint32_t subject;
    std::uint32_t counterparty;
  };
  std::vector<Numbers> numbers_;  ///< Of each event's names.
};

}  // namespace velocity
