#include "profile/function_name.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace host {
namespace {

std::string demangle_symbol(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         &std::free);
  return text ? text.get() : symbol;
}

/// Returns the length of the operator's name at the start of `text`, such as "operator<<"; 0 if there is none.
std::size_t measure_operator_name(std::string_view text) {
  constexpr std::string_view keyword = "operator";
  if (!text.starts_with(keyword) || text.size() == keyword.size()) return 0;
  const std::string_view rest = text.substr(keyword.size());
  if (rest.starts_with("()") || rest.starts_with("[]")) return keyword.size() + 2;
  const std::size_t length =
      rest.starts_with(' ') ? rest.find_first_of("(<") : rest.find_first_not_of("+-*/%^&|~!=<>,");
  return length == 0 ? 0 : keyword.size() + std::min(length, rest.size());
}

/// Returns the length of the bracketed group at the start of `text`.
std::size_t measure_group(std::string_view text) {
  int depth = 0;
  int parenthesis_depth = 0;  // Within parentheses, < and > may be comparisons.
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char character = text[index];
    if (character == '(' || character == '[') ++parenthesis_depth;
    if (character == ')' || character == ']') --parenthesis_depth;
    if (parenthesis_depth == 0) depth += character == '<' ? 1 : character == '>' ? -1 : 0;
    if (depth <= 0 && parenthesis_depth <= 0) return index + 1;
  }
  return text.size();
}

}  // namespace

std::string simplify_function_name(std::string_view symbol) {
  constexpr std::string_view anonymous_scope = "(anonymous namespace)::";
  const bool is_plain_symbol = symbol.find_first_of("<( ") == std::string_view::npos;
  const std::string demangled =
      demangle_symbol(std::string(is_plain_symbol ? symbol.substr(0, symbol.find_first_of(".@", 1)) : symbol));
  std::string name;
  bool has_parameters = false;  // Qualifiers may follow. A space before the parameters ends the return type.
  for (std::string_view rest = demangled; !rest.empty();) {
    std::size_t length = name.empty() || name.ends_with(':') ? measure_operator_name(rest) : 0;
    if (length > 0) {
      name += rest.substr(0, length);
      if (rest.substr(length).starts_with(" <")) ++length;
    } else if (rest.starts_with(anonymous_scope)) {
      length = anonymous_scope.size();
    } else if (rest.front() == '<' || rest.front() == '(' || rest.front() == '[') {
      length = measure_group(rest);
      has_parameters = has_parameters || rest.front() == '(';
    } else if (rest.front() == ' ' && has_parameters) {
      length = std::min(rest.find("::"), rest.size());
    } else if (rest.front() == ' ') {
      length = rest.starts_with(" (") ? 1 + measure_group(rest.substr(1)) : 1;
      if (name.rfind('{') == std::string::npos || name.ends_with('}')) name.clear();
    } else {
      length = 1;
      name += rest.front();
    }
    rest.remove_prefix(length);
  }
  return name.empty() ? demangled : name;
}

}  // namespace host
