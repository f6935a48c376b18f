/* A plugin in plain C, on the ABI alone:
 *   cc -O2 -shared -fPIC checksum.c -o checksum.so $(pkg-config --cflags --libs bench-host) */
#include <bench/abi.h>
#include <stdlib.h>

static uint32_t adler32(const unsigned char* bytes, size_t size) {
  uint32_t low = 1;
  uint32_t high = 0;
  for (size_t i = 0; i < size; ++i) {
    low = (low + bytes[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

static void checksum(void* data, const bench_host* host, bench_context* context) {
  (void)data;
  const bench_value* param = host->param(context, "bytes");
  if (param != NULL && (!(param->readable & BENCH_AS_INTEGER) || param->integer < 1)) {
    host->give_up(context, BENCH_STOP_BAD_PARAM, "must be a size of at least 1", "bytes");
    return;
  }
  const size_t size = param != NULL ? (size_t)param->integer : 4096;
  unsigned char* bytes = calloc(size, 1);
  if (bytes == NULL) {
    host->give_up(context, BENCH_STOP_ERROR, "ran out of memory", NULL);
    return;
  }

  uint32_t sum = 0;
  host->loop(context, 0);
  for (uint64_t count = 0; (count = host->next(context)) != 0;) {
    host->start(context);
    for (; count != 0; --count) {
      bytes[0] = (unsigned char)sum; /* Each operation depends on the last, so none can be optimised away. */
      sum = adler32(bytes, size);
    }
    host->stop(context);
  }

  host->check(context, "the last sum is right", (sum & 0xFFFF) == 1U + bytes[0], NULL);
  host->metric(context, "bytes_per_s", (double)size, "B/s", BENCH_HIGHER_IS_BETTER, BENCH_METRIC_RATE);
  free(bytes);
}

const bench_plugin* bench_plugin_entry(const bench_host* host) {
  static const bench_scenario scenario = {
      .size = sizeof scenario, .shape = BENCH_SHAPE_LOOP, .name = "checksum.adler32", .run = checksum};
  static const bench_scenario* const scenarios[] = {&scenario};
  static const bench_plugin plugin = {
      .size = sizeof plugin, .abi_version = BENCH_ABI_VERSION, .scenario_count = 1, .scenarios = scenarios};
  (void)host;
  return &plugin;
}
