#pragma once
// Matching and listing names.

#include <string>
#include <string_view>
#include <vector>

namespace host {

using Names = std::vector<std::string>;

/// `*` matches any text and `?` one byte; every other character, brackets included, matches itself.
[[nodiscard]] bool glob_matches(std::string_view pattern, std::string_view name);
[[nodiscard]] bool any_glob_matches(const Names& patterns, std::string_view name);

[[nodiscard]] bool contains(const Names& names, std::string_view name);

/// Returns true if the edit distance from `input` to `name` is small enough for a typo.
[[nodiscard]] bool is_similar_name(std::string_view input, std::string_view name);

/// Returns a suffix for an error about `input`: `; did you mean "x"?`, or the list `valid`. Empty if `valid` is empty.
[[nodiscard]] std::string format_suggestion(std::string_view input, const Names& valid);

[[nodiscard]] std::string join(const Names& parts, std::string_view separator = ", ");
[[nodiscard]] std::string to_lower_case(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);

/// "1 round", "2 rounds".
[[nodiscard]] std::string format_count(std::size_t count, std::string_view noun);

/// Returns `word`, quoted if a POSIX shell requires it.
[[nodiscard]] std::string quote_for_shell(std::string_view word);

}  // namespace host
