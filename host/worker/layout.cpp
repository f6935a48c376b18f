#include "worker/layout.hpp"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <ranges>
#include <span>

namespace host::worker {
namespace {

constexpr std::uintptr_t chunk_alignment = 16;
constexpr std::uintptr_t layout_period_bytes = 4096;

std::uint64_t peak_memory_floor_bytes = 0;

/// Returns the address of glibc's top chunk, from which it splits new chunks.
std::uintptr_t get_heap_top() {
  return reinterpret_cast<std::uintptr_t>(sbrk(0)) - mallinfo2().keepcost;
}

/// Allocates a chunk of `chunk_bytes` that is never freed, and returns its address.
std::uintptr_t allocate_chunk(std::uintptr_t chunk_bytes) {
  void* volatile memory = std::malloc(chunk_bytes - sizeof(std::size_t));
  return reinterpret_cast<std::uintptr_t>(memory);
}

struct Relocation {
  const std::string& directory;
  std::size_t budget_bytes = 2 << 20;  // The plugin comes first; copying all of a large library would slow each round.
};

int remap_object(dl_phdr_info* object, std::size_t /*size*/, void* data) {
  auto& relocation = *static_cast<Relocation*>(data);
  const std::string_view path = *object->dlpi_name != '\0' ? object->dlpi_name : program_invocation_name;
  if (!path.starts_with(relocation.directory) || path.find("/libstdc++.") != std::string_view::npos) return 0;
  const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum) | std::views::reverse) {
    if (segment.p_type != PT_LOAD || segment.p_flags != (PF_R | PF_X) || segment.p_filesz > relocation.budget_bytes)
      continue;
    relocation.budget_bytes -= segment.p_filesz;
    const std::uintptr_t address = object->dlpi_addr + segment.p_vaddr;
    auto* first = reinterpret_cast<char*>(address - address % page_bytes);  // NOLINT(performance-no-int-to-ptr)
    const std::size_t length = address % page_bytes + segment.p_filesz;
    if (mprotect(first, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) continue;
    madvise(first, length, MADV_POPULATE_WRITE);
    mprotect(first, length, PROT_READ | PROT_EXEC);
    break;  // In a layout, only the last segment's code runs.
  }
  return 0;
}

}  // namespace

std::uint64_t remap_code(const std::string& directory) {
  const std::uint64_t before = read_peak_memory_bytes();
  Relocation relocation{directory};
  dl_iterate_phdr(remap_object, &relocation);
  return read_peak_memory_bytes() - before;
}

std::uint64_t read_peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  constexpr std::uint64_t bytes_per_kib = 1024;
  return std::max(static_cast<std::uint64_t>(usage.ru_maxrss) * bytes_per_kib, peak_memory_floor_bytes);
}

void reset_peak_memory(std::uint64_t floor_bytes) {
  peak_memory_floor_bytes = floor_bytes;
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // See proc_pid_clear_refs(5).
}

void randomize_heap_offset(std::uint64_t seed) {
  if (mallinfo2().arena == 0) return;  // Another allocator has replaced glibc's.
  constexpr std::uintptr_t max_tcache_chunk_bytes = 1040;
  constexpr int max_free_chunks = 10'000;
  const std::uintptr_t initial_top = get_heap_top();
  for (std::uintptr_t size = max_tcache_chunk_bytes; size >= 2 * chunk_alignment; size -= chunk_alignment) {
    for (int chunk_index = 0; chunk_index < max_free_chunks && allocate_chunk(size) < initial_top; ++chunk_index) {
    }
  }
  allocate_chunk(layout_period_bytes + (seed * chunk_alignment - get_heap_top()) % layout_period_bytes);
}

}  // namespace host::worker
