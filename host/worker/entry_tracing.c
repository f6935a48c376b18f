/* Each function starts with a jump to a stub, which restores the function, records it, and resumes it. Unlike a
 * breakpoint, that needs no signal, so it also works in a thread that blocks signals or a program that handles them. */
#define _GNU_SOURCE
#include "worker/entry_tracing.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/trace_file.h"

enum { jump_opcode = 0xE9, jump_bytes = 5, page_bytes = 4096, stub_distance_bytes = 16 << 20 };

/* x86-64 code. It changes no flag, and stays clear of the stack's red zone. */
struct __attribute__((packed)) Stub {
  unsigned char enter[8]; /* lea -128(%rsp), %rsp; push %rax; movabs $original_bytes, %rax */
  uint64_t original_bytes;
  unsigned char restore[3]; /* mov %rax, function(%rip) */
  int32_t restored_function;
  unsigned char record[3]; /* mov $1, %al; movabs %al, flag */
  unsigned char* flag;
  unsigned char leave[10]; /* pop %rax; lea 128(%rsp), %rsp; jmp function */
  int32_t resumed_function;
};

static void redirect_function(unsigned char* function, struct Stub* stub, unsigned char* flag) {
  *stub = (struct Stub){.enter = {0x48, 0x8D, 0x64, 0x24, 0x80, 0x50, 0x48, 0xB8},
                        .restore = {0x48, 0x89, 0x05},
                        .restored_function = (int32_t)(function - stub->record),
                        .record = {0xB0, 0x01, 0xA2},
                        .flag = flag,
                        .leave = {0x58, 0x48, 0x8D, 0xA4, 0x24, 0x80, 0x00, 0x00, 0x00, jump_opcode},
                        .resumed_function = (int32_t)(function - (unsigned char*)(stub + 1))};
  uint64_t original_bytes = 0;
  memcpy(&original_bytes, function, sizeof original_bytes);
  stub->original_bytes = original_bytes;
  const int32_t distance = (int32_t)((unsigned char*)stub - (function + jump_bytes));
  *function = jump_opcode;
  memcpy(function + 1, &distance, sizeof distance);
}

/* Maps the stubs from /dev/zero, so that the host does not take them for code that the scenario has generated. */
static struct Stub* map_stubs(unsigned char* base, uint64_t count) {
  const size_t size_bytes = count * sizeof(struct Stub);
  const int zero = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  void* stubs = mmap(base - stub_distance_bytes - size_bytes, size_bytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_POPULATE, zero, 0);
  close(zero);
  return stubs != MAP_FAILED && labs((unsigned char*)stubs - base) < INT32_MAX / 2 ? stubs : NULL;
}

/* Makes the pages of the functions' entries writable. `addresses` must be sorted. */
static int unprotect_functions(unsigned char* base, const uint64_t* addresses, uint64_t count) {
  for (uint64_t first = 0, last = 0; first < count; first = ++last) {
    while (last + 1 < count && addresses[last + 1] / page_bytes - addresses[last] / page_bytes <= 1) ++last;
    const uint64_t start = addresses[first] / page_bytes * page_bytes;
    const uint64_t size_bytes = addresses[last] + sizeof(uint64_t) - start;
    if (mprotect(base + start, size_bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return 0;
    madvise(base + start, size_bytes, MADV_POPULATE_WRITE);
  }
  return 1;
}

void trace_function_entries(const struct link_map* object, const char* path) {
  const char* directory = getenv("BENCH_TRACE");
  const char* name = strrchr(path, '/');
  char trace_path[PATH_MAX];
  if (directory == NULL || *directory == '\0' || name == NULL) return;
  if (snprintf(trace_path, sizeof trace_path, "%s%s", directory, name) >= (int)sizeof trace_path) return;
  const int file = open(trace_path, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  struct TraceHeader* header = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  struct stat status;
  if (header == MAP_FAILED || stat(path, &status) != 0 || status.st_ino != header->inode) return;

  const uint64_t count = header->function_count;
  uint64_t* addresses = (uint64_t*)(header + 1);
  unsigned char* base = (unsigned char*)object->l_addr; /* NOLINT(performance-no-int-to-ptr) */
  struct Stub* stubs = map_stubs(base, count);
  header->is_installed = stubs != NULL && unprotect_functions(base, addresses, count);
  for (uint64_t index = 0; header->is_installed && index < count; ++index)
    redirect_function(base + addresses[index], stubs + index, (unsigned char*)(addresses + count) + index);
}
