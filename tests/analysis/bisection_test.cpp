#include "analysis/bisection.hpp"

#include "json/json.hpp"
#include "report/history_reports.hpp"
#include "support/catch.hpp"

using namespace host;

namespace {

/// Run 1 is good; each letter is one of the later runs: good, regressed or undecided.
Bisection run_fake_bisection(const std::string& runs) {
  std::vector<RunHeader> between;
  for (std::int64_t id = 2; id <= std::ssize(runs); ++id) between.push_back({id});
  return bisect({1}, between, {std::ssize(runs) + 1}, [&](const RunHeader& run, const Names&) {
    const auto classification =
        static_cast<Probe::Classification>(std::string("gru").find(runs.at(static_cast<std::size_t>(run.id - 2))));
    return Probe{run, classification, classification == Probe::Classification::regressed ? Names{"slow"} : Names{}};
  });
}

}  // namespace

TEST_CASE("a bisection finds the first regressed run at any position, in logarithmically many steps") {
  for (std::size_t good = 0; good < 32; ++good) {
    const Bisection bisection = run_fake_bisection(std::string(good, 'g') + std::string(32 - good, 'r'));
    CHECK(bisection.bounds->second.run.id == static_cast<std::int64_t>(good) + 2);
    CHECK(bisection.undecided.empty());
    CHECK(bisection.probes.size() <= 6);
  }
}

TEST_CASE("a bisection skips an undecided run, and reports it if it could be the first regressed run") {
  CHECK(run_fake_bisection("gggugrrr").bounds->second.run.id == 7);
  CHECK(run_fake_bisection("gggugrrr").undecided.empty());
  const Bisection undecided_bisection = run_fake_bisection("gguurrrr");
  const BisectionResult result{undecided_bisection};
  const Report report = make_bisection_report(result);
  CHECK(report.page().headline.text == "UNDECIDED: the first that regressed is run 4, 5 or 6");
  const Value document = report.document();
  CHECK(document["decided"].spelling() == "false");
  CHECK(document["last_good"].spelling() == "3");
  CHECK(document["first_regressed"].spelling() == "6");
  CHECK(to_json(document["undecided"]) == "[4,5]");
}

TEST_CASE("a bisection names no run unless the newest one regressed, and distinguishes good from undecided") {
  const auto [runs, decided, headline] = GENERATE(
      table<std::string, std::string, std::string>({{"grg", "true", "No regression"}, {"gru", "false", "UNDECIDED"}}));
  CAPTURE(runs);
  const Bisection bisection = run_fake_bisection(runs);
  CHECK(bisection.probes.size() == 1);
  const BisectionResult result{bisection};
  const Report report = make_bisection_report(result);
  CHECK(report.page().headline.text.starts_with(headline));
  const Value document = report.document();
  CHECK(document["decided"].spelling() == decided);
  for (const char* key : {"first_regressed", "last_good"}) {
    CAPTURE(key);
    REQUIRE(document.find(key) != nullptr);
    CHECK(document[key].is_null());
  }
}
