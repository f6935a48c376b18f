#pragma once
/* The worker interposes the C library's functions that open files and start programs, so that the host learns of inputs
 * whose paths only the scenario's code knows. measure/dependencies.hpp describes the log. */

#ifdef __cplusplus
extern "C" {
#endif

/* Appends the records so far to the dependency log. Until then they stay in memory, so timed work does no extra I/O. */
void write_file_log(void);

/* Records a file that a descendant opens with the `flags` of `open`. */
void log_opened_file(const char* path, int flags);

/* Returns 1 if a record has been dropped. */
int is_file_log_full(void);

/* Returns 1 if a file has been opened for writing, other than one in /dev or /proc. */
int has_written_files(void);

/* Returns 1 if this process has called `socket`. */
int has_created_socket(void);

#ifdef __cplusplus
}
#endif
