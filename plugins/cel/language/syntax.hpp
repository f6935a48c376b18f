#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "cel/language/environment.hpp"

namespace cel {

struct Function;

/// A location in the source: its byte offset plus one, so that 0 is nowhere.
using SourceLocation = std::uint32_t;

/// Thrown by the stages of compilation. Program turns it into a message with a column.
struct Fault {
  SourceLocation location;
  std::string message;
};

enum class Form : std::uint8_t {
  literal,          ///< `value`, which the checker may make an error
  name,             ///< `value`; the checker turns it into a literal, a variable or a local
  variable,         ///< `slot`
  local,            ///< `slot`
  select,           ///< operand, and the field in `value`
  optional_select,  ///< the same
  has,              ///< the same
  list,             ///< elements
  map,              ///< key, value, key, value...
  call,             ///< arguments, a receiver first; the checker finds `function` from the name in `value`
  logical_and,
  logical_or,
  conditional,
  // The macros: a range, then what is evaluated for each element, which is named `value` and kept in `slot`. With two
  // variables, the name of the index or key follows the range until the checker removes it, and has the slot before.
  all,
  exists,
  exists_one,
  filter,
  transform,          ///< range, an optional filter, the new element
  transform_map,      ///< range, an optional filter, the new value
  transform_entries,  ///< range, an optional filter, a map of new entries
  sort_by,            ///< range, the key
  // These bind `value` once: to their first child, or to its content.
  bind,
  optional_map,
  optional_flat_map,
};

/// Returns true for a macro whose last child is any value for each element, and not a test.
constexpr bool makes_elements(Form form) {
  return form >= Form::transform && form <= Form::sort_by;
}

/// Returns true if `text` is one of `words`. With their sizes known, each comparison is a few instructions; the
/// `operator==` of std::string_view is not inlined in a large unit, and took 8% of the time from source.
template <std::size_t... sizes>
[[gnu::always_inline]] inline bool is_any_of(std::string_view text, const char (&... words)[sizes]) {
  return ((text.size() == sizes - 1 && std::memcmp(text.data(), words, text.size()) == 0) || ...);
}

struct Expr {
  Form form;
  SourceLocation location;
  Value value;
  Expr* first = nullptr;  ///< The first child.
  Expr* next = nullptr;   ///< The next child of the same parent.
  const Function* function = nullptr;
  std::uint32_t slot = 0;
  bool has_receiver = false;
  bool is_rooted = false;  ///< A name after a leading dot, which no local hides.
  bool has_two_variables = false;
  bool is_optional_entry = false;  ///< An element or a value of a literal, which is left out if it is empty.

  [[nodiscard]] std::uint32_t child_count() const {
    std::uint32_t count = 0;
    for (const Expr* child = first; child != nullptr; child = child->next) ++count;
    return count;
  }
};

/// The tree lies in `tree`. Its strings lie in `source`, which must be followed by a NUL, or in `constants`.
[[nodiscard]] Expr& parse(std::string_view source, const Limits& limits, rules::Arena& tree, rules::Arena& constants);

/// Resolves every name and function in place, and returns the kind of the result.
Kind check(Expr& root, const Environment& environment, rules::Arena& tree, rules::Arena& constants);

}  // namespace cel
