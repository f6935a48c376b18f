#include "cel/language/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "cel/language/conversions.hpp"
#include "rules/value/json.hpp"
#include "validation/utf8.hpp"

namespace cel {
namespace {

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

constexpr auto word_letters = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c) table[c] = is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  return table;
}();

bool is_word_letter(char letter) {
  return word_letters[static_cast<unsigned char>(letter)];
}

char* append_utf8(char* out, std::uint32_t code) {
  static constexpr std::uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = static_cast<char>(leads[following] | code >> (6 * following));
  for (int left = following - 1; left >= 0; --left) *out++ = static_cast<char>(0x80 | (code >> (6 * left) & 0x3f));
  return out;
}

}  // namespace

void Lexer::fail(const char* where, std::string message) const {
  throw Fault{static_cast<SourceLocation>(where - begin_ + 1), std::move(message)};
}

void Lexer::advance() {
  skip_blanks();
  token_.location = static_cast<SourceLocation>(at_ - begin_ + 1);
  if (is_digit(*at_) || (*at_ == '.' && is_digit(at_[1]))) return read_number();
  if (is_word_letter(*at_)) return read_word();
  read_symbol();
}

[[gnu::always_inline]] inline void Lexer::skip_blanks() {
  while (*at_ <= '/') {  // Each blank is, and no letter or digit.
    if (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r' || *at_ == '\f') {
      ++at_;
    } else if (*at_ == '/' && at_[1] == '/') {
      at_ = std::find(at_, end_, '\n');
    } else {
      return;
    }
  }
}

void Lexer::read_symbol() {
  const auto pair = [&](char second, Symbol both) {
    if (at_[1] != second) return false;
    token_.symbol = both;
    at_ += 2;
    return true;
  };
  const auto single = [&] { token_.symbol = symbol(*at_++); };
  switch (*at_) {
    case '"':
    case '\'': return read_string(false, false);
    case '`': return read_quoted_name();
    case '&': return pair('&', Symbol::logical_and) ? void() : fail(at_, "unexpected '&'; did you mean '&&'?");
    case '|': return pair('|', Symbol::logical_or) ? void() : fail(at_, "unexpected '|'; did you mean '||'?");
    case '=': return pair('=', Symbol::equal) ? void() : fail(at_, "unexpected '='; did you mean '=='?");
    case '!': return pair('=', Symbol::not_equal) ? void() : single();
    case '<': return pair('=', Symbol::at_most) ? void() : single();
    case '>':
      return pair('=', Symbol::at_least) ? void() : single();
      // clang-format off
    case '(': case ')': case '[': case ']': case '{': case '}': case '.': case ',':
    case '?': case ':': case '+': case '-': case '*': case '/': case '%': return single();
      // clang-format on
    default:
      if (at_ != end_) fail(at_, "unexpected character");
      token_.symbol = Symbol::end;
  }
}

void Lexer::read_word() {
  const char* start = at_;
  const char* stop = start;
  while (is_word_letter(*stop)) ++stop;
  at_ = stop;
  const std::string_view word(start, stop);
  if ((*at_ == '"' || *at_ == '\'') && word.size() <= 2) {
    const bool is_raw = word.find_first_of("rR") != std::string_view::npos;
    const bool is_bytes = word.find_first_of("bB") != std::string_view::npos;
    if (std::size_t{is_raw} + std::size_t{is_bytes} == word.size()) return read_string(is_raw, is_bytes);
  }
  token_.symbol = Symbol::literal;
  if (is_any_of(word, "true", "false")) {
    token_.value = Value::boolean(is_any_of(word, "true"));
  } else if (is_any_of(word, "null")) {
    token_.value = {};
  } else {
    token_.symbol = is_any_of(word, "in") ? Symbol::in : Symbol::name;
    token_.value = Value::string(word);
  }
}

void Lexer::read_number() {
  const char* start = at_;
  const bool is_hex = at_[0] == '0' && (at_[1] == 'x' || at_[1] == 'X');
  std::uint64_t magnitude = 0;
  const auto whole = is_hex ? std::from_chars(at_ + 2, end_, magnitude, 16) : std::from_chars(at_, end_, magnitude);
  at_ = whole.ptr;
  if (!is_hex) {
    const auto digits_after = [&](int lead) {
      if (!is_digit(at_[lead])) return;
      for (at_ += lead; is_digit(*at_);) ++at_;
    };
    if (*at_ == '.') digits_after(1);
    if (*at_ == 'e' || *at_ == 'E') digits_after(at_[1] == '+' || at_[1] == '-' ? 2 : 1);
  }
  if (at_ != whole.ptr) {
    const std::optional<double> real = parse_real({start, at_});
    if (!real) fail(start, "the number is too large for a double");
    token_.symbol = Symbol::literal;
    token_.value = Value::real(*real);
    return;
  }
  if (whole.ec == std::errc::invalid_argument) fail(start, "0x needs hexadecimal digits");
  if (whole.ec != std::errc{}) fail(start, "the number does not fit in 64 bits");
  const bool is_unsigned = *at_ == 'u' || *at_ == 'U';
  at_ += is_unsigned ? 1 : 0;
  token_.symbol = is_unsigned ? Symbol::literal : Symbol::integer;
  token_.value = Value::unsigned_integer(magnitude);
}

void Lexer::read_quoted_name() {
  const char* start = ++at_;
  while (is_word_letter(*at_) || *at_ == '.' || *at_ == '-' || *at_ == '/' || *at_ == ' ') ++at_;
  if (*at_ != '`' || at_ == start) fail(at_, "a name in backquotes holds letters, digits, spaces and _ . - /");
  token_.symbol = Symbol::quoted_name;
  token_.value = Value::string({start, at_++});
}

void Lexer::read_string(bool is_raw, bool is_bytes) {
  const char* opening = at_;
  const char quote = *at_;
  const auto three_quotes = [&] { return at_[0] == quote && at_[1] == quote && at_[2] == quote; };
  const int quotes = three_quotes() ? 3 : 1;
  const char* start = at_ += quotes;
  bool has_escape = false;
  bool is_ascii = true;
  for (; quotes == 3 ? !three_quotes() : *at_ != quote; ++at_) {
    if (at_ == end_ || (quotes == 1 && (*at_ == '\n' || *at_ == '\r'))) fail(opening, "the string is not closed");
    if (*at_ == '\\' && !is_raw && at_ + 1 != end_) {
      has_escape = true;
      ++at_;
    }
    is_ascii &= (*at_ & 0x80) == 0;
  }
  std::string_view body(start, at_);
  at_ += quotes;
  if (!is_ascii && !validation::is_utf8(body)) fail(opening, "the string is not valid UTF-8");
  if (has_escape) body = unescape(body, is_bytes);
  token_.symbol = Symbol::literal;
  token_.value = is_bytes ? Value::bytes(body) : Value::string(body);
}

std::string_view Lexer::unescape(std::string_view body, bool is_bytes) {
  static constexpr std::string_view letters = "abfnrtv\\?\"'`";
  static constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\?\"'`";
  char* const start = constants_.allocate<char>(body.size());  // No escape is shorter than what it stands for.
  char* out = start;
  for (const char* in = body.data(); in != body.data() + body.size();) {
    if (*in != '\\') {
      *out++ = *in++;
      continue;
    }
    const char* escape = in++;
    if (const std::size_t known = letters.find(*in); known != std::string_view::npos) {
      *out++ = meanings[known];
      ++in;
      continue;
    }
    const bool is_octal = *in >= '0' && *in <= '3';
    std::ptrdiff_t digits = 0;
    if (is_octal) digits = 3;
    if (*in == 'x' || *in == 'X') digits = 2;
    if (*in == 'u' && !is_bytes) digits = 4;
    if (*in == 'U' && !is_bytes) digits = 8;
    in += is_octal ? 0 : 1;
    std::uint32_t code = 0;
    if (digits == 0 || end_ - in < digits ||
        std::from_chars(in, in + digits, code, is_octal ? 8 : 16).ptr != in + digits) {
      fail(escape, "invalid escape sequence; write \\\\ for a backslash, or use a raw string: r'...'");
    }
    in += digits;
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) fail(escape, "invalid Unicode code point");
    if (is_bytes) {
      *out++ = static_cast<char>(code);
    } else {
      out = append_utf8(out, code);
    }
  }
  return {start, out};
}

}  // namespace cel
