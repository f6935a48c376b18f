#include "measure/worker_environment.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "platform/files.hpp"
#include "protocol/child_variables.hpp"
#include "protocol/messages.hpp"

namespace host {
namespace {

/// glibc's default for `glibc.rtld.optional_static_tls`.
constexpr std::uint64_t default_static_tls_bytes = 512;
/// For libraries that the host's own LD_PRELOAD names, whose size is unknown.
constexpr std::uint64_t preload_static_tls_bytes = 64 << 10;
constexpr std::uint64_t sanitizer_static_tls_bytes = 2 << 20;

Names list_libraries(const Build& build, const Names& patterns) {
  Names names;
  for (const BuildFile& file : build.files) {
    if (any_glob_matches(patterns, file.path)) names.push_back(std::filesystem::path(file.path).filename());
  }
  return names;
}

/// Returns the plugin's value of a variable, or else the host's.
std::string get_user_variable(const Build& build, const char* name) {
  if (const LaunchVariable* variable = build.launch.find_variable(name)) return variable->value.spelling();
  const char* inherited = std::getenv(name);
  return inherited != nullptr ? inherited : "";
}

std::string join_nonempty(Names items) {
  std::erase(items, "");
  return join(items, ":");
}

void set_for_children(EnvironmentVariables& variables, const char* name, std::string value) {
  variables[protocol::child_variable_prefix + std::string(name)] = std::move(value);
}

// LD_PRELOAD cannot hold a path with a space, so it lists names, which the audit module finds in the snapshot.
void add_preload_variables(const Snapshot& snapshot, LinkerOptions options, EnvironmentVariables& variables) {
  const Build& build = snapshot.build;
  Names user_preloads = build.launch.preload;
  user_preloads.push_back(get_user_variable(build, "LD_PRELOAD"));
  const std::string user_preload = join_nonempty(user_preloads);

  // A sanitizer's runtime must be loaded before everything else, and finds the C++ runtime's `throw` only if that is
  // loaded with it. It reports allocations by itself.
  Names preloads = list_libraries(build, {"lib/lib?san.so*", "lib/libclang_rt.?san*"});
  const bool is_sanitized = !preloads.empty();
  if (is_sanitized) {
    preloads.push_back(join(list_libraries(build, {"lib/libstdc++.so*", "lib/libc++abi.so*"}), ":"));
    // ThreadSanitizer cannot see how the worker's own threads synchronise.
    if (std::getenv("TSAN_OPTIONS") == nullptr)
      variables.try_emplace("TSAN_OPTIONS", "ignore_noninstrumented_modules=1");
  } else if (options.counts_allocations) {
    // By its descriptor, because the installation's path may have a space. It forwards to the allocator that follows.
    preloads.push_back(fmt::format("/proc/self/fd/{}", protocol::counter_descriptor));
  }
  if (options.preloads_sampler) preloads.push_back(fmt::format("/proc/self/fd/{}", protocol::sampler_descriptor));
  preloads.push_back(user_preload);
  // Symbols of a library that dlopen loads come after libc's, so a linked allocator takes effect only if preloaded.
  if (!is_sanitized) preloads.push_back(join(snapshot.linkage.allocators, ":"));
  if (const std::string preload = join_nonempty(preloads); !preload.empty()) variables["LD_PRELOAD"] = preload;
  set_for_children(variables, "LD_PRELOAD", user_preload);

  // With an audit module or dlopen, the linker sizes static thread-local storage before it has seen the libraries.
  const std::uint64_t tls_bytes = snapshot.linkage.tls_bytes + (is_sanitized ? sanitizer_static_tls_bytes : 0) +
                                  (user_preload.empty() ? 0 : preload_static_tls_bytes);
  if (tls_bytes <= default_static_tls_bytes) return;
  variables["GLIBC_TUNABLES"] =
      join_nonempty({get_user_variable(build, "GLIBC_TUNABLES"),
                     fmt::format("glibc.rtld.optional_static_tls={}", tls_bytes + default_static_tls_bytes)});
}

// The audit module adds about 0.4 ms to the start of a program, so children use LD_LIBRARY_PATH where that suffices.
void add_child_variables(const Snapshot& snapshot, EnvironmentVariables& variables) {
  const Build& build = snapshot.build;
  const bool is_valid_search_path = snapshot.directory.find_first_of(":;$") == std::string::npos;
  if (snapshot.linkage.programs_need_audit || !build.launch.preload.empty() || !is_valid_search_path) return;
  for (const char* name : {"LD_AUDIT", "GLIBC_TUNABLES"})
    set_for_children(variables, name, get_user_variable(build, name));
  if (!snapshot.linkage.has_program_libraries) return;
  const std::string user_path = get_user_variable(build, "LD_LIBRARY_PATH");
  variables["BENCH_USER_LIBRARY_PATH"] = user_path;
  set_for_children(variables, "LD_LIBRARY_PATH",
                   join_nonempty({fmt::format("{}/{}", snapshot.directory, program_library_directory), user_path}));
}

}  // namespace

EnvironmentVariables build_worker_environment(const Snapshot& snapshot, LinkerOptions options) {
  EnvironmentVariables variables = snapshot.build.launch.get_variables();
  variables["BENCH_SNAPSHOT"] = snapshot.directory;
  // A host that a scenario started inherits that scenario's values.
  for (const char* name : {protocol::layout_variable, protocol::trace_variable, protocol::directory_variable,
                           protocol::name_prefix_variable})
    variables.try_emplace(name);
  const char* path = std::getenv("PATH");
  variables.try_emplace("PATH",
                        fmt::format("{}:{}", path != nullptr ? path : "/usr/bin:/bin", get_programs_directory()));
  add_preload_variables(snapshot, options, variables);
  if (options.uses_audit_module) {
    variables["LD_AUDIT"] = get_installed_path("bench-audit.so");
    add_child_variables(snapshot, variables);
  } else {
    variables["LD_LIBRARY_PATH"] =
        join_nonempty({snapshot.directory + "/lib", get_user_variable(snapshot.build, "LD_LIBRARY_PATH")});
  }
  return variables;
}

}  // namespace host
