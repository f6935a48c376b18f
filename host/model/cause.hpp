#pragma once
// Where a regression's added time went, from a profile of both variants. Times are in nanoseconds per operation.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/value.hpp"

namespace host {

/// One function's self time.
struct FunctionCost {
  std::string name;
  std::string location;  ///< "src/lex.cpp:41"; empty without debug information.
  double base_ns = 0;
  double new_ns = 0;
  std::optional<bool> is_code_changed;  ///< Absent if the machine code could not be compared.
};

/// Time outside the scenario's own code.
struct ResourceCost {
  enum class Kind : std::uint8_t { kernel, blocking, allocation };

  Kind kind = Kind::kernel;
  double base_ns = 0;
  double new_ns = 0;
};

/// The self time of one call stack.
struct StackCost {
  Names frames;  ///< Outermost function first.
  double base_ns = 0;
  double new_ns = 0;
};

/// The difference between two versions of a function's instructions.
struct AssemblyDiff {
  std::string function;   ///< Empty if no changed function was sampled.
  Names lines;            ///< Each starts with ' ', '-' or '+', as in a unified diff.
  std::string container;  ///< The function whose instructions these are, if `function` is inlined into it.
};

struct Cause {
  /// Those whose added time is significant, by descending added time. Empty if the samples identify none.
  std::vector<FunctionCost> functions;
  std::vector<ResourceCost> resources;  ///< Those that took a significant part of the added time.
  std::string limitation;               ///< Why the samples identify no cause; otherwise empty.
  std::vector<StackCost> stacks;
  AssemblyDiff assembly;
  Names notes;  ///< What made the names less exact, such as missing debug information.
};

[[nodiscard]] std::string_view get_resource_name(ResourceCost::Kind kind);

[[nodiscard]] Value serialize_function_cost(const FunctionCost& function);

/// Returns the `cause` of a change in the JSON document: everything but `stacks` and `assembly`.
[[nodiscard]] Value serialize_cause_summary(const Cause& cause);
[[nodiscard]] Value serialize_cause(const Cause& cause);
/// Reads what `serialize_cause` returns. Throws std::range_error if that is damaged.
[[nodiscard]] Cause read_cause(const Value& tree);

}  // namespace host
