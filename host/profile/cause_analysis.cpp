#include "profile/cause_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/code_comparison.hpp"
#include "profile/cost_comparison.hpp"

namespace host {
namespace {

constexpr std::size_t max_named_function_count = 3;
/// Of the added time. A smaller part is no cause, however certain it is.
constexpr double min_added_share = 0.1;

class CauseAnalysis {
 public:
  CauseAnalysis(std::span<const StackRecording> recordings, ModuleCache& cache, const CauseOptions& options)
      : options_(options),
        table_(recordings, cache),
        current_(build_cost_profile(recordings[candidate_profile_index], candidate_profile_index, table_)),
        base_(build_cost_profile(recordings[base_profile_index], base_profile_index, table_)),
        comparer_(table_) {
    if (!options.base_time_ns || !recordings[base_profile_index].blocks.at(0).timed_ns || !(base_.operation_ns > 0))
      return;
    const double factor = *options.base_time_ns / base_.operation_ns;
    for (CostProfile* profile : {&base_, &current_}) {
      profile->scale_costs(factor);
      profile->operation_ns *= factor;
    }
  }

  Explanation explain() {
    Explanation explanation{.base_time_ns = base_.operation_ns,
                            .new_time_ns = current_.operation_ns,
                            .sample_count = base_.sample_count + current_.sample_count};
    Cause& cause = explanation.cause;
    if (current_.sample_count == 0) {
      cause.limitation = "the timed region is too short to be sampled, or it blocks or handles SIGURG";
      return explanation;
    }
    auto functions = compare([this](StackId stack) { return table_.get_stacks()[stack].owner; });
    if (functions.front().is_significant) comparer_.set_top_function(functions.front().group);
    cause.stacks = list_stacks();
    name_causes(functions, cause);
    const auto get_cost = [](const CostChange& change) {
      return std::pair(change.is_significant, std::abs(change.get_added_ns()));
    };
    std::ranges::stable_sort(functions, std::greater(), get_cost);
    functions.resize(std::min(functions.size(), options_.table_row_count));
    std::ranges::stable_sort(functions, std::greater(), &CostChange::get_added_ns);
    for (const CostChange& change : functions)
      explanation.functions.push_back({describe_change(change), change.is_significant});
    return explanation;
  }

 private:
  [[nodiscard]] std::vector<CostChange> compare(const StackGrouping& grouping, double alpha = CostTest{}.alpha) const {
    return compare_costs(base_, current_, grouping, {alpha, options_.process_spread});
  }

  FunctionCost describe_change(const CostChange& change) {
    const SourceFunction& source = table_.get_functions()[change.group].source;
    return {source.name, format_location(source.file, source.line, options_.source_roots),
            round_to_significant_digits(change.base_ns), round_to_significant_digits(change.new_ns),
            comparer_.is_code_changed(change.group)};
  }

  void name_causes(const std::vector<CostChange>& functions, Cause& cause) {
    constexpr double total_alpha = 0.05;
    CostChange total = compare([](StackId /*stack*/) { return 0; }, total_alpha).front();
    // On a busy machine, the time that threads wait for each other varies far more than their CPU time.
    const auto select_running = [this](StackId stack) -> std::optional<std::uint32_t> {
      return table_.get_stacks()[stack].resource != ResourceCost::Kind::blocking ? std::optional(0U) : std::nullopt;
    };
    if (const auto running = compare(select_running, total_alpha);
        !total.is_significant && !running.empty() && running.front().is_significant)
      total = running.front();
    if (!total.is_significant) {
      cause.limitation = fmt::format("the profile shows no certain slowdown ({} against {} per operation, {})",
                                     format_value(total.new_ns, "ns"), format_value(total.base_ns, "ns"),
                                     format_count(base_.sample_count + current_.sample_count, "sample"));
      return;
    }
    const auto is_cause = [&](const CostChange& change) {
      return change.is_significant && change.get_added_ns() >= min_added_share * total.get_added_ns();
    };
    std::vector<FunctionId> named;
    for (const CostChange& change : functions) {
      if (!is_cause(change) || named.size() == max_named_function_count) continue;
      named.push_back(change.group);
      cause.functions.push_back(describe_change(change));
    }
    const auto get_resource = [this](StackId stack) -> std::optional<std::uint32_t> {
      const auto resource = table_.get_stacks()[stack].resource;
      return resource ? std::optional(static_cast<std::uint32_t>(*resource)) : std::nullopt;
    };
    for (const CostChange& change : compare(get_resource)) {
      if (is_cause(change))
        cause.resources.push_back({static_cast<ResourceCost::Kind>(change.group),
                                   round_to_significant_digits(change.base_ns),
                                   round_to_significant_digits(change.new_ns)});
    }
    if (cause.functions.empty() && cause.resources.empty()) {
      cause.limitation = fmt::format("{} attribute no significant part of the added time to one function",
                                     format_count(base_.sample_count + current_.sample_count, "sample"));
    }
    add_detail_notes(named, cause);
    if (const auto changed = find_changed_function(named)) cause.assembly = comparer_.make_assembly_diff(*changed);
  }

  /// Returns the first of `named` whose code changed. If none did, it may be called more often: this then returns the
  /// nearest changed caller on the stack that gained the most time.
  std::optional<FunctionId> find_changed_function(std::vector<FunctionId> named) {
    if (named.empty()) return std::nullopt;
    const FunctionId first = named.front();
    const auto stacks = compare(
        [&](StackId stack) { return table_.get_stacks()[stack].owner == first ? std::optional(stack) : std::nullopt; });
    const std::vector<FunctionId>& callers = table_.get_stacks()[stacks.front().group].functions;
    named.insert(named.end(), std::find(callers.rbegin(), callers.rend(), first), callers.rend());
    const auto found =
        std::ranges::find_if(named, [this](FunctionId each) { return comparer_.is_code_changed(each) == true; });
    return found != named.end() ? std::optional(*found) : std::nullopt;
  }

  void add_detail_notes(const std::vector<FunctionId>& named, Cause& cause) const {
    for (const FunctionId function : named) {
      for (const auto& [site, weight] : table_.get_functions()[function].sites[candidate_profile_index]) {
        const SymbolDetail detail = table_.get_detail(*site.module);
        if (detail == SymbolDetail::source) continue;
        const std::string& name = site.module->get_name();
        const std::string note = fmt::format(
            "{} {}", name == plugin_module_name ? "the plugin" : name,
            !site.module->is_readable()       ? "is no readable ELF file, so its functions have no names"
            : detail == SymbolDetail::exports ? "is stripped in one or both variants, so only its exports have names"
                                              : "has no readable debug information in one or both variants, so inlined "
                                                "functions count as their callers; compile it with -g1");
        if (!contains(cause.notes, note)) cause.notes.push_back(note);
      }
    }
  }

  /// The rarest stacks are merged, which bounds the size of a stored cause.
  [[nodiscard]] std::vector<StackCost> list_stacks() const {
    constexpr std::size_t max_stack_count = 400;
    std::map<Names, StackCost> by_names;
    for (const auto& [stack, cost_ns] : base_.compute_mean_costs())
      by_names[table_.get_frame_names(stack)].base_ns += cost_ns;
    for (const auto& [stack, cost_ns] : current_.compute_mean_costs())
      by_names[table_.get_frame_names(stack)].new_ns += cost_ns;
    std::vector<StackCost> stacks;
    for (const auto& [names, cost] : by_names) stacks.push_back({names, cost.base_ns, cost.new_ns});
    std::ranges::stable_sort(stacks, std::greater(), [](const StackCost& each) { return each.base_ns + each.new_ns; });
    if (stacks.size() > max_stack_count) {
      StackCost rest{{"[other stacks]"}};
      for (; stacks.size() >= max_stack_count; stacks.pop_back())
        rest = {rest.frames, rest.base_ns + stacks.back().base_ns, rest.new_ns + stacks.back().new_ns};
      stacks.push_back(std::move(rest));
    }
    for (StackCost& stack : stacks) {
      for (double* cost_ns : {&stack.base_ns, &stack.new_ns}) *cost_ns = round_to_significant_digits(*cost_ns);
    }
    return stacks;
  }

  const CauseOptions& options_;
  StackTable table_;
  CostProfile current_;
  CostProfile base_;
  CodeComparer comparer_;
};

}  // namespace

Explanation analyze_cause(std::span<const StackRecording> recordings, ModuleCache& cache, const CauseOptions& options) {
  return CauseAnalysis(recordings, cache, options).explain();
}

std::string format_location(const std::string& file, int line, const Names& source_roots) {
  if (file.empty()) return "";
  const auto root =
      std::ranges::find_if(source_roots, [&](const std::string& each) { return file.starts_with(each + '/'); });
  const std::string path = root != source_roots.end() ? file.substr(root->size() + 1) : file;
  return line > 0 ? fmt::format("{}:{}", path, line) : path;
}

}  // namespace host
