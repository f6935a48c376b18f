#pragma once
// Compares a profiled function's machine code in two variants.

#include "profile/disassembly.hpp"
#include "profile/stack_table.hpp"

namespace host {

/// The indices of the variants of a comparison's profile.
inline constexpr std::size_t candidate_profile_index = 0;
inline constexpr std::size_t base_profile_index = 1;

class CodeComparer {
 public:
  explicit CodeComparer(const StackTable& table) : table_(table) {}

  /// The compiler attributes code that it moves, such as a loop's bound, to any function within the symbol. So the
  /// function that gained the most time counts as changed if any instruction of its symbol is.
  void set_top_function(FunctionId function) { top_function_ = function; }

  /// Returns whether the function's own instructions differ, those of the functions inlined into it left out;
  /// std::nullopt if they cannot be compared.
  [[nodiscard]] std::optional<bool> is_code_changed(FunctionId function);

  /// Returns the diff of the symbol in which the function gained the most time; an empty one if there is none.
  [[nodiscard]] AssemblyDiff make_assembly_diff(FunctionId function);

 private:
  /// The base's symbol is null if the base has neither the candidate's symbol nor another with the function.
  struct SitePair {
    CodeSite base;
    CodeSite current;
  };

  [[nodiscard]] std::optional<SitePair> select_sites(FunctionId function) const;
  const std::optional<std::vector<Instruction>>& get_instructions(const CodeSite& site);
  /// Returns the sorted operations of a symbol, by the key of the function that they belong to.
  [[nodiscard]] std::map<std::string, Names> group_operations(const CodeSite& site);

  const StackTable& table_;
  std::optional<FunctionId> top_function_;
  std::map<CodeSite, std::optional<std::vector<Instruction>>> instructions_;
};

}  // namespace host
