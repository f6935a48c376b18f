// 150 cases of the kinds that libraries' suites have: 15 benchmarks, each at 10 sizes from 16 to 8,192.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

using benchmark::DoNotOptimize;
using benchmark::State;

void sizes(benchmark::internal::Benchmark* family) {
  family->RangeMultiplier(2)->Range(16, 8192);
}

std::vector<unsigned> random_numbers(std::int64_t count) {
  std::vector<unsigned> numbers(static_cast<std::size_t>(count));
  std::ranges::generate(numbers, std::mt19937(1));
  return numbers;
}

template <class Container>
void append(State& state) {
  for (auto _ : state) {
    Container items;
    for (int item = 0; item < state.range(0); ++item)
      items.push_back(static_cast<typename Container::value_type>(item));
    DoNotOptimize(items);
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK_TEMPLATE(append, std::vector<int>)->Apply(sizes);
BENCHMARK_TEMPLATE(append, std::deque<int>)->Apply(sizes);
BENCHMARK_TEMPLATE(append, std::list<int>)->Apply(sizes);
BENCHMARK_TEMPLATE(append, std::string)->Apply(sizes);

template <class Map>
void look_up(State& state) {
  const auto keys = random_numbers(state.range(0));
  Map map;
  for (const unsigned key : keys) map[key] = key;
  std::size_t next = 0;
  for (auto _ : state) DoNotOptimize(map.find(keys[next++ & (keys.size() - 1)]));
}
BENCHMARK_TEMPLATE(look_up, std::map<unsigned, unsigned>)->Apply(sizes);
BENCHMARK_TEMPLATE(look_up, std::unordered_map<unsigned, unsigned>)->Apply(sizes);

template <class Map>
void fill(State& state) {
  const auto keys = random_numbers(state.range(0));
  while (state.KeepRunningBatch(state.range(0))) {
    Map map;
    for (const unsigned key : keys) map[key] = key;
    DoNotOptimize(map);
  }
}
BENCHMARK_TEMPLATE(fill, std::map<unsigned, unsigned>)->Apply(sizes);
BENCHMARK_TEMPLATE(fill, std::unordered_map<unsigned, unsigned>)->Apply(sizes);

void sort(State& state) {
  const auto shuffled = random_numbers(state.range(0));
  std::vector<unsigned> numbers;
  for (auto _ : state) {
    state.PauseTiming();
    numbers = shuffled;
    state.ResumeTiming();
    std::ranges::sort(numbers);
    DoNotOptimize(numbers);
  }
}
BENCHMARK(sort)->Apply(sizes);

void bisect(State& state) {
  const auto keys = random_numbers(state.range(0));
  auto sorted = keys;
  std::ranges::sort(sorted);
  std::size_t next = 0;
  while (state.KeepRunning()) DoNotOptimize(std::ranges::lower_bound(sorted, keys[next++ & (keys.size() - 1)]));
}
BENCHMARK(bisect)->Apply(sizes);

void format(State& state) {
  const auto numbers = random_numbers(state.range(0));
  for (auto _ : state) {
    for (const unsigned number : numbers) DoNotOptimize(std::to_string(number));
  }
}
BENCHMARK(format)->Apply(sizes);

template <class Read>
void scan(State& state, Read read) {
  std::string text(static_cast<std::size_t>(state.range(0)), 'a');
  for (auto _ : state) {
    DoNotOptimize(text);
    DoNotOptimize(read(text));
  }
  state.SetBytesProcessed(state.iterations() * state.range(0));
}
BENCHMARK_CAPTURE(scan, hash, std::hash<std::string>())->Apply(sizes);
BENCHMARK_CAPTURE(scan, copy, [](const std::string& text) { return text; })->Apply(sizes);
BENCHMARK_CAPTURE(scan, find, [](const std::string& text) { return text.find('b'); })->Apply(sizes);
BENCHMARK_CAPTURE(scan, sum, [](const std::string& text) {
  return std::accumulate(text.begin(), text.end(), 0);
})->Apply(sizes);

}  // namespace

BENCHMARK_MAIN();
