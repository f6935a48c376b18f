#pragma once

#include "model/names.hpp"
#include "profile/disassembly.hpp"

namespace host {

/// Returns a unified diff whose lines start with ' ', '-' or '+'. The line " ..." replaces unchanged instructions that
/// are far from a change. The targets of branches are labels, which have equal numbers where they correspond.
[[nodiscard]] Names diff_instructions(const std::vector<Instruction>& base, const std::vector<Instruction>& current);

}  // namespace host
