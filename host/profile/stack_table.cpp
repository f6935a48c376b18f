#include "profile/stack_table.hpp"

#include <algorithm>
#include <ranges>

namespace host {

std::string make_function_key(const SourceFunction& function) {
  return function.name + '\0' + function.file.substr(function.file.rfind('/') + 1);
}

StackTable::StackTable(std::span<const StackRecording> recordings, ModuleCache& cache) {
  for (const StackRecording& recording : recordings) {
    std::vector<CodeModule*>& modules = modules_.emplace_back(recording.modules.size());
    for (const SampleBlock& block : recording.blocks) {
      for (const StackSample& sample : block.samples) {
        for (const CodeAddress& frame : sample.frames) {
          if (modules[frame.module] == nullptr)
            modules[frame.module] = &cache.open_module(recording.modules[frame.module]);
        }
      }
    }
    for (const CodeModule* module : modules) {
      if (module == nullptr) continue;
      SymbolDetail& detail = details_.try_emplace(module->get_name(), SymbolDetail::source).first->second;
      detail = std::min(detail, module->get_available_detail());
    }
  }
}

FunctionId StackTable::add_function(const SourceFunction& source) {
  const auto [entry, is_new] =
      function_ids_.try_emplace(make_function_key(source), static_cast<FunctionId>(functions_.size()));
  if (is_new) functions_.push_back({source, std::vector<std::map<CodeSite, double>>(modules_.size())});
  return entry->second;
}

const std::vector<StackTable::ResolvedFrame>& StackTable::resolve_frames(std::size_t variant, CodeAddress address) {
  const auto [entry, is_new] = resolved_frames_.try_emplace({variant, address});
  if (!is_new) return entry->second;
  CodeModule* module = modules_[variant][address.module];
  const CodeSite site{module, module->get_symbols().find_symbol(address.address)};
  for (const Frame& frame : module->resolve_address(address.address, get_detail(*module))) {
    const FunctionId function = add_function(frame.function);
    entry->second.push_back({function, &frame, &functions_[function].sites[variant][site]});
  }
  return entry->second;
}

std::optional<StackId> StackTable::add_sample(std::size_t variant, const StackSample& sample) {
  std::span addresses = sample.frames;
  // The sampler's signal is delivered within the call by which its wrapper of a blocking function unblocks it.
  if (addresses.size() > 1 && modules_[variant][addresses[1].module]->is_sampler() && sample.kind != SampleKind::user)
    addresses = addresses.subspan(1);

  CallStack stack;
  std::optional<FunctionId> owner;
  std::size_t leading_runtime_count = 0;
  bool is_in_plugin = false;
  for (const CodeAddress& address : addresses | std::views::reverse) {
    is_in_plugin = is_in_plugin || !modules_[variant][address.module]->is_runtime();
    for (const auto& [function, frame, site_weight] : resolve_frames(variant, address)) {
      *site_weight += sample.weight;
      if (!frame->is_runtime) owner = function;
      if (!owner) ++leading_runtime_count;
      if (frame->is_allocator) stack.resource = ResourceCost::Kind::allocation;
      stack.functions.push_back(function);
    }
  }
  if (sample.is_called_by_worker && !is_in_plugin) return std::nullopt;
  if (owner) {
    stack.functions.erase(stack.functions.begin(),
                          stack.functions.begin() + static_cast<std::ptrdiff_t>(leading_runtime_count));
  } else {
    // Without debug information, a scenario's body is part of the SDK's function that calls it.
    owner =
        add_function({sample.is_called_by_worker || addresses.empty() ? scenario_function_name : "[run-time library]"});
    stack.functions = {*owner};
  }
  stack.owner = *owner;
  if (sample.kind == SampleKind::blocked) stack.resource = ResourceCost::Kind::blocking;
  if (sample.kind == SampleKind::kernel && !stack.resource) stack.resource = ResourceCost::Kind::kernel;
  const auto [entry, is_new] = stack_ids_.try_emplace(stack, static_cast<StackId>(stacks_.size()));
  if (is_new) stacks_.push_back(std::move(stack));
  return entry->second;
}

Names StackTable::get_frame_names(StackId stack) const {
  Names names;
  for (const FunctionId function : stacks_[stack].functions) names.push_back(functions_[function].source.name);
  const auto resource = stacks_[stack].resource;
  if (resource && *resource != ResourceCost::Kind::allocation)
    names.push_back("[" + std::string(get_resource_name(*resource)) + "]");
  return names;
}

CodeModule* StackTable::find_module(std::size_t variant, const std::string& name) const {
  const auto found = std::ranges::find_if(
      modules_[variant], [&](const CodeModule* module) { return module != nullptr && module->get_name() == name; });
  return found != modules_[variant].end() ? *found : nullptr;
}

}  // namespace host
