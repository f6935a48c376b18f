#include "model/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace host {
namespace {

std::size_t compute_edit_distance(std::string_view input, std::string_view name) {
  constexpr std::size_t compared_bytes = 200;
  const std::string a = to_lower_case(input.substr(0, compared_bytes));
  const std::string b = to_lower_case(name.substr(0, compared_bytes));
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t substitution_cost = diagonal + (character == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution_cost, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view name) {
  std::size_t pattern_index = 0;
  std::size_t star_index = std::string_view::npos;
  std::size_t resume_index = 0;
  for (std::size_t name_index = 0; name_index < name.size();) {
    if (pattern_index < pattern.size() && pattern[pattern_index] == '*') {
      star_index = pattern_index++;
      resume_index = name_index;
    } else if (pattern_index < pattern.size() &&
               (pattern[pattern_index] == '?' || pattern[pattern_index] == name[name_index])) {
      ++pattern_index;
      ++name_index;
    } else if (star_index != std::string_view::npos) {
      pattern_index = star_index + 1;
      name_index = ++resume_index;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', pattern_index) == std::string_view::npos;
}

bool any_glob_matches(const Names& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [name](const std::string& pattern) { return glob_matches(pattern, name); });
}

bool contains(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_similar_name(std::string_view input, std::string_view name) {
  return compute_edit_distance(input, name) <= std::max<std::size_t>(2, name.size() / 3);
}

std::string format_suggestion(std::string_view input, const Names& valid) {
  constexpr std::size_t max_listed = 12;
  if (valid.empty()) return "";
  const auto& nearest =
      *std::ranges::min_element(valid, {}, [input](auto& name) { return compute_edit_distance(input, name); });
  if (is_similar_name(input, nearest) || valid.size() > max_listed)
    return fmt::format("; did you mean \"{}\"?", nearest);
  return fmt::format("; valid here: {}", join(valid));
}

std::string join(const Names& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string quote_for_shell(std::string_view word) {
  const auto is_safe_character = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=%:,./@~").find(c) != std::string_view::npos;
  };
  if (!word.empty() && word.front() != '~' && std::ranges::all_of(word, is_safe_character)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace host
