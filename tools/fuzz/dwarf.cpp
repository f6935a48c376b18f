// Any bytes, as a profiled file: each address gets at least one frame, and each branch stays within its function.

#include <sys/mman.h>

#include <fstream>

#include "harness.hpp"
#include "profile/code_module.hpp"
#include "profile/disassembly.hpp"

using namespace host;

void fuzz(std::string_view input) {
  constexpr std::uint64_t end_address = 0x3000;  // Beyond the code of the seeds.
  constexpr std::uint64_t address_step = 23;
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("plugin", 0));
  std::ofstream(path, std::ios::binary) << input;
  CodeModule module({.path = path, .name = "plugin.so"});
  const Symbol* previous = nullptr;
  for (std::uint64_t address = 0; address < end_address; address += address_step) {
    require(!module.resolve_address(address, module.get_available_detail()).empty());
    const Symbol* symbol = module.get_symbols().find_symbol(address);
    if (symbol == nullptr || std::exchange(previous, symbol) == symbol) continue;
    const auto instructions = disassemble_symbol(module.get_symbols(), *symbol).value_or(std::vector<Instruction>());
    for (const Instruction& instruction : instructions)
      require(instruction.branch_target.value_or(0) <= instructions.size());  // The end stands for trailing padding.
  }
}
