#pragma once
// The kinds of line in the output of `go test -bench`.

#include <optional>
#include <string_view>
#include <vector>

namespace host::go {

using Words = std::vector<std::string_view>;

[[nodiscard]] Words split_words(std::string_view text, std::string_view separators);
[[nodiscard]] std::optional<double> parse_number(std::string_view word);
[[nodiscard]] bool is_benchmark_name(std::string_view word);

/// Returns true if the words from `first` on are a count and at least one value with its unit.
[[nodiscard]] bool is_measurement(const Words& words, std::size_t first);

/// Returns true if `word`, the first of an unindented line, is a configuration key with its colon.
[[nodiscard]] bool is_configuration_key(std::string_view word);

/// Returns true if the line is one that the runtime or `go test` prints when the test program dies.
[[nodiscard]] bool reports_crash(std::string_view line);

/// Returns true if the line is the summary of a package, whose name is its second word.
[[nodiscard]] bool ends_package(std::string_view line);

/// Go terminates every line. Returns true if the last line is unterminated and ends within a known word.
[[nodiscard]] bool is_truncated_output(std::string_view text);

}  // namespace host::go
