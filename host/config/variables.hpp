#pragma once

#include <string>

#include "model/redactor.hpp"
#include "model/value.hpp"

namespace host {

/// Replaces `${NAME}`, `${NAME:-default}` and `${secret:NAME}` from the environment; `$${` stands for `${`.
class Variables {
 public:
  explicit Variables(Redactor& redactor) : redactor_(redactor) {}

  /// Throws an InputError for a variable that is not set and has no default.
  [[nodiscard]] std::string expand(const std::string& text, const SourceLocation& location);
  /// Replaces `${secret:NAME}` alone: for text that a shell has expanded, or that a history holds.
  [[nodiscard]] std::string expand_secrets(const std::string& text, const SourceLocation& location);

  /// Each variable that was read, with its value; null for one that was not set. Secrets are left out.
  [[nodiscard]] const Value& get_used_variables() const { return used_variables_; }

 private:
  std::string replace_references(const std::string& text, const SourceLocation& location, std::string_view opening);
  std::string resolve_reference(std::string_view reference, const SourceLocation& location);

  Redactor& redactor_;
  Value used_variables_ = Value::map();
};

}  // namespace host
