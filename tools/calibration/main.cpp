// Plants known slowdowns and reports how well they are judged. docs/figures.md explains the table.

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <chrono>
#include <fstream>
#include <iostream>

#include "findings.hpp"
#include "model/value.hpp"

namespace calibration {
namespace {

struct Quota {
  Experiment experiment;
  std::size_t suites = 0;
};

std::vector<Quota> quotas(const std::string& only) {
  const std::vector<Quota> each_condition{
      {{"paired", 0}, 100}, {{"paired", 1}, 3},  {{"paired", 2}, 3}, {{"paired", 5}, 2}, {{"paired", 10}, 15},
      {{"paired", 30}, 3},  {{"any", 0}, 2},     {{"any", 1}, 2},    {{"any", 2}, 10},   {{"stored", 0}, 30},
      {{"stored", 40}, 10}, {{"drift", 0}, 10},  {{"google", 0}, 8}, {{"google", 2}, 8}, {{"rank4"}, 10},
      {{"moved", 0}, 100},  {{"moved", 10}, 18}, {{"rank8"}, 3},     {{"pairs8"}, 3}};
  std::vector<Quota> all;
  for (const bool busy : {false, true}) {
    for (Quota quota : each_condition) {
      quota.experiment.busy = busy;
      const auto name =
          fmt::format("{},{},{}", busy ? "busy" : "quiet", quota.experiment.method, quota.experiment.planted_percent);
      if ((busy || quota.experiment.method != "drift") && host::glob_matches(only, name)) all.push_back(quota);
    }
  }
  return all;
}

std::size_t count_suites(const std::vector<Suite>& suites, const Experiment& experiment) {
  return static_cast<std::size_t>(std::ranges::count(suites, experiment, &Suite::experiment));
}

void calibrate(const std::string& log_path, const std::string& only, double scale, host::Nanoseconds max_time,
               bool by_workload) {
  std::vector<Suite> suites;
  std::ifstream earlier(log_path);
  for (std::string line; std::getline(earlier, line);) suites.push_back(from_line(line));
  std::ofstream log(log_path, std::ios::app);

  const std::vector<Quota> selected = quotas(only);
  const auto share_done = [&](const Quota& quota) {
    return static_cast<double>(count_suites(suites, quota.experiment)) / (scale * static_cast<double>(quota.suites));
  };
  // Always the experiment that is furthest behind, so that a run which is cut short has some of each.
  for (const auto started = std::chrono::steady_clock::now();
       !selected.empty() && std::chrono::steady_clock::now() - started < max_time;) {
    const Quota& next = *std::ranges::min_element(selected, {}, share_done);
    if (share_done(next) >= 1) break;
    suites.push_back(run_experiment(next.experiment, count_suites(suites, next.experiment)));
    log << to_line(suites.back()) << '\n' << std::flush;
  }
  std::cout << summary(suites, by_workload);
}

}  // namespace
}  // namespace calibration

int main(int argc, char** argv) try {
  namespace po = boost::program_options;
  po::options_description options("Options");
  options.add_options()("max-time", po::value<std::string>()->default_value("10m"), "Start no suite after this long")(
      "log", po::value<std::string>()->default_value(""),
      "Keep each suite's findings here, and go on from those it holds")(
      "only", po::value<std::string>()->default_value("*"),
      "The experiments to run, as a pattern such as 'busy,paired,*'")(
      "scale", po::value<double>()->default_value(1), "Multiplies the number of suites of each experiment")(
      "by-workload", "Add a row for each workload")("help", "Show this help");
  po::variables_map given;
  po::store(po::parse_command_line(argc, argv, options), given);
  if (given.contains("help")) {
    std::cout << options;
    return 0;
  }
  calibration::calibrate(given["log"].as<std::string>(), given["only"].as<std::string>(), given["scale"].as<double>(),
                         host::read_duration(given["max-time"].as<std::string>()), given.contains("by-workload"));
} catch (const std::exception& error) {
  std::cerr << "calibrate: " << error.what() << '\n';
  return 2;
}
