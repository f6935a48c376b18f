#pragma once
// Estimates how much of a difference between two stored runs the machine's state could explain.

#include <string>

#include "analysis/change.hpp"
#include "model/run.hpp"

namespace host {

/// Describes a hardware difference, as in "the CPU is A, and was B". Empty if the fields that both have are equal.
[[nodiscard]] std::string describe_machine_difference(const MachineKind& base, const MachineKind& current);

/// Names a kind of machine by the fields that `describe_machine_difference` compares: "AMD EPYC 7763
/// (AuthenticAMD-25-1), 4 cores, x86_64".
[[nodiscard]] std::string describe_machine_kind(const MachineKind& machine);

/// Returns how much of a timing's change between two stored results the machine could account for. It is zero for a
/// metric that is neither a duration nor a rate.
[[nodiscard]] DriftAllowance compute_drift_allowance(const MetricPair& pair, const Result& base, const Result& current);

}  // namespace host
