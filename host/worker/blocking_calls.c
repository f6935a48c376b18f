/* Blocks the sampler's signal during the calls that it would make fail with EINTR, or return a short count, in spite
 * of SA_RESTART (see signal(7)). The signal then arrives as the call returns, with the caller still on the stack. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "worker/sample_log.h"
#include "worker/sampler.h"

/* Each of these functions takes at most seven integers or pointers, so one signature forwards them all. */
enum { argument_count = 7, no_mask = -1 };
typedef long (*Call)(long, long, long, long, long, long, long);

static Call resolve_call(Call* cached, const char* name) {
  if (*cached == NULL) {
    void* const symbol = dlsym(RTLD_NEXT, name);
    memcpy((void*)cached, (const void*)&symbol, sizeof *cached);
  }
  return *cached;
}

/* `mask_index` is that of the argument, if any, which replaces the signal mask during the call. */
__attribute__((always_inline)) static inline long forward_call(Call call, long* arguments, int mask_index) {
  sigset_t signals;
  sigset_t previous;
  sigset_t call_mask;
  const int is_sampled = is_thread_sampled();
  if (is_sampled) {
    sigemptyset(&signals);
    sigaddset(&signals, sampler_signal);
    pthread_sigmask(SIG_BLOCK, &signals, &previous);
  }
  if (is_sampled && mask_index != no_mask && arguments[mask_index] != 0) {
    call_mask = *(const sigset_t*)arguments[mask_index]; /* NOLINT(performance-no-int-to-ptr) */
    sigaddset(&call_mask, sampler_signal);
    arguments[mask_index] = (long)&call_mask;
  }
  const long result =
      call(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5], arguments[6]);
  if (is_sampled && !sigismember(&previous, sampler_signal)) {
    const int saved_errno = errno;
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    errno = saved_errno;
  }
  return result;
}

/* The constructor resolves the name in advance, because a signal handler may make the first call. */
#define MASKED(name, mask_index)                                                                            \
  static Call next_##name;                                                                                  \
  __attribute__((constructor)) static void resolve_##name(void) {                                           \
    resolve_call(&next_##name, #name);                                                                      \
  }                                                                                                         \
  SAMPLER_EXPORT long masked_##name(long a, long b, long c, long d, long e, long f, long g) __asm__(#name); \
  long masked_##name(long a, long b, long c, long d, long e, long f, long g) {                              \
    long arguments[argument_count] = {a, b, c, d, e, f, g};                                                 \
    return forward_call(resolve_call(&next_##name, #name), arguments, mask_index);                          \
  }

MASKED(nanosleep, no_mask)
MASKED(clock_nanosleep, no_mask)
MASKED(usleep, no_mask)
MASKED(sleep, no_mask)
MASKED(thrd_sleep, no_mask)
MASKED(pause, no_mask)
MASKED(poll, no_mask)
MASKED(__poll_chk, no_mask)
MASKED(select, no_mask)
MASKED(epoll_wait, no_mask)
MASKED(sem_timedwait, no_mask)
MASKED(sem_clockwait, no_mask)
MASKED(sigtimedwait, no_mask)
MASKED(sigwaitinfo, no_mask)
MASKED(semop, no_mask)
MASKED(semtimedop, no_mask)
MASKED(msgrcv, no_mask)
MASKED(msgsnd, no_mask)
MASKED(read, no_mask)
MASKED(__read_chk, no_mask)
MASKED(readv, no_mask)
MASKED(write, no_mask)
MASKED(writev, no_mask)
MASKED(sendfile, no_mask)
MASKED(sendfile64, no_mask)
MASKED(splice, no_mask)
MASKED(getrandom, no_mask)
MASKED(accept, no_mask)
MASKED(accept4, no_mask)
MASKED(connect, no_mask)
MASKED(recv, no_mask)
MASKED(__recv_chk, no_mask)
MASKED(recvfrom, no_mask)
MASKED(__recvfrom_chk, no_mask)
MASKED(recvmsg, no_mask)
MASKED(recvmmsg, no_mask)
MASKED(send, no_mask)
MASKED(sendto, no_mask)
MASKED(sendmsg, no_mask)
MASKED(sendmmsg, no_mask)
MASKED(syscall, no_mask)
MASKED(sigsuspend, 0)
MASKED(ppoll, 3)
MASKED(__ppoll_chk, 3)
MASKED(epoll_pwait, 4)
MASKED(pselect, 5)
