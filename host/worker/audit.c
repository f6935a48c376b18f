/* A run-time linker audit module (see rtld-audit(7)) that makes code in a snapshot load the snapshot's libraries.
 * LD_LIBRARY_PATH would not do: an RPATH, or a dependency named by its path, still finds the live library.
 * It also logs the libraries that are loaded from elsewhere; measure/dependencies.hpp describes the log. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "worker/entry_tracing.h"

unsigned int la_version(unsigned int version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static const char* get_path(const struct link_map* object) {
  static char program[PATH_MAX];
  return *object->l_name == '\0' && readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program
                                                                                                : object->l_name;
}

static int is_in_snapshot(const struct link_map* object, const char* snapshot) {
  return strncmp(get_path(object), snapshot, strlen(snapshot)) == 0;
}

static int is_in_preload(const char* name) {
  const char* preloaded = getenv("LD_PRELOAD");
  return preloaded != NULL && strstr(preloaded, name) != NULL;
}

/* A preloaded allocator may need a library that the plugin needs too, and the first request decides which is loaded. */
static int is_preloaded(const struct link_map* object) {
  const char* slash = strrchr(object->l_name, '/');
  return slash != NULL && is_in_preload(slash + 1);
}

/* A snapshot or a layout keeps each library in lib/ under its requested name, with '%' for '/'. */
static char* find_library(const char* directory, const char* name) {
  static char path[PATH_MAX];
  const int length =
      directory != NULL && *directory != '\0' ? snprintf(path, sizeof path, "%s/lib/%s", directory, name) : -1;
  if (length < 0 || length >= (int)sizeof path) return NULL;
  for (char* c = path + length - strlen(name); *c != '\0'; ++c) {
    if (*c == '/') *c = '%';
  }
  return access(path, F_OK) == 0 ? path : NULL;
}

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned int flag) {
  const char* snapshot = getenv("BENCH_SNAPSHOT");
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the cookie is the link map of the requesting object */
  const struct link_map* requester = (const struct link_map*)*cookie;
  if (flag != LA_SER_ORIG || snapshot == NULL) return (char*)name;
  if (!is_in_snapshot(requester, snapshot) && !is_preloaded(requester) && !is_in_preload(name)) return (char*)name;
  char* path = find_library(getenv("BENCH_LAYOUT"), name);
  if (path == NULL) path = find_library(snapshot, name);
  return path != NULL ? path : (char*)name;
}

/* Returns 1 if `path` was passed before, so that a scenario that times dlopen writes the log once. */
static int is_logged(const char* path) {
  enum { capacity = 256 };
  static char* paths[capacity];
  for (int index = 0; index < capacity; ++index) {
    if (paths[index] == NULL) {
      paths[index] = strdup(path);
      return 0;
    }
    if (strcmp(paths[index], path) == 0) return 1;
  }
  return 0;
}

static int has_started; /* Until then, the linker loads what the program is linked with. */

/* NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares the signature */
void la_activity(uintptr_t* cookie, unsigned int flag) {
  (void)cookie;
  if (flag == LA_ACT_CONSISTENT) has_started = 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares the signature */
unsigned int la_objopen(struct link_map* object, Lmid_t name_space, uintptr_t* cookie) {
  (void)name_space;
  (void)cookie;
  const char* snapshot = getenv("BENCH_SNAPSHOT");
  const char* log_path = getenv("BENCH_DEPENDENCY_LOG");
  trace_function_entries(object, get_path(object));
  if (!has_started || snapshot == NULL || log_path == NULL) return 0;
  if (is_in_snapshot(object, snapshot) || is_logged(object->l_name)) return 0;
  char directory[PATH_MAX] = "";
  if (object->l_name[0] != '/' && getcwd(directory, sizeof directory - 1) != NULL) directory[strlen(directory)] = '/';
  const struct iovec record[] = {{"library", sizeof "library"},
                                 {directory, strlen(directory)},
                                 {object->l_name, strlen(object->l_name) + 1},
                                 {"", 1}};
  const int log = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (log < 0) return 0;
  if (writev(log, record, sizeof record / sizeof *record) < 0) perror(log_path);
  close(log);
  return 0;
}
