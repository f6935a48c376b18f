#pragma once
// Numbers the functions and call stacks of the variants of a profile, so that equal ones have equal numbers.

#include <span>

#include "model/cause.hpp"
#include "profile/code_module.hpp"

namespace host {

using FunctionId = std::uint32_t;
using StackId = std::uint32_t;

/// A symbol whose code includes some of a function's.
struct CodeSite {
  CodeModule* module = nullptr;
  const Symbol* symbol = nullptr;
  auto operator<=>(const CodeSite&) const = default;
};

struct ProfiledFunction {
  SourceFunction source;  ///< From the first variant that has it.
  /// By variant: the weight of the samples whose stack has the function within each symbol.
  std::vector<std::map<CodeSite, double>> sites;
};

struct CallStack {
  std::vector<FunctionId> functions;  ///< Outermost first.
  FunctionId owner = 0;               ///< The innermost function outside the run-time library.
  std::optional<ResourceCost::Kind> resource;
  auto operator<=>(const CallStack&) const = default;
};

/// Returns what identifies a function across builds: its name, and its file's name.
[[nodiscard]] std::string make_function_key(const SourceFunction& function);

class StackTable {
 public:
  /// `recordings` has one element for each variant, and must outlive the table.
  StackTable(std::span<const StackRecording> recordings, ModuleCache& cache);

  /// Returns std::nullopt for a sample of the worker's own code.
  std::optional<StackId> add_sample(std::size_t variant, const StackSample& sample);

  [[nodiscard]] const std::vector<ProfiledFunction>& get_functions() const { return functions_; }
  [[nodiscard]] const std::vector<CallStack>& get_stacks() const { return stacks_; }
  /// Returns the names of a stack's functions, followed by "[kernel]" or "[blocking]" if it ends there.
  [[nodiscard]] Names get_frame_names(StackId stack) const;

  /// Returns the finest detail that every variant's file of this name has. With any finer one, time would seem to move.
  [[nodiscard]] SymbolDetail get_detail(const CodeModule& module) const { return details_.at(module.get_name()); }
  /// Returns null unless the variant has a sampled module of this name.
  [[nodiscard]] CodeModule* find_module(std::size_t variant, const std::string& name) const;

 private:
  struct ResolvedFrame {
    FunctionId function = 0;
    const Frame* frame = nullptr;
    double* site_weight = nullptr;
  };

  FunctionId add_function(const SourceFunction& source);
  const std::vector<ResolvedFrame>& resolve_frames(std::size_t variant, CodeAddress address);

  std::vector<std::vector<CodeModule*>> modules_;  // By variant. Null for a file that no sample is in.
  std::map<std::string, SymbolDetail> details_;
  std::vector<ProfiledFunction> functions_;
  std::map<std::string, FunctionId> function_ids_;
  std::map<std::pair<std::size_t, CodeAddress>, std::vector<ResolvedFrame>> resolved_frames_;
  std::vector<CallStack> stacks_;
  std::map<CallStack, StackId> stack_ids_;
};

}  // namespace host
