#include "interchange/go_lines.hpp"

#include <algorithm>
#include <charconv>

#include "model/names.hpp"

namespace host::go {

Words split_words(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t offset = text.find_first_not_of(separators); offset != std::string_view::npos;) {
    words.push_back(text.substr(offset, text.find_first_of(separators, offset) - offset));
    offset = text.find_first_not_of(separators, offset + words.back().size());
  }
  return words;
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

bool is_benchmark_name(std::string_view word) {
  constexpr std::string_view prefix = "Benchmark";
  return word.starts_with(prefix) && (word == prefix || word[prefix.size()] < 'a' || word[prefix.size()] > 'z');
}

bool is_measurement(const Words& words, std::size_t first) {
  if (words.size() < first + 3 || (words.size() - first) % 2 == 0) return false;
  if (words[first].find_first_not_of("0123456789") != std::string_view::npos) return false;
  for (std::size_t i = first + 1; i < words.size(); i += 2) {
    if (!parse_number(words[i]) || parse_number(words[i + 1])) return false;
  }
  return true;
}

bool is_configuration_key(std::string_view word) {
  const auto is_key_character = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
  };
  return word.ends_with(':') && word.front() >= 'a' && word.front() <= 'z' &&
         std::ranges::all_of(word.substr(0, word.size() - 1), is_key_character);
}

bool reports_crash(std::string_view line) {
  static const Names patterns{"panic: *",      "fatal error: *",   "signal: *",  "SIG*: *",
                              "exit status *", "??? Test killed*", "--- FAIL: *"};
  return any_glob_matches(patterns, line);
}

bool ends_package(std::string_view line) {
  return (line.starts_with("ok ") || line.starts_with("FAIL\t")) && split_words(line, " \t\r").size() > 1;
}

bool is_truncated_output(std::string_view text) {
  const Words words = split_words(text.substr(text.rfind('\n') + 1), " \t\r");
  if (words.empty()) return false;
  const auto is_proper_prefix = [&words](std::string_view word) {
    return word.starts_with(words.back()) && word != words.back();
  };
  if (words.size() == 1) return is_proper_prefix("Benchmark");
  if (!is_benchmark_name(words.front())) return false;
  const Words earlier = split_words(text.substr(0, text.rfind('\n') + 1), " \t\r\n");
  if (std::ranges::find(earlier, words.back()) != earlier.end()) return false;
  return std::ranges::any_of(Words{"ns/op", "B/op", "allocs/op", "MB/s"}, is_proper_prefix) ||
         std::ranges::any_of(earlier, is_proper_prefix);
}

}  // namespace host::go
