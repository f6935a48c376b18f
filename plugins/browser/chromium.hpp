#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

#include "process/child_process.hpp"

namespace browser {

/// A step could not be carried out. That fails the result, and is not an error.
class StepFailure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Headless Chromium with one blank page, driven through the DevTools protocol on a pipe. It accepts the page's
/// dialogs. Each call throws StepFailure if the deadline passes, or if the page has navigated to an error or has
/// crashed.
class Chromium {
 public:
  using Clock = std::chrono::steady_clock;

  /// Its profile and all its other files go into `directory`. Throws std::runtime_error if it does not start.
  Chromium(const std::string& program, const std::string& directory);

  struct Answer {
    std::string error;  ///< Empty if the call succeeded.
    std::string value;  ///< At the pointer that was asked for: a string's content, or JSON. Empty where there is none.
  };

  void set_deadline(Clock::time_point deadline) { deadline_ = deadline; }

  /// Calls a method for the page. `parameters` is a JSON object.
  Answer try_call(const std::string& method, const std::string& parameters, const std::string& pointer = "");
  /// The same; throws std::runtime_error if it fails.
  std::string call(const std::string& method, const std::string& parameters = "{}", const std::string& pointer = "");
  /// Returns the value of a JavaScript expression, or of the promise that it gives. A navigation makes it an error.
  Answer evaluate(const std::string& expression);

  /// Calls a method that starts a navigation, and waits as `wait_for_navigation` does.
  void navigate(const std::string& method, const std::string& parameters);
  /// If the page has begun to navigate, waits until it shows the new document or has given up.
  void wait_for_navigation();

  [[nodiscard]] const std::string& get_version() const { return version_; }
  /// Returns the greatest resident size that any of its running processes has had.
  [[nodiscard]] std::uint64_t read_peak_memory_bytes() const;

 private:
  long send_command(const std::string& method, const std::string& parameters);
  std::string read_message();
  void handle_event(const std::string& message);

  process::ChildProcess child_;
  Clock::time_point deadline_;
  std::string frame_id_;  // Of the page's main frame.
  std::string session_id_;
  std::string version_;
  long last_id_ = 0;
  bool is_navigating_ = false;
};

}  // namespace browser
