#pragma once
// A plugin's list of scenarios and its entry point. Nothing in this directory declares the name `bench`, which sources
// written for Google Benchmark often use for something of their own.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string>
#include <vector>

#include "../abi.h"

#ifndef BENCH_BUILD_FLAGS
#define BENCH_BUILD_FLAGS ""
#endif
#if defined(__clang__)
#define BENCH_DETAIL_COMPILER "clang " __clang_version__
#else
#define BENCH_DETAIL_COMPILER "gcc " __VERSION__
#endif

namespace bench_detail {

/// Unwinds a scenario that has already told the worker why it ends.
struct Stop {};

/// Runs plugin code so that no exception reaches the C interface. `on_error` gets the message of one that tried.
template <class Body, class OnError>
bool guarded(Body&& body, [[maybe_unused]] OnError&& on_error) {
#if defined(__cpp_exceptions)
  try {
    body();
    return true;
  } catch (const Stop&) {
    return false;
  } catch (const std::exception& error) {
    on_error((std::string("threw an exception: ") + error.what()).c_str());
  } catch (...) {
    on_error("threw something that is not a std::exception");
  }
  return false;
#else
  body();
  return true;
#endif
}

struct Registry {
  std::vector<const bench_scenario*> scenarios;
  std::vector<void (*)()> registrations;
  const bench_host* host = nullptr;
  std::string error;
  std::vector<void*> omitted_bodies;  // They may own what other scenarios use.

  /// Returns true if this process runs another scenario than `name`.
  [[nodiscard]] bool may_omit(const std::string& name) const {
    return host != nullptr && host->size > offsetof(bench_host, selected_scenario) &&
           host->selected_scenario != nullptr && std::strcmp(name.c_str(), host->selected_scenario) != 0;
  }
};

// Hidden, so that the plugin exports its entry point alone. Never destroyed: the worker reads it until it exits.
[[gnu::visibility("hidden")]] inline Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

inline bool at_load(void (*registration)()) {
  registry().registrations.push_back(registration);
  return true;
}

#if defined(__has_feature)
#define BENCH_DETAIL_HAS(feature) __has_feature(feature)
#else
#define BENCH_DETAIL_HAS(feature) 0
#endif

// Of the file that includes this header.
constexpr std::uint32_t build_traits = 0
#if !defined(__OPTIMIZE__)
                                       | BENCH_BUILT_UNOPTIMISED
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || BENCH_DETAIL_HAS(address_sanitizer) || \
    BENCH_DETAIL_HAS(thread_sanitizer) || BENCH_DETAIL_HAS(undefined_behavior_sanitizer)
                                       | BENCH_BUILT_WITH_SANITIZER
#endif
    ;

/// The scenarios that are registered so far.
[[gnu::visibility("hidden")]] inline const bench_plugin* plugin_table() {
  const Registry& all = registry();
  static bench_plugin plugin;
  plugin = {sizeof plugin,
            BENCH_ABI_VERSION,
            BENCH_DETAIL_COMPILER,
            BENCH_BUILD_FLAGS,
            all.error.empty() ? nullptr : all.error.c_str(),
            all.scenarios.size(),
            all.scenarios.data()};
  return &plugin;
}

}  // namespace bench_detail

// Weak, so that every source file of a plugin can include this header.
// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" [[gnu::weak]] const bench_plugin* bench_plugin_entry(const bench_host* host) {
  auto& registry = bench_detail::registry();
  registry.host = host;
  for (const auto registration : registry.registrations) {
    bench_detail::guarded(registration, [&](const char* why) { registry.error = why; });
  }
  return bench_detail::plugin_table();
}

#define BENCH_DETAIL_JOIN2(a, b) a##b
#define BENCH_DETAIL_JOIN(a, b) BENCH_DETAIL_JOIN2(a, b)
#define BENCH_DETAIL_UNIQUE BENCH_DETAIL_JOIN(bench_detail_, __COUNTER__)
