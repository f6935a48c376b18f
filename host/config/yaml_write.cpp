#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "config/yaml.hpp"

namespace host {
namespace {

/// Covers the cases that the emitter does not quote: text that would parse as another type, lose a CR, or be rejected
/// for a typographic character.
bool needs_quotes(const std::string& text) {
  const auto is_special = [](char c) { return c == '\r' || static_cast<unsigned char>(c) >= 0x80; };
  return Value::typed(text).kind != Value::Kind::text || std::ranges::any_of(text, is_special);
}

void emit(YAML::Emitter& out, const Value& value) {
  if (value.is_null()) {
    out << YAML::Null;
  } else if (value.is_scalar()) {
    if (value.kind == Value::Kind::text && needs_quotes(value.text)) out << YAML::DoubleQuoted;
    out << value.spelling();
  } else {
    if (std::ranges::all_of(value.items, &Value::is_scalar)) out << YAML::Flow;
    out << (value.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Value& item : value.items) {
      if (value.is_map()) {
        out << YAML::Key;
        emit(out, item.key);
        out << YAML::Value;
      }
      emit(out, item);
    }
    out << (value.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

std::string to_yaml(const Value& value) {
  YAML::Emitter out;
  emit(out, value);
  return {out.c_str(), out.size()};
}

}  // namespace host
