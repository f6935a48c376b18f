#include "model/instruction_counting.hpp"

namespace host {
namespace {

constexpr std::string_view instruction_counter_note = "instruction_counter";

}  // namespace

std::string_view get_instruction_counter_name(InstructionCounter counter) {
  return counter == InstructionCounter::callgrind ? "callgrind" : "hardware";
}

void set_instruction_counter(Result& result, InstructionCounter counter) {
  ensure_named(result.metadata.environment, instruction_counter_note).value = get_instruction_counter_name(counter);
}

// Release 0.1.0 recorded no method, and had only hardware counters.
std::optional<InstructionCounter> get_instruction_counter(const Result& result) {
  if (find_named(result.counters, instructions_metric) == nullptr) return std::nullopt;
  const Note* note = find_named(result.metadata.environment, instruction_counter_note);
  const bool is_callgrind =
      note != nullptr && note->value == get_instruction_counter_name(InstructionCounter::callgrind);
  return is_callgrind ? InstructionCounter::callgrind : InstructionCounter::hardware;
}

}  // namespace host
