#include "launch/shell_script.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <stdexcept>

namespace launch {
namespace {

enum class Construct : std::uint8_t {
  commands,  // The script, a subshell or $(...).
  backquotes,
  single_quotes,
  double_quotes,
  arithmetic,
  comment,
  here_document,
  literal_here_document,
};

/// Tracks which POSIX shell construct encloses the end of a script prefix.
class ScriptScanner {
 public:
  /// `script` must extend the text of the previous call.
  Construct scan(std::string_view script) {
    script_ = script;
    while (position_ < script_.size()) scan_token();
    return stack_.back();
  }

  /// Returns true if the prefix ends with a backslash that escapes the next character.
  [[nodiscard]] bool is_escaped() const { return position_ > script_.size(); }

 private:
  struct HereDocument {
    std::string delimiter;
    bool is_literal = false;
  };

  bool consume(std::string_view token) {
    const bool matches = script_.substr(position_).starts_with(token);
    position_ += matches ? token.size() : 0;
    return matches;
  }

  bool open(std::string_view token, Construct construct) {
    if (!consume(token)) return false;
    stack_.push_back(construct);
    return true;
  }

  bool close(std::string_view token) {
    if (stack_.size() == 1 || !consume(token)) return false;
    stack_.pop_back();
    return true;
  }

  bool scan_expansion() {
    if (consume("\\")) {
      ++position_;
      return true;
    }
    if (open("$((", Construct::arithmetic)) {
      stack_.push_back(Construct::arithmetic);  // One level for each parenthesis.
      return true;
    }
    return open("$(", Construct::commands) || open("`", Construct::backquotes);
  }

  bool scan_here_document_operator() {
    if (!consume("<<")) return false;
    consume("-");
    const std::size_t start = std::min(script_.find_first_not_of(" \t", position_), script_.size());
    position_ = std::min(script_.find_first_of(" \t\n;&|<>()", start), script_.size());
    HereDocument document{std::string(script_.substr(start, position_ - start))};
    document.is_literal =
        std::erase_if(document.delimiter, [](char c) { return c == '\'' || c == '"' || c == '\\'; }) > 0;
    here_documents_.push_back(std::move(document));
    return true;
  }

  bool scan_here_document_start() {
    if (here_documents_.empty() || script_[position_] != '\n') return false;
    stack_.push_back(here_documents_.front().is_literal ? Construct::literal_here_document : Construct::here_document);
    return true;
  }

  bool scan_here_document_end() {
    if (script_[position_] != '\n') return false;
    const std::size_t start = std::min(script_.find_first_not_of('\t', position_ + 1), script_.size());
    if (!script_.substr(start).starts_with(here_documents_.front().delimiter + "\n")) return false;
    position_ = start + here_documents_.front().delimiter.size();
    here_documents_.pop_front();
    stack_.pop_back();
    return true;
  }

  bool scan_command_token() {
    const bool starts_word =
        position_ == 0 || std::string_view(" \t\n;&|(").find(script_[position_ - 1]) != std::string_view::npos;
    return scan_expansion() || open("'", Construct::single_quotes) || open("\"", Construct::double_quotes) ||
           (starts_word && open("#", Construct::comment)) || open("(", Construct::commands) || close(")") ||
           scan_here_document_operator() || scan_here_document_start();
  }

  void scan_token() {
    bool is_token = false;
    switch (stack_.back()) {
      case Construct::commands: is_token = scan_command_token(); break;
      case Construct::backquotes: is_token = close("`") || scan_command_token(); break;
      case Construct::single_quotes: is_token = close("'"); break;
      case Construct::double_quotes: is_token = close("\"") || scan_expansion(); break;
      case Construct::arithmetic: is_token = close(")") || scan_expansion() || open("(", Construct::arithmetic); break;
      case Construct::here_document: is_token = scan_here_document_end() || scan_expansion(); break;
      case Construct::literal_here_document: is_token = scan_here_document_end(); break;
      case Construct::comment:
        is_token = script_[position_] == '\n';
        if (is_token) stack_.pop_back();
        break;
    }
    if (!is_token) ++position_;
  }

  std::string_view script_;
  std::size_t position_ = 0;
  std::vector<Construct> stack_{Construct::commands};
  std::deque<HereDocument> here_documents_;
};

/// Returns shell code that expands to exactly the value of `variable` within `construct`.
std::string make_reference(const std::string& variable, const std::string& value, Construct construct) {
  std::string reference = "${" + variable + "}";
  switch (construct) {
    case Construct::single_quotes: return "'\"" + reference + "\"'";
    case Construct::comment:
    case Construct::here_document: return reference;
    case Construct::arithmetic:
      if (value.find_first_not_of("-0123456789") == std::string::npos) return reference;
      throw std::invalid_argument("has a placeholder in $((...)) whose value is not an integer");
    case Construct::literal_here_document:
      throw std::invalid_argument(
          "has a placeholder in a here-document with a quoted delimiter, which expands nothing");
    default: return "${" + variable + "+\"" + reference + "\"}";  // One word, with or without enclosing double quotes.
  }
}

}  // namespace

std::vector<std::string> make_shell_command(std::string_view script, const StringMap& values) {
  std::string assignments;
  std::string body;
  std::string scanned;  // The body, with a letter for each placeholder.
  std::vector<std::string> arguments;
  ScriptScanner scanner;
  for (const Segment& segment : split_placeholders(script)) {
    if (!segment.is_placeholder) {
      body += segment.text;
      scanned += segment.text;
      continue;
    }
    const Construct construct = scanner.scan(scanned);
    if (scanner.is_escaped()) throw std::invalid_argument("has a backslash directly before {{" + segment.text + "}}");
    arguments.push_back(get_placeholder_value(segment.text, values));
    const std::string number = std::to_string(arguments.size());
    assignments += "bench_" + number + "=${" + number + "}; ";
    body += make_reference("bench_" + number, arguments.back(), construct);
    scanned += 'x';
  }
  arguments.insert(arguments.begin(), {"/bin/sh", "-c", assignments + body, "sh"});
  return arguments;
}

}  // namespace launch
