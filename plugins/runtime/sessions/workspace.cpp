#include "runtime/sessions/workspace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

namespace runtime {
namespace {

constexpr const char* scope_label = "bench-host.scope=";

void flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot flush " + path.string());
}

class DirectoryWorkspace final : public Workspace {
 public:
  explicit DirectoryWorkspace(std::string directory) : directory_(std::move(directory)) {
    if (!std::filesystem::create_directories(directory_)) throw std::runtime_error(directory_ + " is already in use");
  }

  ~DirectoryWorkspace() override {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
  }

 private:
  [[nodiscard]] process::Command inside(std::vector<std::string> arguments) const override {
    return {.arguments = std::move(arguments), .working_directory = directory_};
  }

  std::string directory_;
};

class ContainerWorkspace final : public Workspace {
 public:
  // The first process of a container ignores SIGTERM, for which the engine would wait 10 s at removal.
  ContainerWorkspace(const ExecutionHost& host, const std::string& name)
      : engine_(host.engine), container_(host.scope + "-" + name) {
    process::run_command({{engine_, "run", "--detach", "--name", container_, "--label", scope_label + host.scope,
                           "--stop-signal", "KILL", "--entrypoint", "tail", "--", host.image, "-f", "/dev/null"}});
  }

  ~ContainerWorkspace() override {
    try {
      process::run_command({{engine_, "rm", "--force", container_}});
    } catch (const std::exception& error) {
      std::fprintf(stderr, "container %s is left behind: %s\n", container_.c_str(), error.what());
    }
  }

 private:
  [[nodiscard]] process::Command inside(std::vector<std::string> arguments) const override {
    arguments.insert(arguments.begin(), {engine_, "exec", "--interactive", container_, "sh", "-c",
                                         R"(mkdir -p /tmp/workspace && cd /tmp/workspace && exec "$@")", "sh"});
    return {std::move(arguments)};
  }

  std::string engine_;
  std::string container_;
};

/// The first attempt can fail on finding that the container's processes are gone, and records that for the second.
void remove_container(const std::string& engine, const std::string& name) {
  const process::Command remove{{engine, "rm", "--force", name}};
  try {
    process::run_command(remove);
  } catch (const std::runtime_error&) {
    process::run_command(remove);
  }
}

// Podman has no daemon, so its own processes are killed with a worker's. These two finish what they would have done.

/// Without its monitor process, podman forgets a container and leaves the runtime's state and the cgroups behind.
void delete_from_oci_runtime(const std::string& podman, const std::string& id) {
  std::string runtime = process::run_command({{podman, "inspect", "--format", "{{.OCIRuntime}}", id}});
  runtime.erase(runtime.find_last_not_of('\n') + 1);
  try {
    process::run_command({{runtime, "delete", "--force", id}});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s may still know container %s: %s\n", runtime.c_str(), id.c_str(), error.what());
  }
}

/// A container that was killed while it was made or removed has only its storage, with a name and no label.
void remove_half_made(const std::string& podman, const std::string& scope) {
  std::istringstream lines(
      process::run_command({{podman, "ps", "--all", "--external", "--format", "{{lower .State}} {{.Names}}"}}));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("storage " + scope + "-")) remove_container(podman, line.substr(line.find(' ') + 1));
  }
}

}  // namespace

std::string Workspace::run(std::vector<std::string> arguments) const {
  return process::run_command(inside(std::move(arguments)));
}

void Workspace::checkpoint(const std::string& archive) const {
  auto pack = inside({"tar", "-cf", "-", "."});
  pack.output_file = archive;
  process::run_command(pack);
  flush_to_disk(archive);
  flush_to_disk(std::filesystem::absolute(archive).parent_path());
}

void Workspace::unpack(const std::string& archive) const {
  auto extract = inside({"tar", "-xof", "-"});
  extract.input_file = archive;
  process::run_command(extract);
}

std::unique_ptr<Workspace> ExecutionHost::provision(const std::string& name) const {
  if (engine.empty()) return std::make_unique<DirectoryWorkspace>(directory + "/" + name);
  return std::make_unique<ContainerWorkspace>(*this, name);
}

std::unique_ptr<Workspace> ExecutionHost::restore(const std::string& name, const std::string& archive) const {
  auto workspace = provision(name);
  workspace->unpack(archive);
  return workspace;
}

void ExecutionHost::remove_containers() const {
  const bool podman = process::run_command({{engine, "--version"}}).starts_with("podman");
  std::istringstream ids(process::run_command(
      {{engine, "ps", "--all", "--quiet", "--no-trunc", "--filter", "label=" + (scope_label + scope)}}));
  for (std::string id; ids >> id;) {
    if (podman) delete_from_oci_runtime(engine, id);
    remove_container(engine, id);
  }
  if (podman) remove_half_made(engine, scope);
}

}  // namespace runtime
