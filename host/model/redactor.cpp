#include "model/redactor.hpp"

#include <unistd.h>

#include <algorithm>

#include "model/credential_syntax.hpp"
#include "model/secret_encodings.hpp"

namespace host {
namespace {

constexpr std::string_view secret_reference = "${secret:";

bool is_alphanumeric(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

bool is_base64_character(char c) {
  return is_alphanumeric(c) || c == '+' || c == '/';
}

/// Returns true if `text[start, end)` is not part of a longer word, number, file name or path.
bool is_whole_word(std::string_view text, std::size_t start, std::size_t end) {
  const auto get_character = [text](std::size_t index) { return index < text.size() ? text[index] : ' '; };
  const auto continues = [](char adjacent, char next) {
    return is_alphanumeric(adjacent) || adjacent == '_' || adjacent == '/' ||
           ((adjacent == '.' || adjacent == '-') && is_alphanumeric(next));
  };
  const bool follows_escape = get_character(start - 2) == '\\' || get_character(start - 3) == '%';
  return (follows_escape || !continues(get_character(start - 1), get_character(start - 2))) &&
         !continues(get_character(end), get_character(end + 1));
}

/// Replaces each of `parts`, which are substrings of `text` in order.
std::string hide_substrings(std::string_view text, const std::vector<std::string_view>& parts) {
  std::string redacted;
  std::size_t copied = 0;
  for (const std::string_view part : parts) {
    if (part.empty() || part.find(secret_reference) != std::string_view::npos) continue;
    const auto start = static_cast<std::size_t>(part.begin() - text.begin());
    redacted.append(text, copied, start - copied).append(Redactor::hidden);
    copied = start + part.size();
  }
  return redacted.append(text, copied);
}

NameContext get_member_context(const Value& parent, NameContext inherited) {
  return parent.key == "headers" ? NameContext::web : parent.key == "env" ? NameContext::environment : inherited;
}

std::vector<std::string_view> get_item_texts(const Value& list) {
  std::vector<std::string_view> texts;
  for (const Value& item : list.items) texts.emplace_back(item.text);
  return texts;
}

}  // namespace

void Redactor::insert_secret(Secret secret) {
  const auto existing = std::ranges::find(secrets_, secret.text, &Secret::text);
  if (existing != secrets_.end()) {
    if (existing->replacement == hidden && secret.match == Match::substring) *existing = std::move(secret);
    return;
  }
  for (const char first : std::string(escape_prefixes) + secret.text.front())
    first_bytes_.set(static_cast<unsigned char>(first));
  const auto is_shorter = [&secret](const Secret& other) { return other.text.size() < secret.text.size(); };
  secrets_.insert(std::ranges::find_if(secrets_, is_shorter), std::move(secret));
}

void Redactor::add_encodings(const std::string& secret, std::string_view replacement, Match match) {
  constexpr std::size_t min_base64_bytes = 6;  // The fragments of a shorter secret occur by chance.
  const bool distinctive = is_distinctive(secret);
  insert_secret({secret, std::string(replacement), match, distinctive});
  for (const std::string& encoded : {escape_non_ascii(secret), decode_percent(secret)}) {
    if (encoded != secret) insert_secret({encoded, std::string(hidden), match, distinctive});
  }
  for (const std::string& bytes : {secret, decode_percent(secret)}) {
    if (bytes.size() < min_base64_bytes) continue;
    for (const std::string& fragment : encode_base64_fragments(bytes))
      insert_secret({fragment, std::string(hidden), Match::base64_run, true});
  }
}

void Redactor::add(const std::string& secret, std::string_view replacement) {
  if (secret.empty()) return;
  add_encodings(secret, replacement, Match::substring);
  add_inferred(secret);
}

// Hiding every occurrence of a short or common password would corrupt ordinary words, and so reveal it.
void Redactor::add_inferred(std::string_view credential) {
  static const Names common_passwords{"postgres", "password", "secret",    "changeme",
                                      "example",  "default",  "benchmark", "testing"};
  // A shorter credential is not hidden outside its context. "Word" means only letters, or a quantity.
  constexpr std::size_t min_word_length = 6;
  constexpr std::size_t min_mixed_length = 4;
  // A shorter credential is hidden only where it is a whole word.
  constexpr std::size_t min_word_substring_length = 12;
  constexpr std::size_t min_mixed_substring_length = 6;
  static const Names schemes{"bearer", "basic", "token"};
  credential = trim(credential);
  if (const std::size_t newline = credential.find('\n'); newline != std::string_view::npos) {
    for (std::size_t start = 0, end = 0; start < credential.size(); start = end + 1) {
      end = std::min(credential.find('\n', start), credential.size());
      add_inferred(credential.substr(start, end - start));
    }
    return;
  }
  const std::size_t space = credential.find(' ');
  if (space != std::string_view::npos && contains(schemes, to_lower_case(credential.substr(0, space))))
    return add_inferred(credential.substr(space));

  const bool is_word = std::ranges::all_of(credential, [](unsigned char c) { return std::isalpha(c) != 0; }) ||
                       parse_quantity(credential);
  if (credential.size() < (is_word ? min_word_length : min_mixed_length) ||
      contains(common_passwords, to_lower_case(credential)) || is_redacted(credential))
    return;
  const bool may_be_ordinary = credential.size() < (is_word ? min_word_substring_length : min_mixed_substring_length);
  add_encodings(std::string(credential), hidden, may_be_ordinary ? Match::whole_word : Match::substring);
}

void Redactor::learn(const Value& value) {
  learn(value, NameContext::parameter);
}

void Redactor::learn(const Value& value, NameContext context) {
  for (const std::string_view credential : find_credentials(value.text)) add_inferred(credential);
  if (value.is_scalar() && is_credential(value.key, value.spelling(), context)) add_inferred(value.spelling());
  const auto arguments = value.is_list() ? get_item_texts(value) : std::vector<std::string_view>{};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    add_inferred(find_argument_credential(arguments, index));
    if (is_credential(value.key, arguments[index], context)) add_inferred(arguments[index]);
  }
  for (const Value& item : value.items) learn(item, get_member_context(value, context));
}

void Redactor::learn_environment(const char* const* variables) {
  for (; *variables != nullptr; ++variables) {
    const std::string_view entry = *variables;
    const std::size_t equals = std::min(entry.find('='), entry.size() - 1);
    Value variable = entry.substr(equals + 1);
    variable.key = entry.substr(0, equals);
    // GOOGLE_APPLICATION_CREDENTIALS and the like hold the path of a credential.
    if (!variable.text.starts_with('/') || access(variable.text.c_str(), F_OK) != 0)
      learn(variable, NameContext::environment);
  }
}

std::string Redactor::replace_secrets(std::string_view text, bool is_distinctive_only) const {
  std::string redacted;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::string_view rest = text.substr(offset);
    std::size_t length = 0;
    if (rest.starts_with(secret_reference)) {
      const auto is_in_name = [](char c) { return is_alphanumeric(c) || c == '_'; };
      const auto* name_end = std::find_if_not(rest.begin() + secret_reference.size(), rest.end(), is_in_name);
      if (name_end != rest.end() && *name_end == '}') length = static_cast<std::size_t>(name_end - rest.begin());
      redacted += rest.substr(0, length);
    }
    const bool is_escape = escape_prefixes.find(rest.front()) != std::string_view::npos;
    const bool can_match = first_bytes_[static_cast<unsigned char>(rest.front())];
    for (auto secret = secrets_.begin(); can_match && length == 0 && secret != secrets_.end(); ++secret) {
      if ((!is_escape && rest.front() != secret->text.front()) || (is_distinctive_only && !secret->is_distinctive))
        continue;
      length = match_escaped(rest, secret->text);
      if (length != 0 && secret->match == Match::whole_word && !is_whole_word(text, offset, offset + length))
        length = 0;
      if (length == 0) continue;
      if (secret->match == Match::base64_run) {  // The adjacent characters hold bits of the secret too.
        while (!redacted.empty() && is_base64_character(redacted.back())) redacted.pop_back();
        while (length < rest.size() && (is_base64_character(rest[length]) || rest[length] == '=')) ++length;
      }
      const bool is_literal = rest.starts_with(secret->text) && secret->match == Match::substring;
      if (is_literal) length = secret->text.size();
      redacted += is_literal ? std::string_view(secret->replacement) : hidden;
    }
    if (length == 0) redacted += rest.front();
    offset += std::max<std::size_t>(length, 1);
  }
  return redacted;
}

std::string Redactor::operator()(std::string_view text) const {
  const std::string replaced = replace_secrets(text, false);
  return hide_substrings(replaced, find_credentials(replaced));
}

std::string Redactor::redact_identifier(std::string_view text) const {
  const std::string replaced = replace_secrets(text, true);
  return hide_substrings(replaced, find_url_credentials(replaced));
}

std::string Redactor::redact_named(std::string_view name, std::string_view value) const {
  Value named = value;
  named.key = name;
  return tree(named).get_text();
}

Names Redactor::redact_arguments(const Names& arguments) const {
  Names redacted;
  const Value list = tree(arguments);
  for (const Value& item : list.items) redacted.push_back(item.text);
  return redacted;
}

Value Redactor::tree(const Value& value) const {
  return tree(value, NameContext::parameter);
}

Value Redactor::tree(Value value, NameContext context) const {
  const auto set_text = [](Value& target, std::string text) {
    if (text == target.text) return;
    target.kind = Value::Kind::text;
    target.text = std::move(text);
  };
  const auto is_hidden_by_name = [&](const Value& scalar, std::string_view redacted) {
    return scalar.is_scalar() && redacted.find(secret_reference) == std::string_view::npos &&
           is_credential(value.key, scalar.spelling(), context);
  };
  if (!value.is_list() && !value.is_map()) {
    std::string redacted = (*this)(value.text);
    set_text(value, is_hidden_by_name(value, redacted) ? std::string(hidden) : std::move(redacted));
    return value;
  }

  value.text = (*this)(value.text);
  for (Value& item : value.items) {
    item = tree(std::move(item), get_member_context(value, context));
    item.key = redact_identifier(item.key);
  }
  if (!value.is_list()) return value;
  const auto arguments = get_item_texts(value);
  // Backwards, because an argument is judged by the earlier ones, to whose text `arguments` refers.
  for (std::size_t index = arguments.size(); index-- > 0;) {
    Value& item = value.items[index];
    set_text(item, is_hidden_by_name(item, item.text)
                       ? std::string(hidden)
                       : hide_substrings(item.text, {find_argument_credential(arguments, index)}));
  }
  return value;
}

Redactor& get_process_redactor() {
  static Redactor redactor = [] {
    Redactor initial;
    initial.learn_environment(environ);
    return initial;
  }();
  return redactor;
}

bool is_redacted(std::string_view text) {
  return text.find(Redactor::hidden) != std::string_view::npos || text.find(secret_reference) != std::string_view::npos;
}

}  // namespace host
