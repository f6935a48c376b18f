/* Preloaded into the process that counts allocations, and into no other. It reports each request to the worker, and
 * forwards it to the next allocator in the lookup order. With BENCH_TRACKS_HEAP it reports releases too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))
#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))

typedef void (*Function)(void);

static void (*allocation_hook)(const void* block, size_t bytes);
static void (*release_hook)(const void* block);
static const char* plugin_path;
PER_THREAD int is_reported; /* operator new calls malloc, and the two are one allocation. */
PER_THREAD int is_resolving;

EXPORT void bench_count_allocations(void (*hook)(const void*, size_t), const char* plugin) {
  allocation_hook = hook;
  plugin_path = plugin;
}

#ifdef BENCH_TRACKS_HEAP
EXPORT void bench_track_heap(void (*hook)(const void*, size_t), void (*on_release)(const void*), const char* plugin) {
  release_hook = on_release;
  bench_count_allocations(hook, plugin);
}
#endif

static void report_release(const void* block) {
  if (release_hook != NULL) release_hook(block);
}

static void* find_library_symbol(const char* library, const char* name) {
  void* handle = library != NULL ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return handle != NULL ? dlsym(handle, name) : NULL;
}

/* As the linker would bind it: the global scope, then the plugin's own, where its C++ runtime is. NULL for a request
 * that the search for the C allocator itself makes. */
static Function resolve_symbol(Function* cached, const char* name) {
  if (*cached != NULL || (is_resolving && *name != '_')) return *cached;
  is_resolving = *name != '_';
  union {
    void* object;
    Function function;
  } found = {dlsym(RTLD_NEXT, name)};
  is_resolving = 0;
  if (found.object == NULL) found.object = find_library_symbol(plugin_path, name);
  if (found.object == NULL) found.object = find_library_symbol("libstdc++.so.6", name);
  return *cached = found.function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
/* It reports afterwards, and an inner call tells the outer that it has reported: so a std::bad_alloc that passes
 * through leaves nothing to undo. */
#define COUNTED_AS(block, prologue, Result, name, parameters, arguments, bytes) \
  EXPORT Result name parameters {                                               \
    static Function cached;                                                     \
    typedef Result(*Next) parameters;                                           \
    const Next next = (Next)resolve_symbol(&cached, #name);                     \
    if (next == NULL) return 0;                                                 \
    prologue;                                                                   \
    is_reported = 0;                                                            \
    Result result = next arguments;                                             \
    if (!is_reported && allocation_hook != NULL) allocation_hook(block, bytes); \
    is_reported = 1;                                                            \
    return result;                                                              \
  }

#define COUNTED(...) COUNTED_AS(result, (void)0, __VA_ARGS__)

#define RELEASING(name, parameters, arguments)              \
  EXPORT void name parameters {                             \
    static Function cached;                                 \
    typedef void(*Next) parameters;                         \
    const Next next = (Next)resolve_symbol(&cached, #name); \
    report_release(block);                                  \
    if (next != NULL) next arguments;                       \
  }

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
COUNTED(void*, malloc, (size_t size), (size), size)
COUNTED(void*, calloc, (size_t count, size_t size), (count, size), count * size)
COUNTED_AS(result, report_release(block), void*, realloc, (void* block, size_t size), (block, size), size)
COUNTED(void*, memalign, (size_t alignment, size_t size), (alignment, size), size)
COUNTED(void*, aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
COUNTED_AS(result == 0 ? *block : NULL, (void)0, int, posix_memalign, (void** block, size_t alignment, size_t size), (block, alignment, size), size)

/* The forms of operator new and new[], which other allocators define without a call to malloc. */
COUNTED(void*, _Znwm, (size_t size), (size), size)
COUNTED(void*, _Znam, (size_t size), (size), size)
COUNTED(void*, _ZnwmRKSt9nothrow_t, (size_t size, const void* tag), (size, tag), size)
COUNTED(void*, _ZnamRKSt9nothrow_t, (size_t size, const void* tag), (size, tag), size)
COUNTED(void*, _ZnwmSt11align_val_t, (size_t size, size_t alignment), (size, alignment), size)
COUNTED(void*, _ZnamSt11align_val_t, (size_t size, size_t alignment), (size, alignment), size)
COUNTED(void*, _ZnwmSt11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, const void* tag), (size, alignment, tag), size)
COUNTED(void*, _ZnamSt11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, const void* tag), (size, alignment, tag), size)

#ifdef BENCH_TRACKS_HEAP
RELEASING(free, (void* block), (block))
RELEASING(_ZdlPv, (void* block), (block))
RELEASING(_ZdaPv, (void* block), (block))
RELEASING(_ZdlPvm, (void* block, size_t size), (block, size))
RELEASING(_ZdaPvm, (void* block, size_t size), (block, size))
RELEASING(_ZdlPvSt11align_val_t, (void* block, size_t alignment), (block, alignment))
RELEASING(_ZdaPvSt11align_val_t, (void* block, size_t alignment), (block, alignment))
RELEASING(_ZdlPvmSt11align_val_t, (void* block, size_t size, size_t alignment), (block, size, alignment))
RELEASING(_ZdaPvmSt11align_val_t, (void* block, size_t size, size_t alignment), (block, size, alignment))
#endif
/* clang-format on */
