#pragma once
/* The file to which a profiled worker, its threads and its child processes append call stacks. All of them map it. The
 * header is followed by records, each a SampleRecord and `payload_bytes` more. */

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): C includes this too */

struct SampleFileHeader {
  uint64_t capacity_bytes; /* For records. Set by the host, as is `period_ns`. */
  uint64_t period_ns;      /* The mean time between two samples of a running thread; 0 for no timer. */
  uint64_t used_bytes;     /* Above `capacity_bytes` if records were lost. */
  uint32_t process_count;
  int32_t timed_thread_count;
};

enum SampleRecordKind {
  sample_record_incomplete,
  sample_record_module,  /* The payload is a SampleModule and a path, padded with zeros. */
  sample_record_discard, /* All earlier stacks are outside the timed region. */
  /* For the rest, the payload is code addresses, innermost first, each a uint64_t. */
  sample_record_user,
  sample_record_kernel,
  sample_record_blocked,
  sample_record_allocation,
};

struct SampleRecord {
  uint32_t payload_bytes;
  uint32_t process; /* Numbers the address spaces, from 1. */
  uint8_t kind;     /* Written last. */
  uint8_t is_timed_thread;
  uint8_t is_called_by_worker; /* The stack ends at a function of the worker, which is left out. */
  uint32_t overhead_ns;        /* What taking the sample cost its thread. */
  int64_t timestamp_ns;        /* CLOCK_MONOTONIC */
  uint64_t weight;             /* The nanoseconds that it stands for, or an allocation's bytes. */
};

struct SampleModule {
  uint64_t load_bias;
  uint64_t start_address;
  uint64_t end_address;
};
