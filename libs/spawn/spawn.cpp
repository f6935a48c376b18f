#include "spawn/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace spawn {
namespace {

/// Owns the arguments of one posix_spawn call.
struct SpawnState {
  SpawnState() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnState(const SpawnState&) = delete;
  SpawnState& operator=(const SpawnState&) = delete;
  ~SpawnState() {
    for (const int descriptor : duplicates) close(descriptor);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
  std::vector<int> duplicates;
};

/// Returns 0, or an errno value.
int add_file_actions(const Options& options, SpawnState& state) {
  constexpr mode_t creation_mode = 0666;
  for (const auto& [target, source] : options.descriptors) {
    int error = 0;
    if (const auto* file = std::get_if<File>(&source)) {
      error = posix_spawn_file_actions_addopen(&state.actions, target, file->path.c_str(), file->flags, creation_mode);
    } else {
      int descriptor = std::get<int>(source);
      // An earlier action would overwrite a source whose number is also a target.
      if (descriptor != target && options.descriptors.contains(descriptor)) {
        descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, options.descriptors.rbegin()->first + 1);
        if (descriptor < 0) return errno;
        state.duplicates.push_back(descriptor);
      }
      error = posix_spawn_file_actions_adddup2(&state.actions, descriptor, target);
    }
    if (error != 0) return error;
  }
  if (options.working_directory.empty()) return 0;
  return posix_spawn_file_actions_addchdir_np(&state.actions, options.working_directory.c_str());
}

void set_attributes(const Options& options, posix_spawnattr_t& attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const int flags = (options.creates_process_group ? POSIX_SPAWN_SETPGROUP : 0) |
                    (options.resets_ignored_signals ? POSIX_SPAWN_SETSIGDEF : 0) |
                    (options.unblocks_signals ? POSIX_SPAWN_SETSIGMASK : 0);
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags));
}

}  // namespace

std::vector<char*> make_exec_array(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn_process(const std::vector<std::string>& arguments, const Options& options,
                    const std::string& error_prefix) {
  SpawnState state;
  set_attributes(options, state.attributes);
  int error = add_file_actions(options, state);
  pid_t pid = 0;
  if (error == 0) {
    error = posix_spawnp(&pid, arguments.at(0).c_str(), &state.actions, &state.attributes,
                         make_exec_array(arguments).data(),
                         options.environment.empty() ? environ : make_exec_array(options.environment).data());
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), error_prefix);
  return pid;
}

}  // namespace spawn
