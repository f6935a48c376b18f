#pragma once
// Finds the functions that one worker executes, from its start to its exit.

#include "measure/code_fingerprint.hpp"
#include "measure/layout_directory.hpp"

namespace host {

/// Returns the graph of a snapshot's plugin and libraries.
[[nodiscard]] CodeGraph build_snapshot_graph(const Snapshot& snapshot);

/// A temporary directory of trace files, which protocol/trace_file.h describes.
class ExecutionTrace {
 public:
  /// `graph` is that of `snapshot`. `layout` is null if the worker runs the code as it was linked.
  ExecutionTrace(const Workspace& workspace, const Snapshot& snapshot, const LayoutDirectory* layout,
                 std::shared_ptr<const CodeGraph> graph);
  ExecutionTrace(const ExecutionTrace&) = delete;
  ExecutionTrace& operator=(const ExecutionTrace&) = delete;
  ~ExecutionTrace();

  [[nodiscard]] const std::string& get_path() const { return path_; }
  [[nodiscard]] ExecutedCode read() const;

 private:
  [[nodiscard]] std::string get_trace_path(const GraphFile& file) const;

  std::string path_;
  std::shared_ptr<const CodeGraph> graph_;
  std::vector<std::vector<NodeIndex>> traced_nodes_;  // By file, in the order of its trace file.
};

}  // namespace host
