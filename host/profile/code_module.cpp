#include "profile/code_module.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "profile/function_name.hpp"

namespace host {
namespace {

bool is_allocator_library(std::string_view name) {
  static const Names patterns{"libjemalloc*", "libtcmalloc*", "libmimalloc*", "bench-heap.so"};
  return any_glob_matches(patterns, name);
}

bool is_runtime_library(std::string_view name) {
  static const Names patterns{"libc.so*",   "libm.so*",  "libpthread.so*", "libstdc++.so*", "libc++*",
                              "libgcc_s.*", "ld-linux*", "linux-vdso*",    "lib?san.so*",   "bench-sampler.so"};
  return any_glob_matches(patterns, name) || is_allocator_library(name);
}

bool is_runtime_function(const SourceFunction& function) {
  static const Names files{"/usr/include/*.h", "/usr/lib/*",    "*/include/c++/*",
                           "*/lib/gcc/*",      "*/lib/clang/*", "*/include/bench/*"};
  static const Names names{"std::*",           "__gnu_cxx::*",    "bench::add*",
                           "bench::detail::*", "bench_detail::*", "benchmark::internal::*"};
  return function.file.empty() ? any_glob_matches(names, function.name) : any_glob_matches(files, function.file);
}

bool is_allocator_function(std::string_view name) {
  static const Names patterns{"malloc",         "calloc",        "realloc",         "free",
                              "_int_malloc",    "_int_free",     "memalign",        "aligned_alloc",
                              "posix_memalign", "operator new*", "operator delete*"};
  return any_glob_matches(patterns, name);
}

/// A scenario's body has a generated name, which differs between builds.
bool is_scenario_body(std::string_view name) {
  return name.starts_with("bench_detail_");
}

}  // namespace

// The debug information of a C library takes longer to decompress than a profile may, and none of it is shown.
CodeModule::CodeModule(const ModuleFile& file)
    : name_(file.name),
      is_runtime_(is_runtime_library(name_)),
      is_sampler_(name_ == "bench-sampler.so" || name_ == "bench-heap.so"),
      file_(file.path),
      debug_file_(file_.get_debug_file_path()),
      symbols_(file_, debug_file_) {
  if (!is_runtime_ && !debug_info_.emplace(file_).has_units()) debug_info_.emplace(debug_file_);
}

SymbolDetail CodeModule::get_available_detail() const {
  if (!symbols_.is_complete()) return SymbolDetail::exports;
  return debug_info_ && debug_info_->has_units() ? SymbolDetail::source : SymbolDetail::symbols;
}

const std::vector<Frame>& CodeModule::resolve_address(std::uint64_t address, SymbolDetail detail) {
  const auto [entry, is_new] = frames_.try_emplace({address, detail});
  if (is_new) entry->second = make_frames(address, detail);
  return entry->second;
}

std::vector<Frame> CodeModule::make_frames(std::uint64_t address, SymbolDetail detail) {
  const LoadedSection* section = symbols_.find_section(address);
  if (section != nullptr && section->is_linkage_table) return {{{"[linkage table]"}, true}};
  std::vector<SourceFunction> functions;
  if (detail == SymbolDetail::source) functions = debug_info_->find_functions(address);
  if (functions.empty()) functions.emplace_back();
  if (functions.front().name.empty()) {
    const Symbol* symbol = symbols_.find_symbol(address);
    // The other variant's file is stripped, and has no name for this function unless it is exported.
    const bool is_named = symbol != nullptr && (detail != SymbolDetail::exports || symbol->is_exported);
    functions.front().name = is_named ? simplify_function_name(symbol->name) : "[" + name_ + "]";
  }
  std::vector<Frame> frames;
  for (SourceFunction& function : functions) {
    const bool is_runtime = is_runtime_ || is_runtime_function(function);
    // An inlined lambda has no name of its own.
    const auto is_enclosing = [&](const Frame& outer) { return outer.function.file == function.file; };
    const bool is_lambda = function.name == "operator()" && std::ranges::any_of(frames, is_enclosing);
    if (!frames.empty() && (is_runtime || is_lambda || function.name.empty())) continue;
    const bool is_allocator = is_allocator_library(name_) || is_allocator_function(function.name);
    if (is_scenario_body(function.name)) function.name = scenario_function_name;
    frames.push_back({std::move(function), is_runtime || is_allocator, is_allocator});
  }
  return frames;
}

}  // namespace host
