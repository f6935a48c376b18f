#include <benchmark/benchmark.h>

#include "workloads.hpp"

int main(int argc, char** argv) {
  for (const calibration::Workload& workload : calibration::workloads()) {
    benchmark::RegisterBenchmark(workload.name.c_str(), [&workload](benchmark::State& state) {
      const calibration::Operation operation = workload.make(calibration::planted_percent);
      for (auto _ : state) benchmark::DoNotOptimize(operation());
    })->UseRealTime();
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
