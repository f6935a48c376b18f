#pragma once
// Divides .text into the ranges that can move independently.

#include "binary/functions.hpp"

namespace host {

struct CodeBlock {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  std::uint64_t alignment = 0;  ///< Its address modulo this must not change.
};

/// Returns blocks in address order that cover `text`, whose `functions` these are. A block is one function, unless a
/// short jump or hand-written code ties several together. Empty if the over-aligned code cannot be located.
[[nodiscard]] std::vector<CodeBlock> find_code_blocks(const ElfImage& image, const Elf64_Shdr& text,
                                                      const std::vector<Function>& functions);

}  // namespace host
