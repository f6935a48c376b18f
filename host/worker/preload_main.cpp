// The entry point of the worker within a program. It takes the program's start-up before the static constructors, and
// replaces its `main`, which the plugin's entry point calls in turn.

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "protocol/child_variables.hpp"
#include "protocol/messages.hpp"
#include "worker/program.hpp"
#include "worker/serve.hpp"

using Main = int (*)(int, char**, char**);

extern "C" [[gnu::visibility("default")]] int __libc_start_main(Main main_function, int argc, char** argv, Main init,
                                                                void (*fini)(), void (*rtld_fini)(), void* stack_end) {
  using namespace host::worker;
  // Valgrind follows an `exec` through its launcher, which has the program's environment.
  const char* program = std::getenv(host::protocol::program_variable);
  const bool is_plugin = program != nullptr && argc > 0 && std::string_view(program) == argv[0];
  if (const char* socket_text = std::getenv(socket_variable); socket_text != nullptr && is_plugin) {
    const int socket = std::stoi(socket_text);
    for (const int descriptor : {host::protocol::worker_descriptor, socket}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    close(host::protocol::preload_descriptor);
    receive_start_request(std::getenv(scratch_variable), socket);
    for (const char* name : {socket_variable, scratch_variable, host::protocol::program_variable}) unsetenv(name);
    main_function = [](int, char**, char**) -> int { run_plugin(PluginKind::program); };
  }
  const auto next = reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
  return next(main_function, argc, argv, init, fini, rtld_fini, stack_end);
}
