#pragma once
// Logs the files that statically linked programs open. Such a program ignores a preloaded library, so the kernel
// reports its system calls instead.

namespace host::worker {

/// From here on, logs what the programs that this thread starts open for reading. Returns false if the kernel does not
/// allow seccomp notifications.
[[nodiscard]] bool start_open_monitor();

}  // namespace host::worker
