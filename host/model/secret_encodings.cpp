#include "model/secret_encodings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <optional>

namespace host {
namespace {

/// Returns the byte that two hexadecimal digits after `prefix` give, if `text` starts with those.
std::optional<char> parse_hex_escape(std::string_view text, std::string_view prefix) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + 2) return std::nullopt;
  unsigned char byte = 0;
  const char* digits = text.data() + prefix.size();
  if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
  return static_cast<char>(byte);
}

/// Calls `accept` with the length of each prefix of `text` that spells `byte`.
void for_each_spelling(std::string_view text, char byte, const auto& accept) {
  constexpr std::pair<char, std::string_view> spellings[]{
      {' ', "+"},    {'\n', "\\n"},     {'\r', "\\r"},     {'\t', "\\t"},      {'\'', "'\\''"},
      {'\'', "''"},  {'\'', "'\"'\"'"}, {'"', "\\\\\\\""}, {'\\', "\\\\\\\\"}, {'&', "&amp;"},
      {'<', "&lt;"}, {'>', "&gt;"},     {'"', "&quot;"},   {'\'', "&apos;"},   {'\'', "&#39;"}};
  if (text.empty()) return;
  if (text.front() == byte) accept(1);
  if (escape_prefixes.find(text.front()) == std::string_view::npos) return;
  if (text.size() > 1 && text[0] == '\\' && text[1] == byte && std::isalnum(static_cast<unsigned char>(byte)) == 0)
    accept(2);
  for (const std::string_view prefix : {"%", "%25", "\\u00", "\\x"}) {
    if (parse_hex_escape(text, prefix) == byte) accept(prefix.size() + 2);
  }
  for (const auto& [spelled_byte, spelling] : spellings) {
    if (spelled_byte == byte && text.starts_with(spelling)) accept(spelling.size());
  }
}

}  // namespace

std::size_t match_escaped(std::string_view text, std::string_view secret) {
  // A backslash or a percent sign is either itself or the start of an escape, so several offsets can be live.
  std::vector<std::size_t> offsets{0};
  std::vector<std::size_t> next_offsets;
  for (const char byte : secret) {
    next_offsets.clear();
    for (const std::size_t offset : offsets) {
      for_each_spelling(text.substr(offset), byte, [&](std::size_t length) {
        if (std::ranges::count(next_offsets, offset + length) == 0) next_offsets.push_back(offset + length);
      });
    }
    if (next_offsets.empty()) return 0;
    offsets.swap(next_offsets);
  }
  return std::ranges::max(offsets);
}

Names encode_base64_fragments(std::string_view secret) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  Names fragments;
  for (std::size_t offset = 0; offset < 3; ++offset) {
    const std::string data = std::string(offset, '\0').append(secret);
    std::string fragment(Encoder(data.data()), Encoder(data.data() + data.size()));
    fragment.resize(data.size() * 8 / 6);
    fragment.erase(0, (offset * 8 + 5) / 6);
    fragments.push_back(fragment);
    std::ranges::replace(fragment, '+', '-');
    std::ranges::replace(fragment, '/', '_');
    if (fragment != fragments.back()) fragments.push_back(fragment);
  }
  return fragments;
}

std::string escape_non_ascii(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  std::string escaped;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(text.begin(), text.end())) {
    escaped += unit < 0x80 ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unsigned{unit});
  }
  return escaped;
}

std::string decode_percent(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::optional<char> byte = parse_hex_escape(text, "%");
    decoded += byte.value_or(text.front());
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace host
