#pragma once
// The C++17 SDK of bench-host: include this, write scenarios, build a shared object.

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "abi.h"
#include "keep.hpp"
#include "shapes.hpp"

namespace bench {

/// A registered scenario.
class Scenario {
 public:
  /// One line for `bench-host list`.
  Scenario& describe(std::string description) {
    description_ = std::move(description);
    abi_.description = description_.c_str();
    return *this;
  }

  /// Runs a loop scenario's function on this many threads at once.
  Scenario& threads(unsigned count) {
    abi_.threads = count;
    return *this;
  }

  /// Makes each process run exactly this many operations of a loop, with no warm-up.
  Scenario& iterations(std::uint64_t count) {
    abi_.iterations = count;
    return *this;
  }

  Scenario(std::string name, const bench_scenario& abi) : name_(std::move(name)), abi_(abi) {
    abi_.name = name_.c_str();
  }
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  [[nodiscard]] const bench_scenario* abi() const { return &abi_; }

 private:
  std::string name_;
  std::string description_;
  bench_scenario abi_;
};

/// Registers `body(Shape&)` as a scenario. Call it inside BENCH_REGISTER.
template <class Shape = State, class Body>
static Scenario& add(std::string name, Body body) {
  const auto run = [](void* data, const bench_host* host, bench_context* context) {
    Shape shape(host, context);
    shape.guard([&] { (*static_cast<Body*>(data))(shape); });
  };
  // Each scenario has its own processes, so registering all of them in each would take quadratic time.
  if (detail::registry().may_omit(name)) {
    if constexpr (!std::is_trivially_destructible_v<Body>)
      detail::registry().omitted_bodies.push_back(new Body(std::move(body)));
    static auto* const omitted = new Scenario("", {});
    return *omitted;
  }
  auto* const data = static_cast<void*>(new Body(std::move(body)));
  const bench_scenario abi{sizeof abi, Shape::shape, "", "", run, data, detail::build_traits, 1, 0};
  auto* scenario = new Scenario(std::move(name), abi);
  detail::registry().scenarios.push_back(scenario->abi());
  return *scenario;
}

/// The directory of the plugin's declared files, for registering one scenario per file.
inline std::string files_directory() {
  return detail::registry().host->files_directory;
}

}  // namespace bench

#define BENCH_DETAIL_REGISTER(id)                                                                  \
  static void id();                                                                                \
  [[maybe_unused]] static const bool BENCH_DETAIL_JOIN(id, _added) = ::bench::detail::at_load(id); \
  static void id()

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names
#define BENCH_DETAIL_DEFINE(id, Shape, name, variable, description, ...) \
  static void id(Shape&);                                                \
  BENCH_DETAIL_REGISTER(BENCH_DETAIL_JOIN(id, _add)) {                   \
    ::bench::add<Shape>(name, id).describe(description);                 \
  }                                                                      \
  static void id([[maybe_unused]] Shape& variable)
// NOLINTEND(bugprone-macro-parentheses)

/// A block that runs when the plugin is loaded, and calls `bench::add` for each file, type or size.
#define BENCH_REGISTER BENCH_DETAIL_REGISTER(BENCH_DETAIL_UNIQUE)

/// Each takes the scenario's name, a name for its context, and optionally a description.
#define BENCH_SCENARIO(...) BENCH_DETAIL_DEFINE(BENCH_DETAIL_UNIQUE, ::bench::State, __VA_ARGS__, "", ~)
#define BENCH_TRIAL(...) BENCH_DETAIL_DEFINE(BENCH_DETAIL_UNIQUE, ::bench::Trial, __VA_ARGS__, "", ~)
#define BENCH_LOAD(...) BENCH_DETAIL_DEFINE(BENCH_DETAIL_UNIQUE, ::bench::User, __VA_ARGS__, "", ~)
#define BENCH_ASYNC_LOAD(...) BENCH_DETAIL_DEFINE(BENCH_DETAIL_UNIQUE, ::bench::AsyncLoad, __VA_ARGS__, "", ~)
