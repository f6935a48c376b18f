#include "profile/disassembly.hpp"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <ranges>
#include <span>

#include "profile/function_name.hpp"

namespace host {
namespace {

struct DecodedInstruction {
  ZydisDecodedInstruction instruction{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};

  [[nodiscard]] auto get_operands() const { return std::span(operands).first(instruction.operand_count_visible); }
};

class Disassembler {
 public:
  explicit Disassembler(const SymbolTable& symbols) : symbols_(symbols) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter_, ZYDIS_FORMATTER_STYLE_INTEL);
    for (const auto property : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                ZYDIS_FORMATTER_PROP_IMM_PADDING})
      ZydisFormatterSetProperty(&formatter_, property, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  }

  [[nodiscard]] std::optional<DecodedInstruction> decode(std::uint64_t address) const {
    const std::string_view bytes = symbols_.read_bytes(address, ZYDIS_MAX_INSTRUCTION_LENGTH);
    DecodedInstruction decoded;
    if (bytes.empty() || ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder_, bytes.data(), bytes.size(), &decoded.instruction,
                                                            decoded.operands.data())))
      return std::nullopt;
    return decoded;
  }

  /// `branch_target` is an address in the result.
  [[nodiscard]] Instruction format(const DecodedInstruction& decoded, std::uint64_t address,
                                   const Symbol& function) const {
    std::array<char, 256> buffer{};
    ZydisFormatterFormatInstruction(&formatter_, &decoded.instruction, decoded.operands.data(),
                                    decoded.instruction.operand_count_visible, buffer.data(), buffer.size(), address,
                                    nullptr);
    Instruction result{address, buffer.data(), {}, ZydisMnemonicGetString(decoded.instruction.mnemonic)};
    for (const ZydisDecodedOperand& operand : decoded.get_operands()) {
      const auto target = find_target(decoded, operand, address);
      const bool is_immediate = operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
      if (!target) {
        if (is_immediate) result.operation += fmt::format(" {}", operand.imm.value.s);
        continue;
      }
      const bool is_local = is_immediate && *target - function.address < function.size_bytes;
      if (is_local) result.branch_target = target;
      const bool is_access = !is_immediate && decoded.instruction.mnemonic != ZYDIS_MNEMONIC_LEA;
      const std::string name = is_local ? "" : describe_target(*target, is_access ? operand.size / CHAR_BIT : 0);
      const std::string number = fmt::format("{:#x}", *target);
      if (const std::size_t position = result.text.rfind(number); position != std::string::npos)
        result.text.replace(position, number.size(), name);
      result.operation += ' ' + name;
    }
    return result;
  }

 private:
  [[nodiscard]] std::optional<std::uint64_t> find_target(const DecodedInstruction& decoded,
                                                         const ZydisDecodedOperand& operand,
                                                         std::uint64_t address) const {
    const bool is_memory = operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (!is_memory && operand.type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return std::nullopt;
    ZyanU64 target = is_memory ? static_cast<ZyanU64>(operand.mem.disp.value) : operand.imm.value.u;
    if (is_memory ? operand.mem.base == ZYDIS_REGISTER_RIP : operand.imm.is_relative != 0) {
      ZydisCalcAbsoluteAddress(&decoded.instruction, &operand, address, &target);
      return target;
    }
    const bool is_address = symbols_.has_fixed_addresses() && symbols_.find_section(target) != nullptr;
    return is_address ? std::optional(target) : std::nullopt;
  }

  /// Returns the slot through which a stub of the linkage table jumps.
  [[nodiscard]] std::uint64_t find_slot(std::uint64_t address) const {
    auto decoded = decode(address);
    if (decoded && decoded->instruction.mnemonic == ZYDIS_MNEMONIC_ENDBR64) {
      address += decoded->instruction.length;
      decoded = decode(address);
    }
    return decoded ? find_target(*decoded, decoded->operands.front(), address).value_or(0) : 0;
  }

  [[nodiscard]] std::string describe_target(std::uint64_t address, std::size_t access_bytes) const {
    const LoadedSection* section = symbols_.find_section(address);
    if (section != nullptr && section->is_linkage_table) address = find_slot(address);
    if (section != nullptr && !section->is_writable && access_bytes > 0) {
      std::string digits;
      for (const char byte : symbols_.read_bytes(address, access_bytes) | std::views::reverse)
        digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
      return "<constant 0x" + digits + ">";
    }
    const Symbol* symbol = symbols_.find_symbol(address);
    if (symbol == nullptr) return "<unnamed>";
    const bool is_cold_part = symbol->name.find(".cold") != std::string_view::npos;
    const std::string offset = is_cold_part                 ? ".cold"
                               : address != symbol->address ? fmt::format("+{}", address - symbol->address)
                                                            : "";
    return "<" + simplify_function_name(symbol->name) + offset + ">";
  }

  const SymbolTable& symbols_;
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

}  // namespace

std::optional<std::vector<Instruction>> disassemble_symbol(const SymbolTable& symbols, const Symbol& function) {
  if (!symbols.is_x86_64()) return std::nullopt;
  const Disassembler disassembler(symbols);
  std::vector<Instruction> instructions;
  for (std::uint64_t address = function.address; address - function.address < function.size_bytes;) {
    const auto decoded = disassembler.decode(address);
    if (!decoded) return std::nullopt;
    if (decoded->instruction.mnemonic != ZYDIS_MNEMONIC_NOP)
      instructions.push_back(disassembler.format(*decoded, address, function));
    address += decoded->instruction.length;
  }
  for (Instruction& instruction : instructions) {
    if (!instruction.branch_target) continue;
    instruction.branch_target = static_cast<std::size_t>(
        std::ranges::lower_bound(instructions, *instruction.branch_target, {}, &Instruction::address) -
        instructions.begin());
  }
  return instructions;
}

}  // namespace host
