#include "model/credential_names.hpp"

#include <algorithm>

#include "model/value.hpp"

namespace host {
namespace {

/// Returns `name` in lower case, with `_` between its words: `githubToken` and `--github-token` give `github_token`.
std::string normalize_name(std::string_view name) {
  std::string normalized;
  unsigned char previous = 0;
  for (const unsigned char character : name.substr(std::min(name.find_first_not_of('-'), name.size()))) {
    if (std::isupper(character) != 0 && std::islower(previous) != 0) normalized += '_';
    normalized += character == '-' || character == '.' ? '_' : static_cast<char>(std::tolower(character));
    previous = character;
  }
  return normalized;
}

/// A fast filter that most names fail, which avoids the pattern matching below. Each pattern must contain a stem.
bool has_credential_stem(std::string_view name) {
  constexpr std::string_view stems[]{"pass", "pwd",    "secret",     "token",   "key", "auth",
                                     "sig",  "cookie", "credential", "session", "_pat"};
  return std::ranges::any_of(stems, [name](std::string_view stem) { return name.find(stem) != name.npos; });
}

/// Returns true for a boolean or a percentage, such as a threshold on a metric named `check_password`.
bool is_switch_or_percentage(std::string_view value) {
  const auto quantity = parse_quantity(value);
  return parse_bool(value) || (quantity && quantity->dimension == Dimension::fraction);
}

}  // namespace

bool is_distinctive(std::string_view value) {
  const auto has_any = [value](int (*is_in_class)(int)) {
    return std::ranges::any_of(value, [&](unsigned char character) { return is_in_class(character) != 0; });
  };
  constexpr std::size_t min_length = 24;
  constexpr std::size_t min_alphanumeric_length = 8;
  return value.size() >= min_length ||
         (value.size() >= min_alphanumeric_length && has_any(isalpha) && has_any(isdigit));
}

bool is_credential(std::string_view name, std::string_view value, NameContext context) {
  static const Names descriptive{"*_file", "*_path", "*_dir", "*_count", "*_length", "*_size", "*_stdin", "*_env"};
  static const Names certain{"*password",     "*pass?word",    "*passwd",    "*passphrase", "*secret",
                             "*cookie",       "*credential*",  "*apikey",    "*api?key",    "*access?key",
                             "*private?key",  "*secret?key",   "*api?token", "*auth?token", "*access?token",
                             "*bearer?token", "*authorization"};
  static const Names probable{"*_token", "*_pwd", "db_pass", "*sql_pass", "admin_pass", "user_pass", "root_pass"};
  static const Names lexical_tokens{"*per_token", "*first_token", "*last_token", "*next_token", "?os_token",
                                    "pad_token",  "unk_token",    "mask_token",  "sep_token",   "cls_token",
                                    "stop_token", "start_token",  "end_token"};
  static const Names ambiguous{"*token", "pass", "*_pass", "pwd"};
  static const Names ambiguous_variables{"*_key",      "*_pat",        "*auth",   "*secret_*",
                                         "password_*", "*_password_*", "token_*", "*_token_*"};
  static const Names web{"*auth", "*token", "*_key", "key", "*signature", "sig", "*session", "*session?id"};

  const std::string normalized = normalize_name(name);
  if (value.empty() || !has_credential_stem(normalized)) return false;
  const auto matches = [&normalized](const Names& patterns) { return any_glob_matches(patterns, normalized); };
  if (matches(descriptive) || is_switch_or_percentage(value)) return false;
  if (matches(certain) || (context == NameContext::web && matches(web))) return true;
  if (normalized == "pwd" && value.starts_with('/')) return false;
  if (matches(lexical_tokens) && !is_distinctive(value)) return false;

  const bool is_upper_case =
      std::ranges::none_of(name, [](unsigned char character) { return std::islower(character); });
  const bool is_variable = context == NameContext::environment || is_upper_case;
  constexpr std::size_t max_quantity_length = 5;
  const bool is_small_quantity = value.size() <= max_quantity_length && parse_quantity(value);
  if (matches(probable) || matches(ambiguous)) {
    if (is_upper_case || is_distinctive(value)) return true;
    return !is_small_quantity && (is_variable || context == NameContext::option || matches(probable));
  }
  return is_variable && matches(ambiguous_variables) && is_distinctive(value) && !value.starts_with('/');
}

}  // namespace host
