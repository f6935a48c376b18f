#include "rules/value/arena.hpp"

#include <algorithm>
#include <string>

namespace rules {

void Arena::grow(std::size_t size_bytes) {
  constexpr std::size_t smallest_block = 4096;
  constexpr std::size_t largest_block = std::size_t{1} << 20;

  Block*& next = now_.block != nullptr ? now_.block->next : first_;
  if (next == nullptr || next->size_bytes < size_bytes) {
    release(next);
    const std::size_t block_bytes = std::max(size_bytes, std::clamp(held_bytes_, smallest_block, largest_block));
    if (block_bytes > limit_bytes_ - held_bytes_) {
      throw ArenaFull("needs more than " + std::to_string(limit_bytes_ >> 20) + " MiB of memory");
    }
    next = ::new (::operator new(sizeof(Block) + block_bytes)) Block{nullptr, block_bytes};
    held_bytes_ += block_bytes;
  }
  char* room = reinterpret_cast<char*>(next + 1);
  now_ = {next, room, room + next->size_bytes};
  ASAN_POISON_MEMORY_REGION(room, next->size_bytes);
}

void Arena::release(Block*& chain) {
  while (chain != nullptr) {
    held_bytes_ -= chain->size_bytes;
    ::operator delete(std::exchange(chain, chain->next));
  }
}

}  // namespace rules
