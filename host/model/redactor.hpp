#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/credential_names.hpp"
#include "model/value.hpp"

namespace host {

/// Keeps credentials out of whatever is stored or shown. It hides the secrets that it knows, in any encoding, and
/// any text in the position of a credential: in a URL, after `password=`, in an `Authorization:` line.
/// Redacting a second time changes nothing.
class Redactor {
 public:
  static constexpr std::string_view hidden = "***";

  /// Registers `secret`: a literal occurrence becomes `replacement`, and an encoded one `***`.
  void add(const std::string& secret, std::string_view replacement = hidden);
  /// Finds the credentials in a config or a parameter, so that they are also hidden outside their context.
  void learn(const Value& value);
  /// The same for a null-terminated array of `NAME=value`.
  void learn_environment(const char* const* variables);

  [[nodiscard]] std::string operator()(std::string_view text) const;
  [[nodiscard]] Value tree(const Value& value) const;
  /// `value`, or `***` if `name` says that it is a credential.
  [[nodiscard]] std::string redact_named(std::string_view name, std::string_view value) const;
  [[nodiscard]] Names redact_arguments(const Names& arguments) const;
  /// For a name that identifies something, or a sentence that quotes such names. Hides only what cannot be a
  /// coincidence: distinctive secrets, and the credentials of a URL.
  [[nodiscard]] std::string redact_identifier(std::string_view text) const;

 private:
  enum class Match : std::uint8_t { substring, whole_word, base64_run };

  struct Secret {
    std::string text;
    std::string replacement;
    Match match = Match::substring;
    bool is_distinctive = false;
  };

  void insert_secret(Secret secret);
  void add_encodings(const std::string& secret, std::string_view replacement, Match match);
  void add_inferred(std::string_view credential);
  void learn(const Value& value, NameContext context);
  [[nodiscard]] std::string replace_secrets(std::string_view text, bool is_distinctive_only) const;
  [[nodiscard]] Value tree(Value value, NameContext context) const;

  std::vector<Secret> secrets_;   // longest first
  std::bitset<256> first_bytes_;  // With which a match can start.
};

/// The redactor of all that this process stores and prints. It starts with the credentials in the environment.
[[nodiscard]] Redactor& get_process_redactor();

/// Returns true if redaction has replaced a part of `text`.
[[nodiscard]] bool is_redacted(std::string_view text);

}  // namespace host
