#include "worker/stack_instrument.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "protocol/child_variables.hpp"
#include "worker/allocations.hpp"
#include "worker/sampler.h"

namespace host::worker {
namespace {

const SamplerInterface* sampler_interface = nullptr;

class StackInstrument final : public Instrument {
 public:
  explicit StackInstrument(bool logs_allocations) : logs_allocations_(logs_allocations) { set_timed(false); }

  void open() override { set_timed(true); }
  void close() override { set_timed(false); }

  void reset() override {
    close();
    sampler_interface->discard_samples();
    take_peak_heap_bytes();
  }

  protocol::InstrumentationData take_totals(bool /*is_timed_manually*/) override {
    sampler_interface->log_modules();
    return {.peak_heap_bytes = take_peak_heap_bytes()};
  }

 private:
  void set_timed(bool is_timed) const {
    sampler_interface->set_timed(is_timed ? 1 : 0);
    if (logs_allocations_) set_allocation_counting(is_timed);
  }

  bool logs_allocations_;
};

}  // namespace

void start_stack_sampler() {
  sampler_interface = static_cast<const SamplerInterface*>(dlsym(RTLD_DEFAULT, "bench_sampler"));
  const char* path = std::getenv(protocol::sample_file_variable);
  if (sampler_interface == nullptr || path == nullptr ||
      sampler_interface->start(path, reinterpret_cast<std::uintptr_t>(&start_stack_sampler)) == 0) {
    std::perror("cannot start the sampler");
    std::_Exit(1);
  }
  close(protocol::sampler_descriptor);
}

void log_allocation_stack(std::size_t size_bytes, const void* return_address) {
  sampler_interface->log_allocation(size_bytes, reinterpret_cast<std::uintptr_t>(return_address));
}

std::unique_ptr<Instrument> make_stack_instrument(bool logs_allocations) {
  return std::make_unique<StackInstrument>(logs_allocations);
}

}  // namespace host::worker
