#pragma once

#include <cstddef>
#include <cstring>
#include <limits>
#include <new>
#include <span>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

// So that AddressSanitizer sees reads past an allocation, and of memory that was taken back.
#if defined(RULES_POISON_ARENAS)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace rules {

class ArenaFull : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Memory that is handed out by moving a pointer and taken back all at once. Blocks are kept for reuse, so work that
/// repeats allocates nothing after its first time. No destructor is run.
class Arena {
  struct Block {
    Block* next;
    std::size_t size_bytes;
  };

 public:
  struct Mark {
    Block* block = nullptr;
    char* at = nullptr;
    char* end = nullptr;
  };

  Arena() = default;
  /// Throws ArenaFull instead of growing past the limit.
  explicit Arena(std::size_t limit_bytes) : limit_bytes_(limit_bytes) {}
  /// Uses up `buffer`, which must be aligned to 8 bytes, before it turns to the heap.
  explicit Arena(std::span<char> buffer)
      : start_{nullptr, buffer.data(), buffer.data() + buffer.size()}, now_(start_) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    if (first_ != nullptr) release(first_);
  }

  /// Uninitialised room.
  template <class T>
  [[nodiscard]] T* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 8);
    const std::size_t size_bytes = (count * sizeof(T) + 7) & ~std::size_t{7};  // NOLINT(bugprone-sizeof-expression)
    if (size_bytes > static_cast<std::size_t>(now_.end - now_.at)) [[unlikely]]
      grow(size_bytes);
    ASAN_UNPOISON_MEMORY_REGION(now_.at, count * sizeof(T));
    return reinterpret_cast<T*>(std::exchange(now_.at, now_.at + size_bytes));
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    return ::new (allocate<T>(1)) T{std::forward<Arguments>(arguments)...};
  }

  const char* c_string(std::string_view text) {
    char* room = allocate<char>(text.size() + 1);
    room[text.copy(room, text.size())] = '\0';
    return room;
  }

  /// The copy is followed by a NUL.
  std::string_view copy(std::string_view text) { return {c_string(text), text.size()}; }

  [[nodiscard]] Mark mark() const { return now_; }
  /// Takes back everything allocated since `mark`.
  void rewind(const Mark& mark) {
    ASAN_POISON_MEMORY_REGION(mark.at, (mark.end == now_.end ? now_.at : mark.end) - mark.at);
    now_ = mark;
  }
  void clear() { now_ = start_; }

 private:
  void grow(std::size_t size_bytes);
  void release(Block*& chain);

  Mark start_;
  Mark now_;
  Block* first_ = nullptr;
  std::size_t held_bytes_ = 0;
  std::size_t limit_bytes_ = std::numeric_limits<std::size_t>::max();
};

/// The working memory of evaluations on one thread. What they return may point into it, until it is cleared.
struct Scratch : Arena {
  static constexpr std::size_t limit_bytes = std::size_t{64} << 20;
  Scratch() : Arena(limit_bytes) {}
};

}  // namespace rules
