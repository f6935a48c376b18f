// As many small scenarios as the variable SCENARIOS says.

#include <bench/bench.hpp>
#include <cstdlib>
#include <string>

namespace {

void multiply(bench::State& state) {
  std::uint64_t value = state.param("seed", 1U);
  for (auto _ : state) bench::keep(value *= 3);
}

}  // namespace

BENCH_REGISTER {
  const char* variable = std::getenv("SCENARIOS");
  const int count = variable != nullptr ? std::stoi(variable) : 1;
  for (int i = 0; i < count; ++i) bench::add("case" + std::to_string(i), multiply);
}
