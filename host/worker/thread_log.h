#pragma once
/* The worker interposes `pthread_create`, because a thread's scheduler statistics vanish when it exits. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTNEXTLINE(modernize-use-using): C includes this too */
typedef struct RunQueueUsage {
  int64_t wait_ns;   /* Spent runnable, without a CPU. */
  int64_t run_count; /* The times that a thread was given a CPU. */
} RunQueueUsage;

/* Returns the sum over this process's threads. Of those that have exited, it counts the ones that waited long. */
RunQueueUsage read_run_queue_usage(void);

/* Returns the most threads that have existed at once. */
int get_peak_thread_count(void);

#ifdef __cplusplus
}
#endif
