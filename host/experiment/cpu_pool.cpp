#include "experiment/cpu_pool.hpp"

#include <thread>

namespace host {

void run_on_cpus(MeasurementContext& context, const std::vector<int>& cpus, const std::function<bool()>& step) {
  if (cpus.size() < 2) {
    while (step()) {
    }
    return;
  }
  std::exception_ptr error;
  {
    const ScopedUnlock unlock(*context.mutex);
    std::vector<std::jthread> threads;
    for (const int cpu : cpus) {
      threads.emplace_back([&, cpu] {
        context.platform.assign_cpu(cpu);
        const std::lock_guard lock(*context.mutex);
        try {
          while (!error && step()) {
          }
        } catch (...) {
          if (!error) error = std::current_exception();
        }
      });
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace host
