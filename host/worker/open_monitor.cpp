#include "worker/open_monitor.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <filesystem>
#include <future>
#include <thread>

#include "worker/file_log.h"

namespace host::worker {
namespace {

#if defined(SYS_open)
constexpr int open_call = SYS_open;
#else
constexpr int open_call = SYS_openat;
#endif

/// Returns the descriptor on which the notifications arrive; negative on failure.
int install_open_filter() {
  std::array<sock_filter, 5> instructions{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                           {BPF_JMP | BPF_JEQ | BPF_K, 2, 0, SYS_openat},
                                           {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, open_call},
                                           {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
                                           {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF}}};
  const sock_fprog program{instructions.size(), instructions.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                  SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program));
}

void log_open_call(const seccomp_notif& call) {
  const bool has_directory = call.data.nr == SYS_openat;
  const int directory = has_directory ? static_cast<int>(call.data.args[0]) : AT_FDCWD;
  const auto flags = static_cast<int>(call.data.args[has_directory ? 2 : 1]);
  std::array<char, PATH_MAX + 1> name{};
  const iovec local{name.data(), PATH_MAX};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process
  const iovec remote{reinterpret_cast<void*>(call.data.args[has_directory ? 1 : 0]), PATH_MAX};
  if (process_vm_readv(static_cast<pid_t>(call.pid), &local, 1, &remote, 1, 0) <= 0) return;

  const std::string link =
      "/proc/" + std::to_string(call.pid) + (directory == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(directory));
  std::error_code error;
  const std::filesystem::path path = std::filesystem::read_symlink(link, error) / name.data();
  if (std::filesystem::is_regular_file(path, error)) log_opened_file(path.c_str(), flags);
}

void serve_notifications(std::future<int> pending_listener) {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  for (const int listener = pending_listener.get(); listener >= 0;) {
    seccomp_notif call{};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
      if (errno == EINTR || errno == ENOENT) continue;  // ENOENT: the caller was killed.
      return;
    }
    if (call.pid != static_cast<std::uint32_t>(getpid())) log_open_call(call);
    seccomp_notif_resp response{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
  }
}

}  // namespace

bool start_open_monitor() {
  std::promise<int> promise;
  std::thread(serve_notifications, promise.get_future()).detach();  // It starts first, so it is not filtered.
  const int listener = install_open_filter();
  promise.set_value(listener);
  return listener >= 0;
}

}  // namespace host::worker
