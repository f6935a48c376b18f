#pragma once
// The errors that end a command. `main` prints them and picks the exit status.

#include <exception>
#include <stdexcept>
#include <string>

namespace host {

/// Where the user wrote something. Without a file it is a command-line option or a stored run, which `origin` names.
struct SourceLocation {
  std::string origin;
  int line = 0;
  int column = 0;

  [[nodiscard]] bool is_in_file() const { return line > 0; }
  /// Returns the directory against which a relative path at this location is resolved.
  [[nodiscard]] std::string get_directory() const;
  /// Returns `message` prefixed with this location.
  [[nodiscard]] std::string format_message(const std::string& message) const;
};

/// Bad usage or input.
class InputError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
  InputError(const SourceLocation& location, const std::string& message)
      : runtime_error(location.format_message(message)) {}
};

/// Thrown after a signal has requested termination.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

}  // namespace host
