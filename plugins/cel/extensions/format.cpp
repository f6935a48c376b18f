// `format`, of the strings extension.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "cel/extensions/extensions.hpp"
#include "cel/language/conversions.hpp"
#include "cel/language/overloads.hpp"
#include "cel/language/text.hpp"
#include "validation/utf8.hpp"

namespace cel {
namespace formatting {
namespace {

constexpr int default_precision = 6;
constexpr int max_precision = 100;

/// Each function that takes a value returns false if it cannot format that value's kind.
class Formatter : public TextBuilder {
 public:
  explicit Formatter(Frame& frame) : TextBuilder(frame), frame_(frame) {}

  bool append_clause(char verb, int precision, Value value) {
    const bool is_integer = value.is(Kind::integer) || value.is(Kind::unsigned_integer);
    switch (verb) {
      case 's': return append_value(value);
      case 'd': return value.is_number() && append_value(value);
      case 'f': return value.is_number() && append_double(value.number(), std::chars_format::fixed, precision);
      case 'e': return value.is_number() && append_double(value.number(), std::chars_format::scientific, precision);
      case 'b': return (is_integer || value.is(Kind::boolean)) && append_integer(value, 2);
      case 'o': return is_integer && append_integer(value, 8);
      default: return is_integer ? append_integer(value, 16, verb == 'X') : append_hex_bytes(value, verb == 'X');
    }
  }

 private:
  bool append_value(Value value) {
    switch (value.kind()) {
      case Kind::null: append("null"); return true;
      case Kind::type: append(name_of(value.as_type())); return true;
      case Kind::integer:
      case Kind::unsigned_integer: return append_integer(value, 10);
      case Kind::real: return append_double(value.as_real(), std::chars_format::fixed);
      case Kind::bytes: append_as_utf8(value.text()); return true;
      case Kind::list: return append_list(value);
      case Kind::map: return append_map(value);
      case Kind::optional: return false;
      default: append(to_string(value, {}, frame_).text()); return true;
    }
  }

  bool append_integer(Value value, int base, bool is_upper_case = false) {
    std::array<char, 66> digits;
    char* end = value.is(Kind::integer) ? std::to_chars(digits.begin(), digits.end(), value.as_int(), base).ptr
                                        : std::to_chars(digits.begin(), digits.end(), value.as_uint(), base).ptr;
    if (is_upper_case)
      std::transform(digits.data(), end, digits.data(), [](char c) { return c >= 'a' ? c - 'a' + 'A' : c; });
    append({digits.data(), end});
    return true;
  }

  template <class... Options>
  bool append_double(double number, Options... options) {
    std::array<char, 350 + max_precision> digits;  // A double has up to 309 digits before the point, or 324 after it.
    frame_.spend(std::isfinite(number) ? 16 : 0);
    append(std::isnan(number) ? "NaN"
           : std::isinf(number)
               ? (number > 0 ? "Infinity" : "-Infinity")
               : std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number, options...).ptr));
    return true;
  }

  bool append_hex_bytes(Value value, bool is_upper_case) {
    if (!value.is(Kind::string) && !value.is(Kind::bytes)) return false;
    const char* digits = is_upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
    for (const char byte : value.text()) {
      const std::array pair{digits[byte >> 4 & 0xf], digits[byte & 0xf]};
      append({pair.data(), pair.size()});
    }
    return true;
  }

  /// Each run of invalid bytes becomes one U+FFFD.
  void append_as_utf8(std::string_view bytes) {
    for (bool follows_invalid = false; !bytes.empty();) {
      frame_.spend(1);
      const std::string_view sequence =
          bytes.substr(0, std::max(std::countl_one(static_cast<unsigned char>(bytes[0])), 1));
      const bool is_valid = validation::is_utf8(sequence);
      if (is_valid || !follows_invalid) append(is_valid ? sequence : "\uFFFD");
      follows_invalid = !is_valid;
      bytes.remove_prefix(is_valid ? sequence.size() : 1);
    }
  }

  bool append_list(Value list) {
    append("[");
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (i != 0) append(", ");
      if (!append_value(list.item(i))) return false;
    }
    append("]");
    return true;
  }

  /// The entries are sorted by the text of their keys.
  bool append_map(Value map) {
    auto* keys = frame_.scratch.allocate<Value>(map.size());
    auto* indices = frame_.scratch.allocate<Value>(map.size());
    for (std::uint32_t i = 0; i < map.size(); ++i) {
      keys[i] = to_string(map.keys().all()[i], {}, frame_);
      indices[i] = Value::integer(i);
    }
    const Value order = sort_by_keys(Value::list({indices, map.size()}), Value::list({keys, map.size()}), frame_);
    append("{");
    for (std::size_t i = 0; i < map.size(); ++i) {
      if (i != 0) append(", ");
      append(keys[order.item(i).as_uint()].text());
      append(": ");
      if (!append_value(map.item(order.item(i).as_uint()))) return false;
    }
    append("}");
    return true;
  }

  Frame& frame_;
};

/// Removes a precision such as `.3` from the start of `clause`. Returns -1 if it is invalid.
int consume_precision(std::string_view& clause) {
  if (!clause.starts_with('.')) return default_precision;
  int precision = -1;
  clause.remove_prefix(std::from_chars(clause.data() + 1, clause.data() + clause.size(), precision).ptr -
                       clause.data());
  return precision <= max_precision ? precision : -1;
}

Value format_text(Value pattern, Value arguments, Frame& frame) {
  Formatter result(frame);
  std::string_view rest = pattern.text();
  std::size_t argument_index = 0;
  for (std::size_t offset = rest.find('%'); offset != std::string_view::npos; offset = rest.find('%')) {
    const bool is_escape = rest.substr(offset + 1).starts_with('%');
    result.append(rest.substr(0, offset + (is_escape ? 1 : 0)));
    rest.remove_prefix(offset + (is_escape ? 2 : 1));
    if (is_escape) continue;
    const int precision = consume_precision(rest);
    if (precision < 0) return frame.error(fmt::format("format's precision must be from 0 to {}", max_precision));
    const char verb = rest.empty() ? '\0' : rest.front();
    if (std::string_view("sdfeboxX").find(verb) == std::string_view::npos)
      return Value::error("format has an unknown clause; it knows %s, %d, %f, %e, %b, %o, %x, %X and %%");
    rest.remove_prefix(1);
    if (argument_index == arguments.size())
      return frame.error(fmt::format("format has more clauses than its {} arguments", arguments.size()));
    const Value argument = arguments.item(argument_index++);
    if (!result.append_clause(verb, precision, argument))
      return frame.error(fmt::format("format's %{} cannot take {}", verb, describe(argument)));
  }
  result.append(rest);
  return result.finish();
}

constexpr Overload formats[] = {{kinds::S, kinds::S, kinds::L}};
constexpr Function functions[] = {{"format", Style::method, formats, format_text}};

}  // namespace
}  // namespace formatting

std::span<const Function> get_format_functions() {
  return formatting::functions;
}

}  // namespace cel
