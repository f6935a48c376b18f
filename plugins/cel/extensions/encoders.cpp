// The encoders extension: base64 with the standard alphabet.

#include <array>

#include "cel/extensions/extensions.hpp"
#include "cel/language/overloads.hpp"

namespace cel {
namespace encoders {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto digit_values = [] {
  std::array<int, 256> values{};
  values.fill(-1);
  for (std::size_t i = 0; i < alphabet.size(); ++i)
    values[static_cast<unsigned char>(alphabet[i])] = static_cast<int>(i);
  return values;
}();

Value encode_base64(Value bytes, Value /*none*/, Frame& frame) {
  const std::size_t size = (std::size_t{bytes.size()} + 2) / 3 * 4;
  char* text = frame.scratch.allocate<char>(size);
  std::size_t count = 0;
  unsigned bits = 0;
  int bit_count = 0;
  for (const char byte : bytes.text()) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (bit_count += 8; bit_count >= 6;) text[count++] = alphabet[bits >> (bit_count -= 6) & 0x3f];
  }
  if (bit_count > 0) text[count++] = alphabet[bits << (6 - bit_count) & 0x3f];
  while (count < size) text[count++] = '=';
  return Value::string({text, size});
}

/// Padding may be left out. Line breaks are ignored.
Value decode_base64(Value text, Value /*none*/, Frame& frame) {
  char* bytes = frame.scratch.allocate<char>(text.size());
  std::size_t count = 0;
  std::size_t padding_count = 0;
  unsigned bits = 0;
  int bit_count = 0;
  bool is_valid = true;
  for (const char digit : text.text()) {
    if (digit == '=') ++padding_count;
    if (digit == '=' || digit == '\r' || digit == '\n') continue;
    const int value = digit_values[static_cast<unsigned char>(digit)];
    is_valid = is_valid && value >= 0 && padding_count == 0;
    bits = bits << 6 | (value & 0x3f);
    bit_count += 6;
    if (bit_count >= 8) bytes[count++] = static_cast<char>(bits >> (bit_count -= 8));
  }
  // The last group has 2, 3 or 4 digits, which leave 4, 2 or 0 bits.
  is_valid =
      is_valid && bit_count != 6 && (padding_count == 0 || 2 * padding_count == static_cast<std::size_t>(bit_count));
  return is_valid ? Value::bytes({bytes, count}) : frame.error("invalid base64: " + describe(text));
}

constexpr Overload encodings[] = {{kinds::S, kinds::Y}};
constexpr Overload decodings[] = {{kinds::Y, kinds::S}};

constexpr Function functions[] = {
    {"base64.encode", Style::global, encodings, encode_base64},
    {"base64.decode", Style::global, decodings, decode_base64},
};

}  // namespace
}  // namespace encoders

std::span<const Function> get_encoder_functions() {
  return encoders::functions;
}

}  // namespace cel
