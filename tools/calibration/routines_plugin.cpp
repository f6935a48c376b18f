#include <bench/bench.hpp>

#include "routines.hpp"
#include "workloads.hpp"

namespace {

/// An operation is ten calls, and one more for each planted 10%.
void add_routine(const char* name, long (*routine)(std::string_view)) {
  bench::add(name, [routine](bench::State& state) {
    std::string text;
    for (int index = 0; index < 12; ++index) text += "order " + std::to_string(index * 37) + " was sent late ";
    const int call_count = 10 + calibration::planted_percent / 10;
    for (auto _ : state) {
      for (int call = 0; call < call_count; ++call) bench::keep(routine(text));
    }
  });
}

}  // namespace

BENCH_REGISTER {
  add_routine("count_words", calibration::count_words);
  add_routine("count_digit_runs", calibration::count_digit_runs);
  add_routine("count_peaks", calibration::count_peaks);
  add_routine("count_vowels", calibration::count_vowels);
  add_routine("sum_numbers", calibration::sum_numbers);
  add_routine("find_longest_word", calibration::find_longest_word);
}
