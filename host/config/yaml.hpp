#pragma once

#include <functional>
#include <string>

#include "model/value.hpp"

namespace host {

/// Rewrites a scalar's text before it gets its type.
using Substitution = std::function<std::string(const std::string& text, const SourceLocation& location)>;

/// Reads one YAML document, with anchors and `<<` resolved. Each node's location names `origin`.
/// Throws an InputError, with the line, on bad UTF-8 or syntax, a duplicate key, a second document or excessive size.
[[nodiscard]] Value parse_yaml(const std::string& bytes, const std::string& origin,
                               const Substitution& substitute = {});

/// YAML that `parse_yaml` reads back as the same tree, with the same spellings.
[[nodiscard]] std::string to_yaml(const Value& value);

}  // namespace host
