#include "model/credential_syntax.hpp"

#include <algorithm>

#include "model/credential_names.hpp"

namespace host {
namespace {

constexpr auto npos = std::string_view::npos;
/// How far before an option its program is looked for. The bound keeps a scan linear in the length of a line.
constexpr std::size_t max_command_bytes = 1024;

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

std::string_view take_until(std::string_view text, std::size_t value_start, std::string_view terminators) {
  text.remove_prefix(std::min(value_start, text.size()));
  return text.substr(0, text.find_first_of(terminators));
}

/// Returns the value at `value_start`: what a pair of quotes encloses, or else the text before any of `terminators`.
std::string_view take_value(std::string_view text, std::size_t value_start, std::string_view terminators) {
  const std::string_view rest = text.substr(std::min(value_start, text.size()));
  if (rest.starts_with("\\\"")) return rest.substr(2, rest.find("\\\"", 2) - 2);  // JSON within a JSON string
  if (!rest.starts_with('\'') && !rest.starts_with('"')) return take_until(rest, 0, terminators);
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' && rest[0] == '"' ? 2 : 1;
  return rest.substr(1, end - 1);
}

/// The password of the URL whose `://` is at `offset`; or its user, where a web URL has that alone, as tokens are sent.
std::string_view find_userinfo_credential(std::string_view text, std::size_t offset) {
  const std::string_view rest = take_until(text, offset + 3, " \t\r\n\"");
  std::size_t user_end = take_until(rest, 0, "/").rfind('@');
  const std::size_t colon = take_until(rest, 0, "/").find(':');
  // A password may contain an unescaped slash; the text after the colon is then not a port number.
  if (user_end == npos && colon != npos && take_until(rest, colon + 1, "/").find_first_not_of("0123456789:]") != npos) {
    user_end = rest.rfind('@');
  }
  if (user_end == npos) return {};
  if (colon < user_end) return rest.substr(colon + 1, user_end - colon - 1);
  const std::string_view scheme = text.substr(0, offset);
  return scheme.ends_with("http") || scheme.ends_with("https") ? rest.substr(0, user_end) : std::string_view{};
}

/// The value after the `=` or `:` at `offset`, if the name before it says that it is a credential.
std::string_view find_named_credential(std::string_view text, std::size_t offset, bool is_query_only) {
  std::size_t name_end = offset;
  while (name_end > 0 && std::string_view("\"'\\").find(text[name_end - 1]) != npos) --name_end;
  std::size_t start = name_end;
  while (start > 0 && is_name_character(text[start - 1])) --start;
  const std::string_view name = text.substr(start, name_end - start);
  const char before = start > 0 ? text[start - 1] : ' ';
  const bool in_query = before == '?' || before == '&';
  const bool in_header = text[offset] == ':' && name.find('-') != npos;
  if (name.empty() || (is_query_only && !in_query)) return {};
  if (text.substr(0, start).ends_with("${")) return {};  // The replacement ${secret:NAME}.
  // "hash_password:bcrypt" is a scenario's name, where "Authorization:Bearer x" is a header.
  const bool is_unspaced = text[offset] == ':' && name_end == offset && !text.substr(offset).starts_with(": ");
  if (is_unspaced && !in_header && to_lower_case(name) != "authorization" && to_lower_case(name) != "cookie") return {};

  const NameContext context = in_query || in_header   ? NameContext::web
                              : name.starts_with('-') ? NameContext::option
                                                      : NameContext::parameter;
  const std::size_t value_start = text[offset] == ':' ? text.find_first_not_of(' ', offset + 1) : offset + 1;
  // The first word decides, so that the rest of a long line is scanned only for a credential.
  constexpr std::size_t max_word_bytes = 256;
  if (value_start >= text.size()) return {};
  const std::string_view word = take_value(text.substr(value_start, max_word_bytes), 0, " \t\r\n\"'&;,}]");
  // In a scenario's name, `/get?key=a` is ordinary.
  if (!is_credential(name, word, is_query_only && !is_distinctive(word) ? NameContext::parameter : context)) return {};
  // A slash separates the parameters in a benchmark's name: Login/password=x/size=10.
  return take_value(text, value_start,
                    text[offset] == ':' ? "\r\n\"'"
                    : before == '/'     ? " \t\r\n\"'&;/"
                                        : " \t\r\n\"'&;");
}

/// Returns true if a word of `command` is one of `programs`, with or without a directory.
bool has_program(std::string_view command, const Names& programs) {
  for (std::size_t offset = 0; offset < command.size();) {
    const std::string_view word = take_until(command, offset, " \t/=,[\"'");
    if (any_glob_matches(programs, word)) return true;
    offset += word.size() + 1;
  }
  return false;
}

/// The password in `user:password`.
std::string_view find_user_password(std::string_view command, std::string_view value) {
  static const Names non_credential_programs{"docker", "podman", "rsync", "sort", "python*", "git", "date"};
  const std::size_t colon = value.find(':');
  if (colon == npos || value.starts_with("${") || value.substr(colon).starts_with("://")) return {};
  const bool is_user_and_group = value.find_first_not_of("0123456789:") == npos;
  if (is_user_and_group || (has_program(command, non_credential_programs) && !has_program(command, {"curl"})))
    return {};
  return value.substr(colon + 1);
}

/// The credential in the `value` of `option`. `command` is the text before the option.
std::string_view find_option_credential(std::string_view command, std::string_view option, std::string_view value,
                                        bool is_attached) {
  static const Names user_options{"-u", "--user", "--proxy-user", "--auth"};
  static const Names password_programs{"sshpass", "mongo*", "login"};
  static const Names attached_password_programs{"mysql*", "mariadb*", "7z*"};
  if (value.empty() || (!is_attached && value.starts_with('-')) || option.starts_with("--no-")) return {};
  if (contains(user_options, option)) return find_user_password(command, value);
  if (option == "-p") {
    // A port, as in `sshpass -p PASSWORD ssh -p 22`, belongs to a later program.
    const bool is_password = (has_program(command, password_programs) && command.find(" -p") == npos) ||
                             (is_attached && has_program(command, attached_password_programs));
    return is_password ? value : "";
  }
  if (option == "-a") return has_program(command, {"redis-*", "valkey-*"}) ? value : "";
  return option == "--oauth2-bearer" || is_credential(option, value, NameContext::option) ? value : "";
}

/// The credential of the option that starts at `offset`: attached, or in the next word or list item.
std::string_view find_inline_option_credential(std::string_view text, std::size_t offset) {
  if (offset > 0 && std::string_view(" \t\n\"'[,=").find(text[offset - 1]) == npos) return {};
  std::string_view command =
      text.substr(offset - std::min(offset, max_command_bytes), std::min(offset, max_command_bytes));
  command.remove_prefix(command.find_last_of("\n;|") + 1);
  std::size_t end = offset;
  while (end < text.size() && is_name_character(text[end])) ++end;
  const std::string_view option = text.substr(offset, end - offset);
  const std::string_view rest = text.substr(end);
  constexpr std::string_view word_end = " \t\r\n\"'";

  const std::size_t quote_size = offset > 0 && rest.starts_with(text[offset - 1]) && text[offset - 1] != ' ' ? 1 : 0;
  const bool in_list = rest.substr(quote_size).starts_with(',');
  if (in_list || rest.substr(quote_size).starts_with(' ')) {
    const std::size_t value_start = rest.find_first_not_of(' ', quote_size + 1);
    const std::string_view value = take_value(rest, value_start, in_list ? ",]\r\n" : word_end);
    if (const auto found = find_option_credential(command, option, value, false); !found.empty()) return found;
  } else if (rest.starts_with('=') && option.starts_with("--")) {
    return find_option_credential(command, option, take_value(rest, 1, word_end), true);
  }
  if (!option.starts_with("-u") && !option.starts_with("-p")) return {};
  return find_option_credential(command, option.substr(0, 2), take_value(text, offset + 2, word_end), true);
}

/// Returns true for `{{name}}`, which stands for a value and is none.
bool is_placeholder(std::string_view text) {
  return text.starts_with("{{") && text.ends_with("}}") &&
         std::ranges::all_of(text.substr(2, text.size() - 4), [](char c) { return is_name_character(c) || c == '.'; });
}

std::vector<std::string_view> scan_credentials(std::string_view text, bool is_url_only) {
  std::vector<std::string_view> found;
  const std::string_view triggers = is_url_only ? ":=" : ":=-";
  for (std::size_t offset = text.find_first_of(triggers); offset != npos;
       offset = text.find_first_of(triggers, offset + 1)) {
    const std::string_view credential = text[offset] == '-' ? find_inline_option_credential(text, offset)
                                        : text.substr(offset).starts_with("://")
                                            ? find_userinfo_credential(text, offset)
                                            : find_named_credential(text, offset, is_url_only);
    if (credential.empty()) continue;
    if (credential.find("${secret:") == npos && !is_placeholder(credential)) found.push_back(credential);
    offset = static_cast<std::size_t>(credential.end() - text.begin()) - 1;
  }
  return found;
}

}  // namespace

std::vector<std::string_view> find_credentials(std::string_view text) {
  return scan_credentials(text, false);
}

std::vector<std::string_view> find_url_credentials(std::string_view text) {
  return scan_credentials(text, true);
}

std::string_view find_argument_credential(const std::vector<std::string_view>& arguments, std::size_t index) {
  const std::string_view argument = arguments[index];
  const auto join_before = [&arguments](std::size_t end) {
    constexpr std::size_t max_argument_count = 64;
    std::string command;
    for (std::size_t i = end - std::min(end, max_argument_count); i < end; ++i)
      command.append(" ").append(arguments[i]);
    return command;
  };
  const auto is_name = [](std::string_view word) { return std::ranges::all_of(word, is_name_character); };
  if (index > 0 && arguments[index - 1].starts_with('-') && is_name(arguments[index - 1])) {
    const auto found = find_option_credential(join_before(index - 1), arguments[index - 1], argument, false);
    if (!found.empty()) return found;
  }
  if (const std::size_t equals = argument.find('='); equals != npos && is_name(argument.substr(0, equals))) {
    const std::string_view name = argument.substr(0, equals);
    const std::string_view value = argument.substr(equals + 1);
    if (name.starts_with("--")) return find_option_credential(join_before(index), name, value, true);
    if (is_credential(name, value, NameContext::parameter)) return value;
  }
  if (!argument.starts_with("-u") && !argument.starts_with("-p")) return {};
  return find_option_credential(join_before(index), argument.substr(0, 2), argument.substr(2), true);
}

}  // namespace host
