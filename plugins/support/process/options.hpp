#pragma once
// The named options of a bundled program, from its command line or a URL query.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace process {

/// Every error is a std::invalid_argument that names the option.
class Options {
 public:
  Options() = default;
  /// Parses arguments of the form `--name value` or `--name=value`.
  explicit Options(std::span<char* const> arguments);

  void add(const std::string& name, const std::string& value);

  // Each of these removes the option, so that `reject_unknown` can detect the unused ones.
  std::optional<std::string> take_text(const std::string& name);
  std::string take_required(const std::string& name);
  std::optional<std::int64_t> take_integer(const std::string& name, std::int64_t min_value, std::int64_t max_value);

  /// Throws if an option has not been taken.
  void reject_unknown() const;

 private:
  std::map<std::string, std::string> unread_;
};

/// Parses all of `text` as an integer within the inclusive bounds. Throws a std::invalid_argument that names `name`.
[[nodiscard]] std::int64_t parse_integer(const std::string& name, std::string_view text, std::int64_t min_value,
                                         std::int64_t max_value);

/// The `main` of `PROGRAM COMMAND --name value...`. Returns 0, 2 after a std::invalid_argument, or 1 after another
/// error.
int run_program(std::span<char* const> arguments, const char* usage,
                const std::function<void(const std::string& command, Options&)>& run);

}  // namespace process
