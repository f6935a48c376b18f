#pragma once

#include <forward_list>

#include "cel/language/evaluator.hpp"
#include "cel/language/regex.hpp"

namespace cel {

/// The variables from the 64th on share a bit.
constexpr std::uint64_t get_variable_bit(std::size_t slot) {
  return std::uint64_t{1} << (slot < 63 ? slot : 63);
}

struct Plan {
  const Node* root = nullptr;
  std::uint32_t locals = 0;
  std::uint64_t used_variables = 0;  ///< The bits of `get_variable_bit`.
  std::forward_list<std::shared_ptr<const Regex>> regexes;
};

/// Turns a checked tree into nodes in `arena`, and does now whatever does not depend on the variables: it hashes field
/// names, builds constant lists and maps, compiles patterns and finds named lists. Throws Fault.
[[nodiscard]] Plan compile(const Expr& root, const Environment& environment, rules::Arena& arena);

}  // namespace cel
