// The plugin that `bench-host doctor` compares with itself: one scenario for each common source of noise.

#include <bench/bench.hpp>
#include <cstdint>
#include <vector>

namespace {

std::uint64_t mix_bits(std::uint64_t value) {
  return (value ^ (value >> 29)) * 0xBF58476D1CE4E5B9U + 1;
}

}  // namespace

BENCH_SCENARIO("arithmetic", state, "A chain of multiplications") {
  constexpr int chain_length = 64;
  std::uint64_t value = 1;
  for (auto _ : state) {
    for (int step = 0; step < chain_length; ++step) value = mix_bits(value);
    bench::keep(value);
  }
}

BENCH_SCENARIO("memory", state, "Dependent reads from 8 MiB") {
  constexpr std::size_t entry_count = 1 << 20;
  std::vector<std::uint64_t> table(entry_count);
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = mix_bits(i);
  std::uint64_t value = 1;
  for (auto _ : state) {
    value = mix_bits(value + table[(value >> 32) % entry_count]);
    bench::keep(value);
  }
}

BENCH_SCENARIO("allocation", state, "Blocks of many sizes, freed out of order") {
  constexpr std::size_t min_block_bytes = 16;
  constexpr std::size_t block_size_count = 512;
  std::vector<std::vector<char>> blocks(256);
  std::uint64_t value = 1;
  for (auto _ : state) {
    value = mix_bits(value);
    blocks[value >> 56] = std::vector<char>(min_block_bytes + (value >> 32) % block_size_count);
    bench::keep(blocks);
  }
}
