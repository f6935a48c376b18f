#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/evaluation.hpp"
#include "experiment/resolver.hpp"
#include "store/history.hpp"

namespace host {

/// The runs that a user can name: those in the history, which is opened only when one is requested, and those in files.
class RunRepository {
 public:
  explicit RunRepository(std::string history_path) : path_(std::move(history_path)) {}

  /// Reads the file that `reference` names, or else the run that `find_run` finds.
  [[nodiscard]] Run load(const std::string& reference);

  /// The same, for a run that is to be compared or measured again, which a ranking cannot be.
  [[nodiscard]] Run load_measurement(const std::string& reference, const std::string& config_name = "");
  /// Reads the file that `reference` names, or else the run that `resolve_baseline` chooses.
  [[nodiscard]] ResolvedBaseline load_baseline(const std::string& reference, const BaselineQuery& query);
  /// An archived file of any run that was loaded.
  [[nodiscard]] std::string content(const std::string& digest);
  [[nodiscard]] History& history();

  /// The complete runs with archived code that began between these two, oldest first. If the two are of one config,
  /// only that config's.
  [[nodiscard]] std::vector<RunHeader> runs_between(std::int64_t first_id, std::int64_t last_id);
  /// The evaluation, told how many runs lie between the two that it compares.
  [[nodiscard]] Evaluation add_bisect_range(Evaluation evaluation);

 private:
  [[nodiscard]] Run load_file(const std::string& path);

  std::string path_;
  std::optional<History> history_;
  std::map<std::string, std::string> file_contents_;
};

}  // namespace host
