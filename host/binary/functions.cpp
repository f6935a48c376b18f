#include "binary/functions.hpp"

#include <Zydis/Zydis.h>

#include <array>
#include <map>
#include <span>

namespace host {
namespace {

constexpr int bits_per_byte = 8;

class FunctionDecoder {
 public:
  FunctionDecoder() { ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64); }

  void decode(Function& function, std::string_view bytes) {
    address_holders_.clear();
    for (std::uint64_t offset = 0; offset < function.size_bytes; offset += instruction_.length) {
      const std::string_view rest = slice_bytes(bytes, offset, function.size_bytes - offset);
      if (rest.find_first_not_of('\0') == std::string_view::npos && !rest.empty()) break;
      if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder_, &context_, rest.data(), rest.size(), &instruction_))) {
        function.code_bytes = function.size_bytes;
        return;
      }
      if (instruction_.mnemonic == ZYDIS_MNEMONIC_NOP || instruction_.mnemonic == ZYDIS_MNEMONIC_INT3) continue;
      function.code_bytes = offset + instruction_.length;
      function.falls_through = !ends_basic_block();
      if (!address_holders_.empty()) track_displacements(function);
      if ((instruction_.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) add_operand(function, function.address + offset);
    }
    function.is_decoded = true;
  }

 private:
  /// A call at the end of a function does not return.
  [[nodiscard]] bool ends_basic_block() const {
    const ZydisMnemonic mnemonic = instruction_.mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_RET || mnemonic == ZYDIS_MNEMONIC_JMP || mnemonic == ZYDIS_MNEMONIC_CALL ||
           mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_HLT;
  }

  std::span<const ZydisDecodedOperand> decode_operands() {
    ZydisDecoderDecodeOperands(&decoder_, &context_, &instruction_, operands_.data(),
                               instruction_.operand_count_visible);
    return std::span(operands_).first(instruction_.operand_count_visible);
  }

  void add_operand(Function& function, std::uint64_t address) {
    const auto& immediate = instruction_.raw.imm[0];
    const auto& displacement = instruction_.raw.disp;
    const bool is_direct_branch = immediate.is_relative != 0;
    RelativeOperand operand{
        address + (is_direct_branch ? immediate.offset : displacement.offset),
        address + instruction_.length + (is_direct_branch ? immediate.value.s : displacement.value),
        static_cast<std::uint8_t>((is_direct_branch ? immediate.size : displacement.size) / bits_per_byte)};
    if (operand.target - function.address < function.size_bytes) return;
    if (instruction_.mnemonic == ZYDIS_MNEMONIC_LEA) {
      operand.kind = RelativeOperand::Kind::address;
      address_holders_[decode_operands().front().reg.value] = function.operands.size();
    } else if (!is_direct_branch) {
      if (!ends_basic_block()) operand.kind = RelativeOperand::Kind::access;
      for (const ZydisDecodedOperand& each : decode_operands()) {
        if (each.type == ZYDIS_OPERAND_TYPE_MEMORY) operand.access_bytes = each.size / bits_per_byte;
      }
    }
    function.operands.push_back(operand);
  }

  void track_displacements(Function& function) {
    if (ends_basic_block()) return address_holders_.clear();
    const auto add_displacement = [&](ZydisRegister holder, std::int64_t displacement) {
      const auto found = address_holders_.find(holder);
      if (found == address_holders_.end()) return;
      RelativeOperand& operand = function.operands[found->second];
      operand.min_displacement = std::min(operand.min_displacement, displacement);
      operand.max_displacement = std::max(operand.max_displacement, displacement);
    };
    const auto operands = decode_operands();
    for (const ZydisDecodedOperand& each : operands) {
      if (each.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
      for (const ZydisRegister holder : {each.mem.base, each.mem.index}) add_displacement(holder, each.mem.disp.value);
    }
    if (operands.empty() || operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER) return;
    const ZydisRegister destination = ZydisRegisterGetLargestEnclosing(decoder_.machine_mode, operands[0].reg.value);
    const bool is_addition = instruction_.mnemonic == ZYDIS_MNEMONIC_ADD;
    if (is_addition || instruction_.mnemonic == ZYDIS_MNEMONIC_SUB) {
      if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        add_displacement(destination, is_addition ? operands[1].imm.value.s : -operands[1].imm.value.s);
    } else if ((operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
      address_holders_.erase(destination);
    }
  }

  ZydisDecoder decoder_{};
  ZydisDecoderContext context_{};
  ZydisDecodedInstruction instruction_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
  std::map<ZydisRegister, std::size_t> address_holders_;  // The index of the operand whose target each one holds.
};

}  // namespace

bool Function::is_fragment() const {
  return name.find(".cold") != std::string_view::npos || name.find(".__part.") != std::string_view::npos ||
         name.ends_with(".eh");
}

std::vector<Function> decode_functions(const ElfImage& image, const Elf64_Shdr& section) {
  const std::string_view bytes = slice_bytes(image.get_content(), section.sh_offset, section.sh_size);
  std::vector<const Elf64_Sym*> symbols;
  for (const Elf64_Sym& symbol : image.get_symbols()) {
    const bool is_function =
        ELF64_ST_TYPE(symbol.st_info) == STT_FUNC || ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
    if (is_function && symbol.st_value - section.sh_addr < bytes.size()) symbols.push_back(&symbol);
  }
  std::ranges::stable_sort(symbols, {}, &Elf64_Sym::st_value);

  std::vector<Function> functions{{section.sh_addr}};
  std::uint64_t covered_end = 0;  // A symbol within another is a second entry point of that function.
  for (const Elf64_Sym* symbol : symbols) {
    if (symbol->st_value >= covered_end && symbol->st_value != functions.back().address)
      functions.push_back({symbol->st_value});
    if (functions.back().name.empty()) functions.back().name = image.get_name(*symbol);
    covered_end = std::max(covered_end, symbol->st_value + symbol->st_size);
  }
  FunctionDecoder decoder;
  for (auto function = functions.begin(); function != functions.end(); ++function) {
    const bool is_last = function + 1 == functions.end();
    function->size_bytes = (is_last ? section.sh_addr + bytes.size() : function[1].address) - function->address;
    decoder.decode(*function, slice_bytes(bytes, function->address - section.sh_addr));
  }
  return functions;
}

}  // namespace host
