#pragma once
/* The interface of bench-sampler.so, which is preloaded into profiled processes. The worker finds these with dlsym. */

#include <signal.h> /* NOLINT(modernize-deprecated-headers): C includes this too */
#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

/* It is ignored by default, so it cannot kill a child process that resets its handlers. */
enum { sampler_signal = SIGURG };

struct SamplerInterface {
  /* Starts sampling this thread, and the threads and processes that follow. Returns 0 on failure. */
  int (*start)(const char* path, uintptr_t worker_address);
  /* A thread that has called this is sampled while it is timed. Any other is sampled while any thread is. */
  void (*set_timed)(int is_timed);
  void (*discard_samples)(void);
  void (*log_allocation)(size_t size_bytes, uintptr_t return_address);
  void (*log_modules)(void);
};

/* Within the module: whether this thread has a timer. */
int is_thread_sampled(void);
