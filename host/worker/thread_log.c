/* Nothing here allocates, so the counts of a scenario's allocations stay exact. */
#define _GNU_SOURCE
#include "worker/thread_log.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  max_starting_thread_count = 64,
  min_recorded_wait_ns = 400000, /* Reading a thread's statistics takes about 15 µs. */
  ns_per_second = 1000000000,
};

typedef void* (*ThreadRoutine)(void*);
typedef int (*CreateFunction)(pthread_t*, const pthread_attr_t*, ThreadRoutine, void*);

static struct ThreadStart {
  atomic_bool is_used;
  ThreadRoutine routine;
  void* argument;
  int64_t created_ns;
} starts[max_starting_thread_count];

static atomic_int thread_count = 1;
static atomic_int peak_thread_count = 1;
static _Atomic int64_t exited_wait_ns;
static _Atomic int64_t exited_run_count;

static int64_t read_time_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * ns_per_second + time.tv_nsec;
}

/* The thread's CPU clock would tell more, but reading it often makes the scheduler end the time slice. */
static int was_preempted(void) {
  struct rusage usage;
  return getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_nivcsw > 0;
}

/* Raw system calls, because the library's are cancellation points, and `open` is logged. */
static void add_thread_usage(int directory, const char* path, RunQueueUsage* usage) {
  char line[96] = ""; /* "<on CPU> <queued> <time slices>" */
  const long file = syscall(SYS_openat, directory, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  syscall(SYS_read, file, line, sizeof line - 1);
  syscall(SYS_close, file);
  char* position = line;
  (void)strtoll(position, &position, 10);
  usage->wait_ns += strtoll(position, &position, 10);
  usage->run_count += strtoll(position, &position, 10);
}

RunQueueUsage read_run_queue_usage(void) {
  RunQueueUsage usage = {exited_wait_ns, exited_run_count};
  const int tasks = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (tasks < 0) return usage;
  _Alignas(struct dirent64) char entries[4096];
  for (ssize_t size = 0; (size = getdents64(tasks, entries, sizeof entries)) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      const struct dirent64* entry = (const struct dirent64*)(entries + offset);
      char path[sizeof entry->d_name + sizeof "/schedstat"];
      if (entry->d_name[0] != '.' && snprintf(path, sizeof path, "%s/schedstat", entry->d_name) > 0)
        add_thread_usage(tasks, path, &usage);
      offset += entry->d_reclen;
    }
  }
  close(tasks);
  return usage;
}

int get_peak_thread_count(void) {
  return peak_thread_count;
}

static void* run_logged_thread(void* data) {
  struct ThreadStart* start = data;
  const ThreadRoutine routine = start->routine;
  void* argument = start->argument;
  const int64_t created_ns = start->created_ns;
  start->is_used = 0;
  const int has_started_late = read_time_ns() - created_ns > min_recorded_wait_ns;
  void* result = routine(argument);
  if (has_started_late || (read_time_ns() - created_ns > min_recorded_wait_ns && was_preempted())) {
    RunQueueUsage usage = {0, 0};
    add_thread_usage(AT_FDCWD, "/proc/thread-self/schedstat", &usage);
    exited_wait_ns += usage.wait_ns;
    exited_run_count += usage.run_count;
  }
  --thread_count;
  return result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved */
__attribute__((visibility("default"))) int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                          ThreadRoutine routine, void* argument) {
  static _Atomic CreateFunction next;
  if (next == NULL) {
    const union {
      void* object;
      CreateFunction function;
    } found = {dlsym(RTLD_NEXT, "pthread_create")};
    next = found.function;
  }
  const int count = ++thread_count;
  for (int peak = peak_thread_count; peak < count && !atomic_compare_exchange_weak(&peak_thread_count, &peak, count);) {
  }
  for (struct ThreadStart* start = starts; start != starts + max_starting_thread_count; ++start) {
    if (atomic_exchange(&start->is_used, 1)) continue;
    start->routine = routine;
    start->argument = argument;
    start->created_ns = read_time_ns();
    const int error = next(thread, attributes, run_logged_thread, start);
    if (error != 0) start->is_used = 0;
    return error;
  }
  return next(thread, attributes, routine, argument);
}
