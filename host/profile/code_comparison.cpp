#include "profile/code_comparison.hpp"

#include <algorithm>

#include "profile/assembly_diff.hpp"

namespace host {

std::optional<CodeComparer::SitePair> CodeComparer::select_sites(FunctionId function) const {
  const auto& sites = table_.get_functions()[function].sites;
  const auto& base_sites = sites[base_profile_index];
  std::optional<SitePair> selected;
  double max_added_weight = 0;
  for (const auto& [site, weight] : sites[candidate_profile_index]) {
    if (site.symbol == nullptr) continue;
    const std::string_view name = site.symbol->name;
    const auto match = std::ranges::find_if(base_sites, [&](const auto& entry) {
      return entry.first.symbol != nullptr && entry.first.symbol->name == name;
    });
    const double added_weight = weight - (match != base_sites.end() ? match->second : 0);
    if (selected && added_weight <= max_added_weight) continue;
    max_added_weight = added_weight;
    selected = {match != base_sites.end() ? match->first : CodeSite{}, site};
  }
  if (!selected || selected->base.symbol != nullptr) return selected;

  // The base may not have run that symbol. Otherwise the function is inlined elsewhere, or the symbol is renumbered.
  CodeSite& base = selected->base;
  base.module = table_.find_module(base_profile_index, selected->current.module->get_name());
  const std::string_view name = selected->current.symbol->name;
  if (base.module != nullptr && name.find("bench_detail_") == std::string_view::npos)
    base.symbol = base.module->get_symbols().find_symbol_by_name(name);
  if (base.symbol == nullptr && !base_sites.empty())
    base = std::ranges::max_element(base_sites, {}, [](const auto& entry) { return entry.second; })->first;
  return base.module != nullptr ? selected : std::nullopt;
}

const std::optional<std::vector<Instruction>>& CodeComparer::get_instructions(const CodeSite& site) {
  const auto [entry, is_new] = instructions_.try_emplace(site, std::vector<Instruction>());
  if (is_new && site.symbol != nullptr) entry->second = disassemble_symbol(site.module->get_symbols(), *site.symbol);
  return entry->second;
}

std::map<std::string, Names> CodeComparer::group_operations(const CodeSite& site) {
  std::map<std::string, Names> groups;
  for (const Instruction& instruction : *get_instructions(site)) {
    // Register allocation and the order of blocks decide these, and depend on the whole symbol.
    const std::string& operation = instruction.operation;
    if (operation == "mov" || operation == "push" || operation == "pop" || operation == "jmp ") continue;
    const Frame& frame = site.module->resolve_address(instruction.address, table_.get_detail(*site.module)).back();
    groups[make_function_key(frame.function)].push_back(instruction.branch_target ? "branch" : operation);
  }
  for (auto& [key, operations] : groups) std::ranges::sort(operations);
  return groups;
}

std::optional<bool> CodeComparer::is_code_changed(FunctionId function) {
  const auto sites = select_sites(function);
  if (!sites) return std::nullopt;
  if (sites->base.symbol == nullptr)
    return sites->base.module->get_symbols().is_complete() ? std::optional(true) : std::nullopt;
  const auto& base = get_instructions(sites->base);
  const auto& current = get_instructions(sites->current);
  if (!base || !current) return std::nullopt;
  if (std::ranges::equal(*base, *current, &Instruction::is_equivalent)) return false;
  if (function == top_function_) return true;
  auto base_groups = group_operations(sites->base);
  auto groups = group_operations(sites->current);
  // If no function's operations differ, the difference is in their order or operands, and may be any function's.
  if (base_groups == groups) return true;
  const std::string key = make_function_key(table_.get_functions()[function].source);
  return base_groups[key] != groups[key];
}

AssemblyDiff CodeComparer::make_assembly_diff(FunctionId function) {
  const auto sites = select_sites(function);
  if (!sites) return {};
  const auto& base = get_instructions(sites->base);
  const auto& current = get_instructions(sites->current);
  if (!base || !current) return {};
  const CodeSite& site = sites->current;
  const Frame& outermost = site.module->resolve_address(site.symbol->address, table_.get_detail(*site.module)).front();
  const std::string& name = table_.get_functions()[function].source.name;
  return {name, diff_instructions(*base, *current), outermost.function.name != name ? outermost.function.name : ""};
}

}  // namespace host
