// Compiled into the seeds of `elf` and `dwarf`. It has a jump table, inlining, an exception table and thread-local
// data.

#include <cstdio>

namespace {

thread_local int call_count = 0;

int add_square(int sum, int value) {
  return sum + value * value;
}

}  // namespace

int select_operation(int operation, int value) {
  switch (operation) {
    case 0: return add_square(value, ++call_count);
    case 1: return std::puts("one");
    case 2: return value / 3;
    case 3: return add_square(call_count, value);
    case 4: throw value;
    default: return 0;
  }
}

int (*operation_pointer)(int, int) = select_operation;

extern "C" int bench_plugin_entry(int count) try {
  int sum = 0;
  for (int index = 0; index < count; ++index) sum = add_square(sum, operation_pointer(index, sum));
  return sum;
} catch (int value) {
  return value;
}
