/* Samples call stacks with one timer for each thread. The timers use CLOCK_MONOTONIC, because those on CPU time expire
 * only at the kernel's tick. Intervals are exponentially distributed, so that no loop can synchronise with them. */
#define _GNU_SOURCE
#include "worker/sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "worker/sample_log.h"

enum {
  ns_per_second = 1000000000,
  signal_stack_bytes = 128 << 10,
  max_idle_period_ns = 2000000,
  idle_expiry_count = 8,        /* After so many expiries without work, a thread's period starts to double. */
  max_delivery_time_ns = 20000, /* Any more was spent in a page fault, or taken by the hypervisor. */
};

static const char child_variable[] = "BENCH_CHILD_SAMPLE_FILE";

struct ThreadSampler {
  timer_t timer;
  int has_timer;
  int is_timed_thread;
  volatile sig_atomic_t is_timed;
  uint64_t random_state;
  int statistics_descriptor; /* 0 until the thread has blocked; negative if the kernel has no scheduler statistics. */
  int idle_count;
  int64_t period_ns;
  /* At the start of the current interval: */
  int64_t delay_ns;
  int64_t armed_ns;
  int64_t cpu_ns;
  long sleep_count;
  int64_t run_queue_ns;
};

static __thread __attribute__((tls_model("initial-exec"))) struct ThreadSampler sampler;
static pthread_key_t exit_key;

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * ns_per_second + time.tv_nsec;
}

static long read_sleep_count(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/* Returns how long the thread has waited for a CPU since the last call. That delays a sleep's end, and is no blocking.
 */
static int64_t take_run_queue_time(void) {
  char line[96] = ""; /* "<on CPU> <queued> <time slices>" */
  if (sampler.statistics_descriptor <= 0 || pread(sampler.statistics_descriptor, line, sizeof line - 1, 0) <= 0)
    return 0;
  const char* field = strchr(line, ' ');
  const int64_t previous_ns = sampler.run_queue_ns;
  sampler.run_queue_ns = field != NULL ? strtoll(field, NULL, 10) : 0;
  return previous_ns != 0 ? sampler.run_queue_ns - previous_ns : 0;
}

/* Returns an exponential variate with a mean of 1, to within 1%. The mathematics library may not be loaded. */
static double draw_exponential(void) {
  const double log_of_two = 0.6931;
  const double log2_curvature = 0.3431;
  sampler.random_state = sampler.random_state * 6364136223846793005U + 1442695040888963407U;
  const uint32_t uniform = (uint32_t)(sampler.random_state >> 32) | 1;
  const int exponent = __builtin_clz(uniform);
  const double fraction = (double)(uint32_t)(uniform << exponent) / 0x1p31 - 1;
  return log_of_two * (exponent + 1 - fraction - log2_curvature * fraction * (1 - fraction));
}

static void arm_timer(void) {
  sampler.delay_ns = 1 + (int64_t)(draw_exponential() * (double)sampler.period_ns);
  const struct itimerspec delay = {.it_value = {sampler.delay_ns / ns_per_second, sampler.delay_ns % ns_per_second}};
  sampler.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  sampler.armed_ns = read_clock(CLOCK_MONOTONIC);
  timer_settime(sampler.timer, 0, &delay, NULL);
}

/* Returns the interrupted instruction's address. Sets `is_system_call` if that follows or restarts a system call. */
static uintptr_t read_interrupted_address(const ucontext_t* context, int* is_system_call) {
#if defined(__x86_64__)
  const uintptr_t address = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
  const uintptr_t distance = (uintptr_t)context->uc_mcontext.gregs[REG_RCX] - address; /* `syscall` sets rcx. */
  *is_system_call = distance == 0 || distance == 2;
#elif defined(__aarch64__)
  const uint32_t supervisor_call = 0xD4000001;
  const uintptr_t address = context->uc_mcontext.pc;
  const uint32_t* code = (const uint32_t*)address;
  *is_system_call = code[0] == supervisor_call || (address % 4096 != 0 && code[-1] == supervisor_call);
#else
  const uintptr_t address = 0; /* No frame matches, so the host receives no stacks. */
  (void)context;
  *is_system_call = 0;
#endif
  return address;
}

/* A sample stands for one period. A system call delays the signal until it returns, so that delay counts too.
 * Returns 0 if the thread was idle. */
static int take_sample(const ucontext_t* context) {
  const int64_t now_ns = read_clock(CLOCK_MONOTONIC);
  const int64_t entry_cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const long sleep_count = read_sleep_count();
  int is_system_call = 0;
  const uintptr_t address = read_interrupted_address(context, &is_system_call);
  const int has_slept = sleep_count != sampler.sleep_count;
  const int is_blocked = is_system_call && has_slept;
  sampler.sleep_count = sleep_count;
  if (is_blocked && !sampler.is_timed_thread) return 0;

  if (is_blocked && sampler.statistics_descriptor == 0)
    sampler.statistics_descriptor = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  const int64_t queued_ns = take_run_queue_time();

  struct SampleRecord* record = reserve_stack_record(address);
  if (record == NULL) return 0;
  int64_t lateness_ns =
      (is_blocked ? now_ns - sampler.armed_ns - queued_ns : entry_cpu_ns - sampler.cpu_ns) - sampler.delay_ns;
  if (lateness_ns < 0) lateness_ns = 0;
  const int64_t delivery_ns = is_system_call || lateness_ns > max_delivery_time_ns ? 0 : lateness_ns;
  record->is_timed_thread = (uint8_t)sampler.is_timed_thread;
  record->timestamp_ns = now_ns;
  record->weight = (uint64_t)(sampler.period_ns + (is_system_call ? lateness_ns : 0));
  record->overhead_ns = (uint32_t)(delivery_ns + read_clock(CLOCK_THREAD_CPUTIME_ID) - entry_cpu_ns);
  /* A thread that waits for this one also waits while it has no CPU. */
  const int64_t delayed_ns = read_clock(CLOCK_MONOTONIC) - sampler.armed_ns - sampler.delay_ns;
  if (!sampler.is_timed_thread && !has_slept && delayed_ns > lateness_ns && delayed_ns < ns_per_second)
    record->overhead_ns = (uint32_t)(delayed_ns - (is_system_call ? lateness_ns : 0));
  commit_record(record, is_blocked       ? sample_record_blocked
                        : is_system_call ? sample_record_kernel
                                         : sample_record_user);
  return !is_blocked;
}

static void handle_expiry(int signal_number, siginfo_t* info, void* context) {
  (void)signal_number;
  if (info->si_code != SI_TIMER || !sampler.has_timer) return;
  const int saved_errno = errno;
  const int is_timed = sampler.is_timed_thread ? sampler.is_timed
                                               : __atomic_load_n(&sample_log->timed_thread_count, __ATOMIC_RELAXED) > 0;
  if (is_timed && take_sample(context)) {
    sampler.idle_count = 0;
    sampler.period_ns = (int64_t)sample_log->period_ns;
  } else if (++sampler.idle_count > idle_expiry_count && 2 * sampler.period_ns <= max_idle_period_ns) {
    sampler.period_ns *= 2;
  }
  arm_timer();
  errno = saved_errno;
}

static void start_timer(void) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = sampler_signal};
  event._sigev_un._tid = gettid();
  sampler.random_state = (uint64_t)read_clock(CLOCK_MONOTONIC);
  sampler.period_ns = (int64_t)sample_log->period_ns;
  sampler.sleep_count = read_sleep_count();
  sampler.has_timer = sampler.period_ns != 0 && timer_create(CLOCK_MONOTONIC, &event, &sampler.timer) == 0;
  if (sampler.has_timer) arm_timer();
}

/* The handler has a stack of its own, because that of a coroutine may be too small for it. */
static void start_thread_sampler(void) {
  void* memory = mmap(NULL, signal_stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const stack_t stack = {.ss_sp = memory, .ss_size = signal_stack_bytes};
  if (memory == MAP_FAILED || sigaltstack(&stack, NULL) != 0) return;
  pthread_setspecific(exit_key, memory);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, sampler_signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL); /* A thread pool may start its threads with every signal blocked. */
  start_timer();
}

static void stop_thread_sampler(void* signal_stack) {
  const int had_timer = __atomic_exchange_n(&sampler.has_timer, 0, __ATOMIC_SEQ_CST);
  if (had_timer) timer_delete(sampler.timer);
  if (sampler.statistics_descriptor > 0) close(sampler.statistics_descriptor);
  const stack_t disabled = {.ss_flags = SS_DISABLE};
  if (sigaltstack(&disabled, NULL) == 0) munmap(signal_stack, signal_stack_bytes);
}

static void restart_after_fork(void) {
  sampler.is_timed_thread = sampler.is_timed = sampler.statistics_descriptor = 0;
  start_timer();
}

static int start_sampler(const char* path, uintptr_t worker_address) {
  if (!open_sample_log(path, worker_address)) return 0;
  if (worker_address != 0) setenv(child_variable, path, 1);
  log_loaded_modules();
  if (sample_log->period_ns == 0) return 1;
  const struct sigaction action = {.sa_sigaction = handle_expiry, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  if (sigaction(sampler_signal, &action, NULL) != 0 || pthread_key_create(&exit_key, stop_thread_sampler) != 0)
    return 0;
  pthread_atfork(NULL, NULL, restart_after_fork);
  start_thread_sampler();
  return sampler.has_timer;
}

static void set_timed(int is_timed) {
  sampler.is_timed_thread = 1;
  if (is_timed == sampler.is_timed) return;
  if (is_timed && sampler.has_timer) {
    sampler.idle_count = 0;
    if (sampler.period_ns != (int64_t)sample_log->period_ns) {
      sampler.period_ns = (int64_t)sample_log->period_ns;
      arm_timer();
    }
    sampler.sleep_count = read_sleep_count();
    take_run_queue_time();
  }
  __atomic_fetch_add(&sample_log->timed_thread_count, is_timed ? 1 : -1, __ATOMIC_RELAXED);
  sampler.is_timed = is_timed;
}

static void discard_samples(void) {
  struct SampleRecord* record = reserve_record(0);
  if (record != NULL) commit_record(record, sample_record_discard);
}

static void log_allocation(size_t size_bytes, uintptr_t return_address) {
  struct SampleRecord* record = reserve_stack_record(return_address);
  if (record == NULL) return;
  record->timestamp_ns = read_clock(CLOCK_MONOTONIC);
  record->weight = size_bytes;
  commit_record(record, sample_record_allocation);
}

SAMPLER_EXPORT const struct SamplerInterface bench_sampler = {start_sampler, set_timed, discard_samples, log_allocation,
                                                              log_loaded_modules};

int is_thread_sampled(void) {
  return sampler.has_timer;
}

__attribute__((constructor)) static void start_in_child_process(void) {
  const char* path = getenv(child_variable);
  if (path != NULL && *path != '\0') start_sampler(path, 0);
}

/* By then a child process has loaded all its libraries. */
__attribute__((destructor)) static void log_modules_at_exit(void) {
  if (sample_log != NULL) log_loaded_modules();
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

static void* run_sampled_thread(void* data) {
  const struct ThreadStart start = *(struct ThreadStart*)data;
  free(data);
  start_thread_sampler();
  return start.function(start.argument);
}

SAMPLER_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                                  void* argument) {
  static int (*create)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
  if (create == NULL) {
    void* const symbol = dlsym(RTLD_NEXT, "pthread_create");
    memcpy((void*)&create, (const void*)&symbol, sizeof create);
  }
  struct ThreadStart* start = sample_log != NULL && sample_log->period_ns != 0 ? malloc(sizeof *start) : NULL;
  if (start == NULL) return create(thread, attributes, function, argument);
  *start = (struct ThreadStart){function, argument};
  const int error = create(thread, attributes, run_sampled_thread, start);
  if (error != 0) free(start);
  return error;
}
