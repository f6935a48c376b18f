#include <cstdio>
#include <string_view>

#include "worker/supervisor.hpp"
#include "worker/tool.hpp"

int main(int argc, char** argv) {
  const std::string_view role = argc >= 3 ? argv[1] : "";
  if (role == "work") return host::worker::supervise_worker(argv[2], {argv + 3, argv + argc});
  if (role == "serve" && argc == 4) host::worker::serve_under_tool(argv);
  if (role == "run") return host::worker::supervise_command({argv + 2, argv + argc});
  if (role == "guard") return host::worker::guard_directory(argv[2]);
  std::fputs("bench-worker is a part of bench-host, which starts it.\n", stderr);
  return 2;
}
