#include <simdjson.h>

#include <algorithm>

#include "json/json.hpp"
#include "validation/json_error.hpp"

namespace host {
namespace {

namespace dom = simdjson::dom;

Value convert(dom::element element) {
  switch (element.type()) {
    case dom::element_type::ARRAY: {
      Value list = Value::list();
      list.items.reserve(dom::array(element).size());
      for (const dom::element item : dom::array(element)) list.items.push_back(convert(item));
      return list;
    }
    case dom::element_type::OBJECT: {
      Value map = Value::map();
      map.items.reserve(dom::object(element).size());
      for (const auto [key, item] : dom::object(element)) map.items.emplace_back(convert(item)).key = key;
      return map;
    }
    case dom::element_type::STRING: return std::string_view(element);
    case dom::element_type::BOOL: return static_cast<bool>(element);
    case dom::element_type::NULL_VALUE: return {};
    default: return static_cast<double>(element);
  }
}

constexpr std::size_t max_json_depth = 200;

simdjson::error_code parse_with(dom::parser& parser, std::string_view text, dom::element& root) {
  const auto error = parser.capacity() == 0 ? parser.allocate(text.size() + 1, max_json_depth) : simdjson::SUCCESS;
  return error != simdjson::SUCCESS ? error : parser.parse(text.data(), text.size()).get(root);
}

bool is_syntax_error(simdjson::error_code error) {
  return error != simdjson::SUCCESS && error != simdjson::DEPTH_ERROR && error != simdjson::MEMALLOC;
}

[[noreturn]] void throw_json_error(std::string_view text, simdjson::error_code error) {
  throw std::range_error((is_syntax_error(error) ? "the JSON is truncated or invalid: " : "") +
                         validation::describe_json_error(text, error, max_json_depth));
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Returns true if `c` can be part of a number, `true`, `false` or `null`.
bool is_literal_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '+' || c == '.';
}

/// Returns the standard JSON for the unquoted token `word`; empty if it needs no replacement.
std::string get_strict_spelling(std::string_view word) {
  constexpr std::size_t max_digits = 18;
  const std::string_view magnitude = word.substr(word.starts_with('-') ? 1 : 0);
  if (magnitude == "NaN" || magnitude == "Infinity" || magnitude == "nan" || magnitude == "inf") return "null";
  return magnitude.size() > max_digits && std::ranges::all_of(magnitude, is_digit) ? std::string(word) + "e0" : "";
}

std::string convert_to_strict_json(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  std::size_t copied = 0;
  const auto replace = [&](std::size_t start, std::size_t end, std::string_view spelling) {
    strict.append(text.substr(copied, start - copied)).append(spelling);
    copied = end;
  };
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '"') {
      for (++offset; offset < text.size() && text[offset] != '"';) offset += text[offset] == '\\' ? 2 : 1;
    } else if (is_literal_character(text[offset])) {
      const std::size_t start = offset;
      while (offset + 1 < text.size() && is_literal_character(text[offset + 1])) ++offset;
      if (const std::string spelling = get_strict_spelling(text.substr(start, offset + 1 - start)); !spelling.empty())
        replace(start, offset + 1, spelling);
    }
  }
  strict.append(text.substr(copied));
  return strict;
}

/// Google Benchmark and Python write NaN and Infinity, and integers of over 64 bits, which simdjson rejects.
dom::element parse_leniently(dom::parser& parser, std::string_view text) {
  dom::element root;
  auto error = parse_with(parser, text, root);
  std::string strict;
  if (is_syntax_error(error)) error = parse_with(parser, strict = convert_to_strict_json(text), root);
  if (error != simdjson::SUCCESS) throw_json_error(strict, error);
  return root;
}

}  // namespace

Value parse_json(std::string_view text) {
  thread_local dom::parser parser;
  dom::element root;
  if (const auto error = parse_with(parser, text, root)) throw_json_error(text, error);
  return convert(root);
}

Value parse_lenient_json(std::string_view text, std::string_view list,
                         const std::function<bool(const Value& root, const Value& item)>& consume_item) {
  dom::parser parser;
  const dom::element root = parse_leniently(parser, text);
  dom::array items;
  if (root[list].get(items) != simdjson::SUCCESS) return convert(root);
  Value rest = Value::map();
  for (const auto [key, member] : dom::object(root)) {
    if (key != list) rest.items.emplace_back(convert(member)).key = key;
  }
  Value remaining_items = Value::list();
  for (const dom::element element : items) {
    Value item = convert(element);
    if (!consume_item(rest, item)) remaining_items.push(std::move(item));
  }
  return std::move(rest.set(list, std::move(remaining_items)));
}

}  // namespace host
