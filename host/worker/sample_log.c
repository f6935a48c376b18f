#define _GNU_SOURCE
#include "worker/sample_log.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

enum { max_frame_count = 96 };

struct SampleFileHeader* sample_log;
static uint32_t process_number;
static struct SampleModule worker_module;

struct Backtrace {
  uintptr_t first_address;
  int has_reached_worker;
  int frame_count;
  uint64_t addresses[max_frame_count];
};

static struct SampleModule describe_module(const struct dl_phdr_info* object) {
  struct SampleModule module = {object->dlpi_addr, UINT64_MAX, 0};
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[index];
    const uint64_t start = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD) continue;
    if (start < module.start_address) module.start_address = start;
    if (start + segment->p_memsz > module.end_address) module.end_address = start + segment->p_memsz;
  }
  return module;
}

static int contains_address(const struct SampleModule* module, uint64_t address) {
  return address >= module->start_address && address < module->end_address;
}

static int find_worker_module(struct dl_phdr_info* object, size_t size, void* address) {
  (void)size;
  const struct SampleModule module = describe_module(object);
  if (contains_address(&module, *(uintptr_t*)address)) worker_module = module;
  return 0;
}

int open_sample_log(const char* path, uintptr_t worker_address) {
  const int descriptor = openat(AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return 0;
  struct stat status;
  void* mapping = fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;
  close(descriptor);
  if (mapping == MAP_FAILED) return 0;
  madvise(mapping, (size_t)status.st_size, MADV_RANDOM); /* Read-ahead would clear megabytes at the first access. */
  sample_log = mapping;
  process_number = __atomic_add_fetch(&sample_log->process_count, 1, __ATOMIC_RELAXED);
  dl_iterate_phdr(find_worker_module, &worker_address);
  return 1;
}

struct SampleRecord* reserve_record(uint32_t payload_bytes) {
  const uint64_t size_bytes = sizeof(struct SampleRecord) + payload_bytes;
  const uint64_t offset = __atomic_fetch_add(&sample_log->used_bytes, size_bytes, __ATOMIC_RELAXED);
  if (offset + size_bytes > sample_log->capacity_bytes) return NULL;
  struct SampleRecord* record = (struct SampleRecord*)((char*)(sample_log + 1) + offset);
  record->payload_bytes = payload_bytes;
  record->process = process_number;
  return record;
}

void commit_record(struct SampleRecord* record, enum SampleRecordKind kind) {
  __atomic_store_n(&record->kind, (uint8_t)kind, __ATOMIC_RELEASE);
}

static int log_module(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  (void)data;
  char resolved[PATH_MAX] = "";
  const char* path = object->dlpi_name;
  if (*path == '\0' && readlink("/proc/self/exe", resolved, sizeof resolved - 1) > 0) path = resolved;
  const size_t padded_bytes = (strlen(path) / sizeof(uint64_t) + 1) * sizeof(uint64_t);
  struct SampleRecord* record = reserve_record((uint32_t)(sizeof(struct SampleModule) + padded_bytes));
  if (record == NULL) return 1;
  struct SampleModule* module = (struct SampleModule*)(record + 1);
  *module = describe_module(object);
  memcpy(module + 1, path, strlen(path) + 1);
  commit_record(record, sample_record_module);
  return 0;
}

void log_loaded_modules(void) {
  dl_iterate_phdr(log_module, NULL);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* data) {
  struct Backtrace* backtrace = data;
  int is_interrupted = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &is_interrupted);
  if (backtrace->frame_count == 0 && address != backtrace->first_address) return _URC_NO_REASON;
  if (address == 0) return _URC_END_OF_STACK;
  if (contains_address(&worker_module, address)) {
    backtrace->has_reached_worker = 1;
    return _URC_END_OF_STACK;
  }
  /* A return address may belong to the line after the call. */
  backtrace->addresses[backtrace->frame_count++] = is_interrupted ? address : address - 1;
  return backtrace->frame_count < max_frame_count ? _URC_NO_REASON : _URC_END_OF_STACK;
}

struct SampleRecord* reserve_stack_record(uintptr_t first_address) {
  struct Backtrace backtrace;
  backtrace.first_address = first_address;
  backtrace.has_reached_worker = backtrace.frame_count = 0;
  _Unwind_Backtrace(add_frame, &backtrace);
  const uint32_t payload_bytes = (uint32_t)backtrace.frame_count * sizeof *backtrace.addresses;
  struct SampleRecord* record = reserve_record(payload_bytes);
  if (record == NULL) return NULL;
  record->is_called_by_worker = (uint8_t)backtrace.has_reached_worker;
  memcpy(record + 1, backtrace.addresses, payload_bytes);
  return record;
}
