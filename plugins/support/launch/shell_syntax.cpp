#include "launch/shell_syntax.hpp"

#include <stdexcept>
#include <utility>

namespace launch {
namespace {

/// Tracks shell quoting, one character at a time.
struct QuoteState {
  char quote = 0;
  bool escaped = false;

  /// Returns true if `c` is literal content, and false for an active quote or backslash.
  bool consume(char c) {
    if (std::exchange(escaped, false)) return true;
    escaped = c == '\\' && quote != '\'';
    const bool opens = quote == 0 && (c == '\'' || c == '"');
    const bool closes = c == quote;
    quote = opens ? c : closes ? '\0' : quote;
    return !escaped && !opens && !closes;
  }
};

[[noreturn]] void reject_shell_syntax(const std::string& syntax) {
  throw std::invalid_argument("has " + syntax + ", which requires a shell; set `shell: true`, or put it in quotes");
}

/// `unquoted` is a word with each quoted character replaced by a letter.
void reject_expansions(std::string_view unquoted) {
  constexpr auto npos = std::string_view::npos;
  if (unquoted.starts_with('~') || unquoted.starts_with('#')) reject_shell_syntax(std::string(1, unquoted.front()));
  for (std::size_t start = unquoted.find('{'); start != npos; start = unquoted.find('{', start + 1)) {
    const std::size_t end = unquoted.find_first_of("{}", start + 1);
    const std::string_view content = unquoted.substr(start + 1, end - start - 1);
    if (end != npos && (content.find(',') != npos || content.find("..") != npos)) reject_shell_syntax("a list in { }");
  }
  if (unquoted.find("://") != npos) return;  // A URL matches no file, so a shell leaves it as it is.
  if (const std::size_t index = unquoted.find_first_of("*?"); index != npos)
    reject_shell_syntax(std::string(1, unquoted[index]));
  if (unquoted.find(']', unquoted.find('[')) != npos) reject_shell_syntax("a pattern in [ ]");
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  std::vector<std::string> unquoted_words;
  QuoteState quote_state;
  bool in_word = false;
  line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  for (const char c : line) {
    const QuoteState previous_state = quote_state;
    const bool is_content = quote_state.consume(c);
    const bool is_bare = is_content && previous_state.quote == 0 && !previous_state.escaped;
    if (is_bare && std::string_view("|&;<>()`$\n").find(c) != std::string_view::npos)
      reject_shell_syntax(c == '\n' ? "several lines" : std::string(1, c));
    if (previous_state.escaped && c == '\n') continue;
    if (is_bare && (c == ' ' || c == '\t')) {
      in_word = false;
    } else if (!quote_state.escaped) {
      if (!std::exchange(in_word, true)) {
        words.emplace_back();
        unquoted_words.emplace_back();
      }
      unquoted_words.back() += is_bare ? c : 'x';
      if (previous_state.escaped && previous_state.quote == '"' &&
          std::string_view("\"\\$`").find(c) == std::string_view::npos)
        words.back() += '\\';
      if (is_content) words.back() += c;
    }
  }
  if (quote_state.quote != 0 || quote_state.escaped)
    throw std::invalid_argument("has a quote that is never closed, or ends with a backslash");
  for (const std::string& unquoted : unquoted_words) reject_expansions(unquoted);
  return words;
}

}  // namespace launch
