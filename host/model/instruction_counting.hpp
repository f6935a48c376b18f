#pragma once
// How a result's instructions were counted. The methods' counts differ, so they are never compared.

#include <optional>

#include "model/run.hpp"

namespace host {

enum class InstructionCounter : std::uint8_t { hardware, callgrind };

inline constexpr const char* instructions_metric = "instructions";

[[nodiscard]] std::string_view get_instruction_counter_name(InstructionCounter counter);

/// Records the method in the result's environment, where reports show it.
void set_instruction_counter(Result& result, InstructionCounter counter);

/// Returns std::nullopt if the result has no count.
[[nodiscard]] std::optional<InstructionCounter> get_instruction_counter(const Result& result);

}  // namespace host
