#pragma once
/* Appends to the file that protocol/sample_file.h describes. */

#include "protocol/sample_file.h"

#define SAMPLER_EXPORT __attribute__((visibility("default")))

/* NULL until `open_sample_log` has succeeded. */
extern struct SampleFileHeader* sample_log;

/* Returns 0 on failure. Stacks end at the module that contains `worker_address`, unless that is 0. */
int open_sample_log(const char* path, uintptr_t worker_address);

void log_loaded_modules(void);

/* Returns NULL if the file is full. The record counts once `commit_record` has set its kind. */
struct SampleRecord* reserve_record(uint32_t payload_bytes);
void commit_record(struct SampleRecord* record, enum SampleRecordKind kind);

/* Reserves a record with this thread's call stack, from the frame whose instruction pointer is `first_address`. */
struct SampleRecord* reserve_stack_record(uintptr_t first_address);
