#include <bench/bench.hpp>

#include "workloads.hpp"

BENCH_REGISTER {
  for (const calibration::Workload& workload : calibration::workloads()) {
    bench::add(workload.name, [&workload](bench::State& state) {
      const calibration::Operation operation = workload.make(calibration::planted_percent);
      for (auto _ : state) bench::keep(operation());
    });
  }
}
