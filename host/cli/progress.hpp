#pragma once

#include <string>

#include "experiment/observer.hpp"

namespace host::cli {

/// Shows an experiment's progress on stderr: a bar on a terminal, and plain lines elsewhere.
class ProgressDisplay final : public Observer {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() override { clear(); }

  void progress(const Progress& progress) override;
  void finished(const Result& result, const Progress& progress) override;
  void building(const std::string& revision, const std::string& line) override;
  void plugin_output(std::string_view lines) override;
  /// Erases the progress bar.
  void clear();

 private:
  void show_status_line(const std::string& line);

  bool is_terminal_;
  std::chrono::steady_clock::time_point last_build_update_;
  bool is_bar_visible_ = false;
  double completed_fraction_ = 0;
  Nanoseconds next_update_time_;
};

}  // namespace host::cli
