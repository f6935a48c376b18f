#include <algorithm>
#include <bench/bench.hpp>
#include <filesystem>
#include <fstream>

#include "replay/workflow/recorder.hpp"

namespace {

/// One operation reads the history from its JSON and replays it, as a worker does when it resumes a run.
void replay(bench::State& state, const std::string& json) {
  const workflow::Catalog catalog;
  std::size_t events = 0;
  bool all_ended = true;
  try {
    for (auto _ : state) {
      workflow::History history = workflow::parse_history(json);
      all_ended = catalog.run(history) && all_ended;
      events = history.size();
    }
  } catch (const workflow::ReplayError& error) {
    state.require(false, "it replays to its end", error.what());
  }
  state.check(all_ended, "it replays to its end");
  state.fact("event_count", events);
  state.items_per_op(events);
}

}  // namespace

BENCH_REGISTER {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(bench::files_directory() + "/histories"))
    files.push_back(entry);
  std::ranges::sort(files);
  for (const std::filesystem::path& file : files) {
    bench::add("replay:" + file.stem().string(), [file](bench::State& state) {
      replay(state, workflow::read_history_text(file));
    }).describe("Reads and replays a recorded history");
  }
}

BENCH_SCENARIO("replay:long", state, "Reads and replays a backtest's history of about `events` events") {
  const auto events = state.param("events", std::int64_t{1000});
  if (events < 1 || events > 1'000'000) state.param("events").reject("must be from 1 to 1,000,000");
  const std::string directory =
      state.fixture("backtest " + std::to_string(events), [events](const std::string& output_directory) {
        std::ofstream(output_directory + "/history")
            << workflow::to_json(workflow::record(workflow::Catalog(), workflow::backtest_script(events)));
      });
  replay(state, workflow::read_history_text(directory + "/history"));
}
