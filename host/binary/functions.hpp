#pragma once
// Divides the code of an x86-64 ELF file into functions, and finds the addresses that their instructions refer to.

#include "binary/elf_image.hpp"

namespace host {

/// An operand that is relative to the instruction pointer, and whose target is outside its function.
struct RelativeOperand {
  enum class Kind : std::uint8_t {
    branch,   ///< A call or jump to the target, or through the pointer that is stored there.
    access,   ///< The instruction reads or writes the target.
    address,  ///< The instruction computes the target's address.
  };

  std::uint64_t field_address = 0;
  std::uint64_t target = 0;
  std::uint8_t field_bytes = 0;
  Kind kind = Kind::branch;
  std::uint16_t access_bytes = 0;
  /// The range of the constants that the next instructions add to an `address`. A compiler may derive the start of an
  /// array from its end, or index it from a biased base.
  std::int64_t min_displacement = 0;
  std::int64_t max_displacement = 0;
};

/// The code from one function symbol to the next.
struct Function {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  std::uint64_t code_bytes = 0;  ///< Without the padding at its end.
  std::string_view name;
  bool is_decoded = false;     ///< If not, it holds data or unknown instructions, and `operands` is incomplete.
  bool falls_through = false;  ///< Execution may continue into the next function.
  std::vector<RelativeOperand> operands;

  /// Returns true for a part that the compiler split off, which its parent enters at any address.
  [[nodiscard]] bool is_fragment() const;
};

/// Returns the functions of `section` in address order. They cover all of it.
[[nodiscard]] std::vector<Function> decode_functions(const ElfImage& image, const Elf64_Shdr& section);

/// Returns the element of `ranges` that contains `address`, or null. They must be sorted and must not overlap.
template <class Range>
const Range* find_containing(const std::vector<Range>& ranges, std::uint64_t address) {
  const auto next = std::ranges::upper_bound(ranges, address, {}, &Range::address);
  return next != ranges.begin() && address - next[-1].address < next[-1].size_bytes ? &next[-1] : nullptr;
}

}  // namespace host
