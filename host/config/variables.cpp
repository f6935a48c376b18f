#include "config/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace host {
namespace {

/// The `}` that closes the `${` at `start`; a default may hold further references.
std::size_t find_closing_brace(const std::string& text, std::size_t start, const SourceLocation& location) {
  constexpr int max_depth = 16;
  int depth = 0;
  for (std::size_t offset = start; offset < text.size() && depth <= max_depth; ++offset) {
    if (text[offset] == '{') ++depth;
    if (text[offset] == '}' && --depth == 0) return offset;
  }
  if (depth > max_depth)
    throw InputError(location, fmt::format("a ${{ is nested deeper than the limit of {} levels", max_depth));
  throw InputError(location, "a ${ is never closed; write $${ for the characters themselves");
}

}  // namespace

std::string Variables::expand(const std::string& text, const SourceLocation& location) {
  return replace_references(text, location, "${");
}

std::string Variables::expand_secrets(const std::string& text, const SourceLocation& location) {
  return replace_references(text, location, "${secret:");
}

std::string Variables::replace_references(const std::string& text, const SourceLocation& location,
                                          std::string_view opening) {
  std::string expanded;
  std::size_t copied = 0;
  for (std::size_t offset = 0; (offset = text.find(opening, copied)) != std::string::npos;) {
    const bool is_escaped = offset > copied && text[offset - 1] == '$' && opening == "${";
    expanded.append(text, copied, offset - copied);
    copied = is_escaped ? offset + 2 : find_closing_brace(text, offset, location) + 1;
    expanded +=
        is_escaped ? "{" : resolve_reference(std::string_view(text).substr(offset + 2, copied - offset - 3), location);
  }
  return expanded.append(text, copied);
}

std::string Variables::resolve_reference(std::string_view reference, const SourceLocation& location) {
  constexpr std::string_view secret_prefix = "secret:";
  const bool is_marked_secret = reference.starts_with(secret_prefix) && !reference.starts_with("secret:-");
  if (is_marked_secret) reference.remove_prefix(secret_prefix.size());
  const std::size_t default_offset = reference.find(":-");
  const std::string name(reference.substr(0, default_offset));
  const auto is_name_character = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_name_character)) {
    throw InputError(
        location,
        "a reference reads ${NAME}, ${NAME:-default} or ${secret:NAME}; write $${ for the characters themselves");
  }

  const char* environment_value = std::getenv(name.c_str());
  if (environment_value == nullptr && default_offset == std::string_view::npos) {
    throw InputError(location,
                     fmt::format("the environment variable {0} is not set; set it, or write ${{{0}:-default}}", name));
  }
  const bool uses_default =
      default_offset != std::string_view::npos && (environment_value == nullptr || *environment_value == '\0');
  std::string value =
      uses_default ? expand(std::string(reference.substr(default_offset + 2)), location) : environment_value;
  if (is_marked_secret || is_credential(name, value, NameContext::environment)) {
    redactor_.add(value, fmt::format("${{secret:{}}}", name));
  } else {
    used_variables_.set(name, environment_value != nullptr ? Value(environment_value) : Value());
  }
  return value;
}

}  // namespace host
