#pragma once
// Where a session's commands run: a directory under a plain process, or a container.

#include <memory>
#include <string>
#include <vector>

#include "process/child_process.hpp"

namespace runtime {

/// A session's private files, which are removed with this object. A checkpoint of one kind restores into the other.
class Workspace {
 public:
  virtual ~Workspace() = default;

  /// Runs a command among the files, and returns its output.
  std::string run(std::vector<std::string> arguments) const;
  /// Writes the files to a tar archive, which is durable on return.
  void checkpoint(const std::string& archive) const;
  void unpack(const std::string& archive) const;

 private:
  /// A command that runs `arguments` among the files.
  [[nodiscard]] virtual process::Command inside(std::vector<std::string> arguments) const = 0;
};

struct ExecutionHost {
  std::string directory;  ///< Holds the workspaces of plain processes.
  std::string engine;     ///< The docker or podman command; empty for plain processes.
  std::string image;      ///< Needs sh, cat, mkdir, tail and tar.
  std::string scope;      ///< Labels each container, so that those of a killed worker can be found.

  /// An empty workspace. `name` is new in the scope, and fit for a file or container name.
  [[nodiscard]] std::unique_ptr<Workspace> provision(const std::string& name) const;
  [[nodiscard]] std::unique_ptr<Workspace> restore(const std::string& name, const std::string& archive) const;
  /// Removes every container of the scope.
  void remove_containers() const;
};

}  // namespace runtime
