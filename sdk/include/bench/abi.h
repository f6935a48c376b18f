/* The C interface between a plugin and bench-host's worker process.
 *
 * A plugin exports one function, bench_plugin_entry. Tables start with their size and only ever grow at the end, so
 * each side can tell what the other knows. Strings are UTF-8 and end with NUL. A string that the plugin passes is
 * copied before the call returns; one that the worker returns lives until the process ends. No exception or longjmp
 * may cross a call in either direction. */
#ifndef BENCH_ABI_H
#define BENCH_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_ABI_VERSION 1

enum bench_shape { BENCH_SHAPE_LOOP, BENCH_SHAPE_TRIAL, BENCH_SHAPE_LOAD, BENCH_SHAPE_ASYNC_LOAD };
enum bench_better { BENCH_LOWER_IS_BETTER, BENCH_HIGHER_IS_BETTER };

enum bench_metric_kind {
  BENCH_METRIC_NOISY, /* compared through an interval */
  BENCH_METRIC_EXACT, /* any worsening regresses; the worst round counts */
  BENCH_METRIC_INFO,  /* shown, never compared */
  BENCH_METRIC_RATE   /* the value is an amount per operation; the host shows it per second */
};

enum bench_note_kind {
  BENCH_NOTE_FACT,        /* part of the workload's identity */
  BENCH_NOTE_ENVIRONMENT, /* recorded only */
  BENCH_NOTE_PARAM,       /* the value that a parameter was read as, or its default */
  BENCH_NOTE_WARNING,     /* the value is shown beside the result; one is kept for each name */
  BENCH_NOTE_RECEIPT,     /* kept with this round alone */
  BENCH_NOTE_UNARCHIVED   /* the value names what is measured, which is none of the plugin's files or libraries */
};

enum bench_stop_kind {
  BENCH_STOP_SKIP,     /* the scenario cannot run here */
  BENCH_STOP_ERROR,    /* it could not be measured */
  BENCH_STOP_BAD_PARAM /* the user's input is wrong */
};

enum bench_value_kind {
  BENCH_VALUE_NULL,
  BENCH_VALUE_BOOL,
  BENCH_VALUE_NUMBER,
  BENCH_VALUE_TEXT,
  BENCH_VALUE_LIST,
  BENCH_VALUE_MAP
};

/* The ways in which a scalar can be read, besides as text. */
enum bench_readable { BENCH_AS_BOOL = 1, BENCH_AS_INTEGER = 2, BENCH_AS_NUMBER = 4, BENCH_AS_DURATION = 8 };

enum bench_build_trait { BENCH_BUILT_UNOPTIMISED = 1, BENCH_BUILT_WITH_SANITIZER = 2 };

/* A parameter, or a part of one. The worker owns it. */
typedef struct bench_value {
  uint32_t kind;     /* bench_value_kind */
  uint32_t readable; /* bench_readable bits */
  const char* text;  /* a scalar, or a tree from the command line, as the user typed it */
  size_t length;     /* of text, which may hold NUL */
  int64_t integer;   /* with BENCH_AS_INTEGER; 0 or 1 with BENCH_AS_BOOL */
  double number;     /* with BENCH_AS_NUMBER */
  double duration_ns;
  size_t count; /* of items */
  const struct bench_value* const* items;
  const char* key;       /* its name in the map that holds it, or the parameter's name */
  const char* json;      /* the value as JSON */
  const char* directory; /* what a relative path in it is relative to */
} bench_value;

/* What the config's `load` asks of this process. The worker owns it. */
typedef struct bench_load_plan {
  uint32_t size;
  uint32_t users;
  int has_rate;              /* 0 for a closed loop */
  int64_t warmup_ns;         /* precedes the measurement */
  int64_t total_duration_ns; /* of the measurement, before it is divided among the rounds */
} bench_load_plan;

/* One running scenario; in a threaded loop or a load, one of its threads. */
typedef struct bench_context bench_context;

struct bench_plugin;

/* The worker's functions. loop, next, start and stop belong to the thread that was given the context; the others may
 * be called from any thread. */
typedef struct bench_host {
  uint32_t size;
  const char* files_directory; /* the plugin's declared files */

  /* A loop is: loop(); while ((n = next()) != 0) { start(); n operations; stop(); }
   * With `prepares_inputs`, counts stay small enough to make that many inputs between next and start.
   * next may wait for the scenario's turn. stop and start may also bracket untimed work inside a batch.
   * A trial is timed as a whole unless it calls start and stop itself. */
  void (*loop)(bench_context*, int prepares_inputs);
  uint64_t (*next)(bench_context*);
  void (*start)(bench_context*);
  void (*stop)(bench_context*);

  /* NULL when the parameter is not set. Either way it counts as read. */
  const bench_value* (*param)(bench_context*, const char* name);
  void (*note)(bench_context*, uint32_t kind, const char* name, const char* value);
  /* `detail` is shown with a failure, and may be NULL. */
  void (*check)(bench_context*, const char* name, int passed, const char* detail);
  void (*metric)(bench_context*, const char* name, double value, const char* unit, uint32_t better, uint32_t kind);
  void (*outcome)(bench_context*, const char* name, int succeeded);
  /* One duration of a named series. `start_ns` is a reading of now_ns, or negative when unknown. */
  void (*record)(bench_context*, const char* series, int64_t start_ns, int64_t duration_ns);
  int64_t (*now_ns)(void); /* CLOCK_MONOTONIC */
  /* Ends the scenario: next returns 0 from here on, and the plugin should return. `param` may be NULL. */
  void (*give_up)(bench_context*, uint32_t kind, const char* reason, const char* param);

  /* Counts this scenario's processes from 0; both sides of a pair see the same number. */
  uint64_t (*round)(bench_context*);
  /* An empty directory that is removed after this process, however it ends. */
  const char* (*scratch_directory)(bench_context*);
  /* A directory that `build` fills once per run and build. `build` returns 0 on success; otherwise this returns NULL.
   */
  const char* (*fixture)(bench_context*, const char* name, int (*build)(void* data, const char* directory), void* data);
  /* A command (NULL ends the words) to run after this process and its descendants have ended, however they end. */
  void (*cleanup)(bench_context*, const char* const* argv);

  /* This context's index among the threads or users that run the scenario at once. */
  uint32_t (*thread_index)(bench_context*);
  uint32_t (*thread_count)(bench_context*);
  /* Adds to the current batch a time that the plugin measured itself; the worker's clock is then ignored. */
  void (*manual_time)(bench_context*, double duration_ns);

  /* The rest serves adapters for other frameworks, whose loops must know their length and so run in several passes.
   * All but offer are for loops, and belong to the thread that was given the context. */

  /* How many operations the worker expects to ask for after the current batch. Where it cannot know, it guesses. */
  uint64_t (*ahead)(bench_context*);
  /* Brackets set-up between two passes, so that its time does not count as the cost of making inputs. */
  void (*aside)(bench_context*, int begins);
  /* Waits until each of the scenario's threads has called it, or has returned. */
  void (*meet)(bench_context*);
  /* The current batch of n stands for this many operations. Call it before next. */
  void (*weigh)(bench_context*, uint64_t operations);
  /* The mean duration of the operations that this thread has timed; NaN if there are none. */
  double (*operation_ns)(bench_context*);
  /* Called inside bench_plugin_entry, with scenarios whose data lives only during this call. If the one to be measured
   * is among them, it runs now. The entry's own table must list them again. */
  void (*offer)(const struct bench_plugin*);

  /* For a load's user, about the operation under way: when it was due, as a reading of now_ns; and whether it counts,
   * which it does after the warm-up. */
  int64_t (*intended_start_ns)(bench_context*);
  int (*is_counted)(bench_context*);

  /* The result fails if the metric or outcome is below `minimum`, unless the config has a budget for it. */
  void (*default_minimum)(bench_context*, const char* metric, double minimum);

  /* Hides the credentials in a JSON value, which are found as in parameters, from the history and from all output.
   * For input that is not a parameter. Call it before the value is used, and outside a loop. */
  void (*hide_credentials)(bench_context*, const char* json);

  /* One case's share of an exact metric, such as a query's recall. The worst value of each case is kept, and a
   * comparison names the cases that became worse. */
  void (*case_metric)(bench_context*, const char* metric, const char* case_name, double value, uint32_t better);

  /* For a load's user: the operation under way has failed, so it is left out of latency and throughput. */
  void (*fail_operation)(bench_context*);

  /* An asynchronous load runs all its users on the one thread that was given the context:
   *   begin_load(); any number of { next_operation(); end_operation(); }, overlapping between users; next().
   * Times are readings of now_ns. */
  const bench_load_plan* (*load_plan)(bench_context*);
  /* Starts the schedule, and returns the end of the warm-up: operations that are due earlier do not count.
   * With `is_undivided`, this process measures for total_duration_ns, and not for its round's share. */
  int64_t (*begin_load)(bench_context*, int is_undivided);
  /* Gives an idle user an operation, and returns when it is due: now in a closed loop, and otherwise at the next time
   * on the schedule, which may have passed. Returns a negative number if this user has no more. */
  int64_t (*next_operation)(bench_context*, uint32_t user);
  void (*end_operation)(bench_context*, uint32_t user, int succeeded);
  /* Marks an interval, such as a fault, on a load's timeline. */
  void (*mark)(bench_context*, const char* name, int64_t start_ns, int64_t duration_ns);

  /* The name of the only scenario that this process runs, so the entry's table may omit the others. NULL if it must
   * list them all. */
  const char* selected_scenario;
} bench_host;

/* The plugin owns these, and keeps them until the process ends. */
typedef struct bench_scenario {
  uint32_t size;
  uint32_t shape; /* bench_shape */
  const char* name;
  const char* description; /* may be NULL */
  void (*run)(void* data, const bench_host*, bench_context*);
  void* data;
  uint32_t build_traits; /* bench_build_trait bits */
  uint32_t threads;      /* a loop runs on this many threads at once; 0 means 1 */
  uint64_t iterations;   /* each process runs exactly this many of a loop's operations; 0 leaves it to the host */
} bench_scenario;

typedef struct bench_plugin {
  uint32_t size;
  uint32_t abi_version; /* BENCH_ABI_VERSION */
  const char* compiler; /* may be NULL */
  const char* flags;    /* may be NULL */
  const char* error;    /* why the scenarios could not be registered, or NULL */
  size_t scenario_count;
  const bench_scenario* const* scenarios;
} bench_plugin;

/* Called once, on the main thread, after the plugin's static constructors. */
__attribute__((visibility("default"))) const bench_plugin* bench_plugin_entry(const bench_host* host);

#ifdef __cplusplus
}
#endif

#endif
