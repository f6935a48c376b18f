#include "analysis/same_code.hpp"

#include "support/catch.hpp"

using namespace host;

namespace {

/// Returns a regression by `relative_change`, after the fingerprints of two results with the same code have applied.
Change judge_same_code(const std::string& unit, double relative_change, bool is_moved, bool is_screened = false) {
  const Result base{.fingerprint = {"settings", "old build", "code", "here"}};
  const Result current{.fingerprint = {"settings", "new build", "code", is_moved ? "there" : "here"},
                       .is_screened = is_screened};
  Change change{.unit = unit,
                .base = 1,
                .current = 1 + relative_change,
                .change = relative_change,
                .threshold = 0.05,
                .verdict = Verdict::regressed};
  apply_fingerprints(change, base, current, Method::paired);
  return change;
}

}  // namespace

TEST_CASE("placement explains only a change in speed of less than a factor of 2") {
  CHECK(judge_same_code("ns", 0.3, true).is_moved);
  CHECK(judge_same_code("ns", 0.3, true).verdict == Verdict::unchanged);
  CHECK(judge_same_code("ns", 0.3, false).verdict == Verdict::regressed);
  CHECK(judge_same_code("ns", 1.5, true).verdict == Verdict::regressed);
  CHECK(judge_same_code("B", 0.3, true).verdict == Verdict::regressed);
  CHECK(judge_same_code("ratio", -0.3, true).verdict == Verdict::regressed);
}

TEST_CASE("a screening's time is too rough for a regression, but its memory is not") {
  CHECK(judge_same_code("ns", 0.3, false, true).is_same_code);
  CHECK(judge_same_code("B", 0.3, false, true).verdict == Verdict::regressed);
}
