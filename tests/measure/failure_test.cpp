#include "measure/fake_platform.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace std::chrono_literals;
using test::FakeBehavior;
using test::FakeExperiment;

namespace {

/// Returns a behaviour that gives `response` to the first request of type `Request` in one process.
template <class Request>
FakeBehavior respond_in_process(std::size_t process_number, const WorkerResponse& response) {
  return {.intercept = [=](const protocol::Message& request, std::size_t number) {
    return number == process_number && std::holds_alternative<Request>(request) ? std::optional(response)
                                                                                : std::nullopt;
  }};
}

const WorkerFailure crash{"was killed by SIGSEGV"};

}  // namespace

TEST_CASE("a candidate's crash ends its job, discards the round and leaves no worker alive") {
  const std::size_t process_number = GENERATE(0, 3);
  FakeExperiment experiment({respond_in_process<protocol::Slice>(process_number, crash), {}});
  CHECK(experiment.measure().outcome == Outcome::unmeasured);
  CHECK(experiment.get_result(0).status == Status::error);
  CHECK(experiment.get_result(0).message == crash.message);
  CHECK(experiment.get_result(1).rounds.size() == (process_number == 0 ? 0 : process_number - 1));
  CHECK(experiment.platform.alive_count == 0);
}

TEST_CASE("after a baseline's crash the candidate is measured alone, and the run does not pass") {
  FakeExperiment experiment({{}, respond_in_process<protocol::Finish>(GENERATE(0, 2), crash)});
  CHECK(experiment.measure().outcome == Outcome::unmeasured);
  CHECK(experiment.get_result(0).status == Status::ok);
  CHECK(experiment.get_result(0).rounds.size() == 8);
}

TEST_CASE("an entry's crash leaves the others ranked and interleaved") {
  FakeExperiment experiment({respond_in_process<protocol::Slice>(2, crash), {2000}, {1000}}, RunKind::build_ranking);
  const Evaluation evaluation = experiment.measure();
  const Ranking& ranking = evaluation.rankings.at(0);
  CHECK(evaluation.outcome == Outcome::unmeasured);
  CHECK(ranking.unranked.at(0).name == "a");
  CHECK(ranking.entries.at(0).name == "c");
  CHECK(ranking.entries.at(1).ratio == Approx(2));
  CHECK(!experiment.get_result(1).rounds.back().slice_times_ns.empty());
}

TEST_CASE("an entry that fails a check is not ranked, however fast it is") {
  const protocol::Report wrong{.observation = {.operations = 1000, .time_ns = 1},
                               .metadata = {.checks = {{"sorted", false}}}};
  FakeExperiment experiment({{2000}, respond_in_process<protocol::Finish>(1, wrong), {1000}}, RunKind::build_ranking);
  const Evaluation evaluation = experiment.measure();
  CHECK(evaluation.outcome == Outcome::failed);
  CHECK(evaluation.rankings.at(0).unranked.at(0).reason == "check failed: sorted");
  CHECK(evaluation.rankings.at(0).entries.size() == 2);
}

TEST_CASE("a candidate's skip is a removal only if the baseline runs") {
  const FakeBehavior skips{.intercept = [](const protocol::Message&, std::size_t) {
    return std::optional<WorkerResponse>(protocol::Report{.status = protocol::CompletionStatus::skipped});
  }};
  FakeExperiment removed({skips, {}});
  CHECK(removed.measure().comparison->results.at(0).get_verdict() == Verdict::removed);
  CHECK(removed.get_result(1).rounds.size() == 1);
  FakeExperiment never_measured({skips, skips});
  CHECK(never_measured.measure().comparison->results.empty());
}

TEST_CASE("variants that cannot be alive at once run one after another") {
  FakeExperiment experiment({{.operation_ns = 1300, .is_exclusive = true}, {.is_exclusive = true}});
  CHECK(experiment.measure().comparison->results.at(0).changes.at(0).change == Approx(0.3));
  CHECK(experiment.get_result(0).rounds.back().slice_times_ns.empty());
}

TEST_CASE("interleave: false never has two workers alive") {
  FakeExperiment experiment(std::vector<FakeBehavior>(2));
  experiment.job.sampling.interleave = false;
  CHECK(experiment.measure().outcome == Outcome::passed);
  CHECK(experiment.platform.max_alive_count == 1);
}

TEST_CASE("an unexpected response is a protocol error that names both messages") {
  FakeExperiment experiment({respond_in_process<protocol::Slice>(1, protocol::Report{})});
  experiment.measure();
  CHECK(experiment.get_result(0).message == "protocol error: expected SliceDone, received Report");
}

TEST_CASE("a rejected parameter is the user's mistake, unless only the baseline rejects it") {
  const FakeBehavior rejects{.intercept = [](const protocol::Message&, std::size_t) {
    return std::optional<WorkerResponse>(
        protocol::Report{protocol::CompletionStatus::bad_param, "must be even", "size"});
  }};
  CHECK_THROWS_AS(FakeExperiment({rejects, {}}).measure(), InputError);
  CHECK(FakeExperiment({{}, rejects}).measure().outcome == Outcome::unmeasured);
}
