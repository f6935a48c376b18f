#include "binary/code_blocks.hpp"

namespace host {
namespace {

/// Returns, for each function, the highest index of a function that must keep its distance from it.
std::vector<std::size_t> find_tied_functions(const std::vector<Function>& functions) {
  std::vector<std::size_t> last_tied(functions.size());
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const Function& function = functions[index];
    last_tied[index] = std::max(last_tied[index], function.falls_through ? index + 1 : index);
    for (const RelativeOperand& operand : function.operands) {
      const Function* target = find_containing(functions, operand.target);
      if (target == nullptr) continue;
      // Any other operand may be data that happens to decode, so its bytes must stay as they are.
      const bool is_certain = operand.target == target->address || function.is_fragment() || target->is_fragment();
      if (is_certain && operand.field_bytes == sizeof(std::int32_t)) continue;
      const auto target_index = static_cast<std::size_t>(target - functions.data());
      std::size_t& last = last_tied[std::min(index, target_index)];
      last = std::max({last, index, target_index});
    }
  }
  return last_tied;
}

}  // namespace

std::vector<CodeBlock> find_code_blocks(const ElfImage& image, const Elf64_Shdr& text,
                                        const std::vector<Function>& functions) {
  constexpr std::uint64_t plain_alignment = 16;
  constexpr std::uint64_t max_divisible_alignment = 64;
  // The linker keeps the input order within an alignment, so the C runtime's start-up object is the first plain code.
  std::uint64_t plain_start = text.sh_addr;
  if (text.sh_addralign > plain_alignment) {
    const Elf64_Sym* boundary = image.find_symbol("deregister_tm_clones");
    if (boundary == nullptr) return {};
    plain_start = boundary->st_value;
  }
  // The assembler resolves references within a section, so only decoding finds them.
  const bool is_divisible = std::ranges::all_of(functions, &Function::is_decoded);
  const std::vector<std::size_t> last_tied = find_tied_functions(functions);

  std::vector<CodeBlock> blocks;
  std::size_t block_end = 0;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const Function& function = functions[index];
    const std::uint64_t alignment = function.address < plain_start ? text.sh_addralign : plain_alignment;
    const bool can_separate =
        is_divisible ? index > block_end && alignment <= max_divisible_alignment : function.address == plain_start;
    if (index == 0 || can_separate) blocks.push_back({function.address, 0, alignment});
    blocks.back().size_bytes += function.size_bytes;
    block_end = std::max(block_end, last_tied[index]);
  }
  return blocks;
}

}  // namespace host
