#include "worker/allocations.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>
#include <unordered_map>
#include <utility>

#include "protocol/messages.hpp"
#include "worker/stack_instrument.hpp"

namespace host::worker {
namespace {

enum class ThreadRole : std::uint8_t { helper, untimed, timed };

thread_local ThreadRole thread_role = ThreadRole::helper;
thread_local volatile bool is_worker_allocation =
    false;  // Volatile, or the compiler would assume that malloc cannot read it.
std::atomic<int> timed_thread_count = 0;
std::atomic<std::uint64_t> blocks = 0;
std::atomic<std::uint64_t> bytes = 0;
bool is_hook_installed = false;

bool is_allocation_timed() {
  return thread_role != ThreadRole::untimed && timed_thread_count.load(std::memory_order_relaxed) != 0;
}

void on_allocation(const void* /*block*/, std::size_t size) {
  if (is_worker_allocation || !is_allocation_timed()) return;
  blocks.fetch_add(1, std::memory_order_relaxed);
  bytes.fetch_add(size, std::memory_order_relaxed);
}

/// The scenario's live blocks. Never destroyed, because static destructors release memory.
struct HeapState {
  std::mutex mutex;
  std::unordered_map<const void*, std::size_t> block_sizes;
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_bytes = 0;
};

HeapState* heap_state = nullptr;
thread_local volatile bool is_updating_heap = false;  // The map's own nodes pass through the hooks.

void on_tracked_allocation(const void* block, std::size_t size) {
  if (is_worker_allocation || is_updating_heap || block == nullptr) return;
  const bool is_timed = is_allocation_timed();
  is_updating_heap = true;
  if (is_timed) log_allocation_stack(size, __builtin_return_address(0));
  const std::lock_guard lock(heap_state->mutex);
  heap_state->live_bytes += size - std::exchange(heap_state->block_sizes[block], size);
  if (is_timed) heap_state->peak_bytes = std::max(heap_state->peak_bytes, heap_state->live_bytes);
  is_updating_heap = false;
}

void on_tracked_release(const void* block) {
  if (is_updating_heap || block == nullptr) return;
  is_updating_heap = true;
  const std::lock_guard lock(heap_state->mutex);
  if (const auto node = heap_state->block_sizes.extract(block)) heap_state->live_bytes -= node.mapped();
  is_updating_heap = false;
}

using Hook = decltype(&on_allocation);

template <class Function>
Function* find_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

void hook_allocations(const std::string& plugin_path) {
  if (auto* install = find_function<void(Hook, const char*)>("bench_count_allocations")) {
    install(on_allocation, plugin_path.c_str());
    is_hook_installed = true;
    close(protocol::counter_descriptor);
  } else if (auto* sanitizer =
                 find_function<int(Hook, void (*)(const void*))>("__sanitizer_install_malloc_and_free_hooks")) {
    is_hook_installed = sanitizer(on_allocation, [](const void* /*block*/) {}) != 0;
  }
}

void track_heap(const std::string& plugin_path) {
  auto* install = find_function<void(Hook, void (*)(const void*), const char*)>("bench_track_heap");
  if (install == nullptr) return;
  heap_state = new HeapState;
  install(on_tracked_allocation, on_tracked_release, plugin_path.c_str());
  close(protocol::counter_descriptor);
}

std::uint64_t take_peak_heap_bytes() {
  if (heap_state == nullptr) return 0;
  const std::lock_guard lock(heap_state->mutex);
  return std::exchange(heap_state->peak_bytes, 0);
}

void set_allocation_counting(bool is_counting) {
  if (is_counting && heap_state != nullptr) {
    const std::lock_guard lock(heap_state->mutex);
    heap_state->peak_bytes = std::max(heap_state->peak_bytes, heap_state->live_bytes);
  }
  if (is_counting != (thread_role == ThreadRole::timed)) timed_thread_count += is_counting ? 1 : -1;
  thread_role = is_counting ? ThreadRole::timed : ThreadRole::untimed;
}

std::optional<AllocationTotals> take_allocation_totals() {
  return is_hook_installed ? std::optional(AllocationTotals{blocks.exchange(0), bytes.exchange(0)}) : std::nullopt;
}

}  // namespace host::worker

// Private to the worker. Its allocations, such as those that record a span or a check, are not counted.
void* operator new(std::size_t size) {
  host::worker::is_worker_allocation = true;
  void* volatile block = std::malloc(size != 0 ? size : 1);
  host::worker::is_worker_allocation = false;
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

// In a sanitized worker the default operator delete is the sanitizer's, which rejects a block from malloc.
[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}
