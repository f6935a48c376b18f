#pragma once

#include <string_view>

#include "cel/language/syntax.hpp"

namespace cel {

/// A symbol of one character is that character.
enum class Symbol : char {
  end,
  name,
  quoted_name,
  literal,
  integer,  ///< Its value is the magnitude as a uint: the sign decides what fits.
  in,
  logical_and,
  logical_or,
  equal,
  not_equal,
  at_most,
  at_least,
};

constexpr Symbol symbol(char letter) {
  return static_cast<Symbol>(letter);
}

struct Token {
  Symbol symbol = Symbol::end;
  SourceLocation location = 0;
  Value value;
};

class Lexer {
 public:
  /// `source` must be followed by a NUL. Strings with escapes are decoded into `constants`.
  Lexer(std::string_view source, rules::Arena& constants)
      : begin_(source.data()), end_(begin_ + source.size()), at_(begin_), constants_(constants) {
    advance();
  }

  [[nodiscard]] const Token& token() const { return token_; }
  /// The source of the current token.
  [[nodiscard]] std::string_view text() const { return {begin_ + token_.location - 1, at_}; }
  void advance();

 private:
  void skip_blanks();
  void read_word();
  void read_number();
  void read_quoted_name();
  void read_symbol();
  void read_string(bool is_raw, bool is_bytes);
  std::string_view unescape(std::string_view body, bool is_bytes);
  [[noreturn]] void fail(const char* where, std::string message) const;

  const char* begin_;
  const char* end_;
  const char* at_;
  rules::Arena& constants_;
  Token token_;
};

}  // namespace cel
