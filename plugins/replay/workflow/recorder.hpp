#pragma once
// Runs workflows on a simulated clock, which skips to whatever happens next.

#include <string>
#include <vector>

#include "replay/workflow/catalog.hpp"

namespace workflow {

/// A signal that comes this long after the run began to wait for it.
struct Signal {
  std::string name;
  std::string payload;
  std::int64_t delay_s = 60;
};

struct Script {
  std::string name;
  std::string workflow;
  std::string input;
  std::vector<Signal> signals;
};

/// The same script always gives the same history.
[[nodiscard]] History record(const Catalog& catalog, const Script& script);

/// One for each path through the seeded definitions that the guard covers.
[[nodiscard]] std::vector<Script> seeded_scripts();

/// A backtest whose history has about this many events.
[[nodiscard]] Script backtest_script(std::int64_t events);

}  // namespace workflow
