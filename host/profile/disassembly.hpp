#pragma once
// The instructions of an x86-64 function, in a form that does not depend on any address.

#include <optional>

#include "profile/symbol_table.hpp"

namespace host {

struct Instruction {
  std::uint64_t address = 0;
  /// Intel syntax. Another function or data is named by its symbol or its value. A branch within the function has no
  /// operand here.
  std::string text;
  std::optional<std::size_t> branch_target;  ///< The index of the instruction that such a branch leads to.
  std::string operation;                     ///< `text` without what register allocation chooses.

  [[nodiscard]] bool is_equivalent(const Instruction& other) const {
    return text == other.text && branch_target == other.branch_target;
  }
};

/// Leaves out padding. Returns std::nullopt for another architecture, or if the bytes are not all instructions.
[[nodiscard]] std::optional<std::vector<Instruction>> disassemble_symbol(const SymbolTable& symbols,
                                                                         const Symbol& function);

}  // namespace host
