#pragma once
// What the scenarios of the rules, velocity and cel plugins share: the subjects, and the loop that rotates over them.

#include <bench/context.hpp>
#include <bench/shapes.hpp>
#include <vector>

#include "rules/workload/cases.hpp"

namespace rules::workload {

/// The timed loop. It calls `is_right(i, scratch)` for each i below `count` in turn, again and again, and fails the
/// result if any call returns false.
template <class IsRight>
void rotate(bench::State& state, std::size_t count, const IsRight& is_right) {
  Scratch scratch;
  std::size_t next = 0;
  std::size_t wrong = 0;
  for (auto _ : state) {
    scratch.clear();
    wrong += is_right(next, scratch) ? 0 : 1;
    if (++next == count) next = 0;
  }
  state.check(wrong == 0, "every answer is right", std::to_string(wrong) + " were wrong");
}

/// The parameters `merchants` and `events`.
[[nodiscard]] std::size_t merchant_count(bench::State& state);
[[nodiscard]] std::size_t event_count(bench::State& state);

struct Testbed {
  explicit Testbed(bench::State& state);

  /// Times one rule over the subjects, and checks the outcome and the score of every evaluation.
  void measure(bench::State& state, const Case& rule);

  Documents documents;
  Engine engine;
  std::vector<Merchant> merchants;
  std::vector<Value> subjects;  ///< The document of each merchant.
};

}  // namespace rules::workload
