#define _GNU_SOURCE
#undef _FORTIFY_SOURCE /* It makes `open` an inline function. */
#include "worker/file_log.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  max_record_count = 1000, /* Later calls cost one comparison, so a loop that times `open` is not slowed. */
  max_record_bytes = 4 * PATH_MAX,
  log_capacity_bytes = 256 << 10,
  max_listed_arguments = 1024,
};

static char records[log_capacity_bytes];
static atomic_size_t used_bytes;
static atomic_int record_count;
static atomic_int has_opened_for_writing;
static atomic_int has_called_socket;

/* Returns the record's size; 0 if it does not fit. */
static size_t format_record(char* record, const char* kind, const char* text) {
  char directory[PATH_MAX] = "/";
  const int is_started = strcmp(kind, "started") == 0;
  if (*text == '\0' || ((is_started || *text != '/') && getcwd(directory, sizeof directory) == NULL)) return 0;
  const char* search_path = is_started ? getenv("PATH") : NULL;
  const int size = snprintf(record, max_record_bytes, "%s%c%s%c%s:%c%s%c", kind, 0, directory, 0,
                            search_path != NULL ? search_path : "", 0, text, 0);
  return size > 0 && size < max_record_bytes ? (size_t)size + 1 : 0;
}

static void append_to_log(const char* bytes, size_t size) {
  const char* path = getenv("BENCH_DEPENDENCY_LOG");
  if (path == NULL || size == 0) return;
  const int log = (int)syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (log < 0) return;
  if (write(log, bytes, size) < 0) perror(path);
  close(log);
}

/* Not inlined, so that its buffer is on the stack only while it is used. */
__attribute__((noinline)) static void store_record(const char* kind, const char* text) {
  const int saved_errno = errno;
  char record[max_record_bytes];
  const size_t size = format_record(record, kind, text);
#if defined(BENCH_LOGS_AT_ONCE) /* In a program that a scenario starts, which may end in any way. */
  append_to_log(record, size);
#else
  const size_t offset = atomic_fetch_add(&used_bytes, size);
  if (offset + size <= sizeof records) memcpy(records + offset, record, size);
#endif
  errno = saved_errno;
}

static void add_record(const char* kind, const char* text) {
  if (text == NULL || atomic_load_explicit(&record_count, memory_order_relaxed) >= max_record_count) return;
  if (strncmp(text, "/proc/", strlen("/proc/")) == 0) return;
  ++record_count;
  store_record(kind, text);
}

/* `exec` discards the memory, so its record is written at once. */
static void log_exec(const char* program) {
  char record[max_record_bytes];
  append_to_log(record, format_record(record, "started", program));
}

void write_file_log(void) {
  const size_t size = used_bytes;
  append_to_log(records, size < sizeof records ? size : sizeof records);
}

int is_file_log_full(void) {
  return record_count >= max_record_count || used_bytes > sizeof records;
}

int has_written_files(void) {
  return has_opened_for_writing;
}

int has_created_socket(void) {
  return has_called_socket;
}

static void add_written(const char* path) {
  if (!has_opened_for_writing && strncmp(path, "/dev/", strlen("/dev/")) != 0 &&
      strncmp(path, "/proc/", strlen("/proc/")) != 0)
    has_opened_for_writing = 1;
}

void log_opened_file(const char* path, int flags) {
  if ((flags & O_ACCMODE) != O_RDONLY) add_written(path);
  if ((flags & O_ACCMODE) != O_WRONLY && (flags & (O_TRUNC | O_EXCL | O_DIRECTORY)) == 0) add_record("opened", path);
}

static int add_opened(int descriptor, const char* path, int flags) {
  if (descriptor >= 0) log_opened_file(path, flags);
  return descriptor;
}

typedef void (*Function)(void);

static Function find_next_function(_Atomic Function* cached, const char* name) {
  if (*cached != NULL) return *cached;
  const union {
    void* object;
    Function function;
  } found = {dlsym(RTLD_NEXT, name)};
  return *cached = found.function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
/* Defines `name`, in whose `body` `next` is the function that it interposes. */
#define INTERPOSE(Result, name, parameters, body)                                        \
  __attribute__((visibility("default"))) Result name parameters {                        \
    static _Atomic Function cached;                                                      \
    Result(*next) parameters = (Result(*) parameters)find_next_function(&cached, #name); \
    body                                                                                 \
  }
#define READ_MODE                                                                  \
  va_list rest;                                                                    \
  va_start(rest, flags);                                                           \
  const int has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; \
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                         \
  va_end(rest);
#define INTERPOSE_OPEN(name)                               \
  INTERPOSE(int, name, (const char* path, int flags, ...), \
            READ_MODE return add_opened(next(path, flags, mode), path, flags);)
#define INTERPOSE_OPENAT(name)                                                                                      \
  INTERPOSE(int, name, (int directory, const char* path, int flags, ...),                                           \
            READ_MODE const int descriptor = next(directory, path, flags, mode);                                    \
            return descriptor >= 0 && (directory == AT_FDCWD || *path == '/') ? add_opened(descriptor, path, flags) \
                                                                              : descriptor;)
#define INTERPOSE_FOPEN(name)                                                                 \
  INTERPOSE(FILE*, name, (const char* path, const char* mode), FILE* file = next(path, mode); \
            if (file != NULL && strpbrk(mode, "wa+") != NULL) add_written(path);              \
            if (file != NULL && *mode == 'r') add_record("opened", path); return file;)
#define INTERPOSE_SPAWN(name)                                                                     \
  INTERPOSE(int, name,                                                                            \
            (pid_t * pid, const char* program, const posix_spawn_file_actions_t* actions,         \
             const posix_spawnattr_t* attributes, char* const argv[], char* const environment[]), \
            add_record("started", program);                                                       \
            return next(pid, program, actions, attributes, argv, environment);)
/* The C library's `execl` does not call an interposed `execv`. */
#define DEFINE_EXECL(name, vector_function)                                                      \
  __attribute__((visibility("default"))) int name(const char* program, const char* first, ...) { \
    char* argv[max_listed_arguments] = {(char*)first};                                           \
    va_list rest;                                                                                \
    va_start(rest, first);                                                                       \
    for (int index = 1; index < max_listed_arguments - 1 && argv[index - 1] != NULL; ++index)    \
      argv[index] = va_arg(rest, char*);                                                         \
    va_end(rest);                                                                                \
    return vector_function(program, argv);                                                       \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
INTERPOSE_OPEN(open)
INTERPOSE_OPEN(open64)
INTERPOSE_OPENAT(openat)
INTERPOSE_OPENAT(openat64)
INTERPOSE_FOPEN(fopen)
INTERPOSE_FOPEN(fopen64)
INTERPOSE(int, socket, (int domain, int type, int protocol), has_called_socket = 1; return next(domain, type, protocol);)
INTERPOSE_SPAWN(posix_spawn)
INTERPOSE_SPAWN(posix_spawnp)
INTERPOSE(int, system, (const char* command), add_record("started", command); return next(command);)
INTERPOSE(FILE*, popen, (const char* command, const char* mode), add_record("started", command); return next(command, mode);)
INTERPOSE(int, execv, (const char* program, char* const argv[]), log_exec(program); return next(program, argv);)
INTERPOSE(int, execvp, (const char* program, char* const argv[]), log_exec(program); return next(program, argv);)
INTERPOSE(int, execve, (const char* program, char* const argv[], char* const environment[]), log_exec(program); return next(program, argv, environment);)
DEFINE_EXECL(execl, execv)
DEFINE_EXECL(execlp, execvp)
/* clang-format on */
