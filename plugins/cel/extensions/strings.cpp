// The strings extension, except `format`. Indices count code points.

#include <algorithm>
#include <array>

#include "cel/extensions/extensions.hpp"
#include "cel/language/overloads.hpp"
#include "cel/language/text.hpp"

namespace cel {
namespace strings {
namespace {

using namespace kinds;
using Arguments = std::span<const Value>;

constexpr std::size_t npos = std::string_view::npos;

/// Returns the byte offset of the code point `index`, which may be the end; npos if it is out of range.
std::size_t find_byte_offset(std::string_view text, std::int64_t index) {
  constexpr std::uint64_t high_bits = 0x8080808080808080;
  std::size_t offset = 0;
  for (std::uint64_t word = 0; index >= 8 && offset + 8 <= text.size(); index -= 8, offset += 8) {
    std::memcpy(&word, text.data() + offset, sizeof word);
    if ((word & high_bits) != 0) break;
  }
  for (; index > 0 && offset < text.size(); --index) offset = skip_code_point(text, offset);
  return index == 0 ? offset : npos;
}

[[gnu::cold]] Value reject_index(Value text, Value index, Frame& frame) {
  return frame.error(
      fmt::format("index {} is out of range for a string of {}", index.as_int(), count_letters(text.text())));
}

Value make_index(std::string_view text, std::size_t byte_offset) {
  return Value::integer(byte_offset == npos ? -1 : count_letters(text.substr(0, byte_offset)));
}

Value get_character(Value string, Value index, Frame& frame) {
  const std::string_view text = string.text();
  const std::size_t offset = find_byte_offset(text, index.as_int());
  if (offset == npos) return reject_index(string, index, frame);
  return Value::string(text.substr(offset, offset < text.size() ? skip_code_point(text, offset) - offset : 0));
}

Value find_first_index(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].text();
  const std::size_t start = arguments.size() > 2 ? find_byte_offset(text, arguments[2].as_int()) : 0;
  if (start == npos) return reject_index(arguments[0], arguments[2], frame);
  return make_index(text, find_text(text, arguments[1].text(), start));
}

Value find_last_index(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].text();
  const std::string_view needle = arguments[1].text();
  std::size_t offset = arguments.size() > 2 ? find_byte_offset(text, arguments[2].as_int()) : text.size();
  if (offset == npos) return reject_index(arguments[0], arguments[2], frame);
  if (needle.empty()) return make_index(text, offset);
  for (offset = text.rfind(needle.front(), offset); offset != npos && !text.substr(offset).starts_with(needle);) {
    frame.spend_on(arguments[1]);
    offset = offset == 0 ? npos : text.rfind(needle.front(), offset - 1);
  }
  return make_index(text, offset);
}

Value get_substring(Arguments arguments, Frame& frame) {
  std::string_view text = arguments[0].text();
  const std::size_t start = find_byte_offset(text, arguments[1].as_int());
  if (start == npos) return reject_index(arguments[0], arguments[1], frame);
  text.remove_prefix(start);
  if (arguments.size() == 2) return Value::string(text);
  if (arguments[2].as_int() < arguments[1].as_int())
    return frame.error(
        fmt::format("substring's end {} is before its start {}", arguments[2].as_int(), arguments[1].as_int()));
  const std::size_t size = find_byte_offset(text, arguments[2].as_int() - arguments[1].as_int());
  return size != npos ? Value::string(text.substr(0, size)) : reject_index(arguments[0], arguments[2], frame);
}

/// Flips the case of the 26 letters from `first_letter` on, eight bytes at a time.
template <char first_letter>
Value convert_case(Value string, Value /*none*/, Frame& frame) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const std::string_view text = string.text();
  char* converted = frame.scratch.allocate<char>(text.size());
  if (text.size() < 8) {
    std::ranges::transform(text, converted, [](char c) {
      return static_cast<char>(c >= first_letter && c < first_letter + 26 ? c ^ 0x20 : c);
    });
    return Value::string({converted, text.size()});
  }
  for (std::size_t end = 8; end < text.size() + 8; end += 8) {
    const std::size_t offset = std::min(end, text.size()) - 8;  // The last word overlaps the one before.
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + offset, sizeof word);
    const std::uint64_t low_bits = word & (0x7f * ones);
    const std::uint64_t is_letter =
        (low_bits + (0x80 - first_letter) * ones) & ~(low_bits + (0x80 - first_letter - 26) * ones) & ~word;
    word ^= (is_letter & (0x80 * ones)) >> 2;
    std::memcpy(converted + offset, &word, sizeof word);
  }
  return Value::string({converted, text.size()});
}

/// A negative or absent limit is none.
std::uint64_t read_limit(Arguments arguments, std::size_t index) {
  return arguments.size() > index && arguments[index].as_int() >= 0 ? arguments[index].as_uint() : UINT64_MAX;
}

Value replace_text(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].text();
  const std::string_view needle = arguments[1].text();
  TextBuilder result(frame);
  std::size_t copied = 0;
  std::size_t offset = find_text(text, needle);
  for (std::uint64_t remaining = read_limit(arguments, 3); remaining > 0 && offset != npos; --remaining) {
    result.append(text.substr(copied, offset - copied));
    result.append(arguments[2].text());
    copied = offset + needle.size();
    // An empty needle matches before each code point, and at the end.
    offset = !needle.empty()        ? find_text(text, needle, copied)
             : offset < text.size() ? skip_code_point(text, offset)
                                    : npos;
  }
  result.append(text.substr(copied));
  return result.finish();
}

Value split_text(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].text();
  const std::string_view separator = arguments[1].text();
  const std::uint64_t limit = read_limit(arguments, 2);
  if (limit == 0 || (text.empty() && separator.empty())) return Value::list({});
  constexpr std::size_t initial_capacity = 8;
  std::span parts(frame.scratch.allocate<Value>(initial_capacity), initial_capacity);
  std::size_t start = 0;
  for (std::size_t count = 1;; ++count) {
    frame.spend(1);
    std::size_t end = count == limit      ? npos
                      : separator.empty() ? skip_code_point(text, start)
                                          : find_text(text, separator, start);
    if (end == text.size()) end = npos;
    parts[count - 1] = Value::string(text.substr(start, end - start));
    if (end == npos) return Value::list(parts.first(count));
    start = end + separator.size();
    if (count < parts.size()) continue;
    const std::span larger(frame.scratch.allocate<Value>(2 * count), 2 * count);
    std::ranges::copy(parts, larger.begin());
    parts = larger;
  }
}

Value join_strings(Value list, Value separator, Frame& frame) {
  TextBuilder result(frame);
  for (const Value& item : list.items()) {
    if (!item.is(Kind::string)) return frame.error("join needs a list of strings, but it holds " + describe(item));
    if (separator.is(Kind::string) && &item != list.items().data()) result.append(separator.text());
    result.append(item.text());
  }
  return result.finish();
}

/// Unicode's White_Space property.
bool is_white_space(std::string_view code_point) {
  if (code_point.size() == 1) return code_point[0] == ' ' || (code_point[0] >= '\t' && code_point[0] <= '\r');
  static constexpr auto others = std::to_array<std::string_view>(
      {"\xc2\x85", "\u00a0", "\u1680", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"});
  return (code_point >= "\u2000" && code_point <= "\u200a") || std::ranges::find(others, code_point) != others.end();
}

Value trim_white_space(Value string, Value /*none*/, Frame& /*frame*/) {
  std::string_view text = string.text();
  while (!text.empty() && is_white_space(text.substr(0, skip_code_point(text, 0))))
    text.remove_prefix(skip_code_point(text, 0));
  while (!text.empty()) {
    std::size_t start = text.size() - 1;
    while (start > 0 && is_continuation_byte(text[start])) --start;
    if (!is_white_space(text.substr(start))) break;
    text = text.substr(0, start);
  }
  return Value::string(text);
}

Value quote_string(Value string, Value /*none*/, Frame& frame) {
  constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\\"";
  constexpr std::string_view escape_letters = "abfnrtv\\\"";
  TextBuilder result(frame);
  result.append("\"");
  for (const char& byte : string.text()) {
    const std::size_t index = escaped.find(byte);
    if (index != npos) result.append("\\");
    result.append({index != npos ? &escape_letters[index] : &byte, 1});
  }
  result.append("\"");
  return result.finish();
}

constexpr Overload characters[] = {{S, S, I}};
constexpr Overload searches[] = {{I, S, S}, {I, S, S, I}};
constexpr Overload substrings[] = {{S, S, I}, {S, S, I, I}};
constexpr Overload rewrites[] = {{S, S}};
constexpr Overload replacements[] = {{S, S, S, S}, {S, S, S, S, I}};
constexpr Overload splits[] = {{L, S, S}, {L, S, S, I}};
constexpr Overload joins[] = {{S, L}, {S, L, S}};

constexpr Function functions[] = {
    {"charAt", Style::method, characters, get_character},
    {"indexOf", Style::method, searches, find_first_index},
    {"lastIndexOf", Style::method, searches, find_last_index},
    {"substring", Style::method, substrings, get_substring},
    {"lowerAscii", Style::method, rewrites, convert_case<'A'>},
    {"upperAscii", Style::method, rewrites, convert_case<'a'>},
    {"replace", Style::method, replacements, replace_text},
    {"split", Style::method, splits, split_text, Trait::returns_strings},
    {"join", Style::method, joins, join_strings},
    {"trim", Style::method, rewrites, trim_white_space},
    {"strings.quote", Style::global, rewrites, quote_string},
};

}  // namespace
}  // namespace strings

std::span<const Function> get_string_functions() {
  return strings::functions;
}

Value reverse_string(Value text, Frame& frame) {
  char* reversed = frame.scratch.allocate<char>(text.size());
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = skip_code_point(text.text(), start);
    text.text().copy(reversed + text.size() - end, end - start, start);
  }
  return Value::string({reversed, text.size()});
}

}  // namespace cel
