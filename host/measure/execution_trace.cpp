#include "measure/execution_trace.hpp"

#include <sys/stat.h>

#include <deque>
#include <filesystem>
#include <fstream>

#include "platform/files.hpp"
#include "platform/mapped_file.hpp"
#include "protocol/child_variables.hpp"
#include "protocol/trace_file.h"

namespace host {

CodeGraph build_snapshot_graph(const Snapshot& snapshot) {
  std::deque<MappedFile> mappings;
  std::vector<GraphSource> sources;
  for (const BuildFile& file : snapshot.build.files) {
    if (!snapshot.linkage.is_sanitized && (file.path == snapshot.build.name + ".so" || file.path.starts_with("lib/")))
      sources.push_back({file.path, mappings.emplace_back(snapshot.directory + "/" + file.path).get_content()});
  }
  std::ranges::stable_partition(sources, [](const GraphSource& source) { return !source.path.starts_with("lib/"); });
  return build_code_graph(sources, snapshot.build.launch.get_value(protocol::revision_variable));
}

ExecutionTrace::ExecutionTrace(const Workspace& workspace, const Snapshot& snapshot, const LayoutDirectory* layout,
                               std::shared_ptr<const CodeGraph> graph)
    : path_(workspace.directory() + "/" + workspace.make_unique_name("trace")), graph_(std::move(graph)) {
  std::filesystem::create_directory(path_);
  for (const GraphFile& file : graph_->files) {
    const auto* block_addresses = layout != nullptr ? layout->find_block_addresses(file.path) : nullptr;
    const MovableCode* code = block_addresses != nullptr ? snapshot.linkage.movable_files.at(file.path).get() : nullptr;
    std::vector<std::pair<std::uint64_t, NodeIndex>> entries;
    for (const NodeIndex node : file.traceable_nodes) {
      const std::uint64_t address = graph_->nodes[node].address;
      entries.emplace_back(code != nullptr ? code->translate_address(*block_addresses, address) : address, node);
    }
    std::ranges::sort(entries);
    struct stat status{};
    stat(((code != nullptr ? layout->get_path() : snapshot.directory) + "/" + file.path).c_str(), &status);
    const TraceHeader header{status.st_ino, entries.size()};
    std::string content(reinterpret_cast<const char*>(&header), sizeof header);
    std::vector<NodeIndex>& nodes = traced_nodes_.emplace_back();
    for (const auto& [address, node] : entries) {
      content.append(reinterpret_cast<const char*>(&address), sizeof address);
      nodes.push_back(node);
    }
    if (!(std::ofstream(get_trace_path(file), std::ios::binary) << content.append(entries.size(), '\0') << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write " + get_trace_path(file));
  }
}

ExecutionTrace::~ExecutionTrace() {
  std::error_code ignored_error;
  std::filesystem::remove_all(path_, ignored_error);
}

std::string ExecutionTrace::get_trace_path(const GraphFile& file) const {
  return path_ / std::filesystem::path(file.path).filename();
}

ExecutedCode ExecutionTrace::read() const {
  ExecutedCode executed{graph_, NodeSet(graph_->nodes.size())};
  for (std::size_t index = 0; index < graph_->files.size(); ++index) {
    const GraphFile& file = graph_->files[index];
    const std::string content = read_file(get_trace_path(file));
    if (read_elf_value<TraceHeader>(content, 0).is_installed == 0) continue;
    executed.traced_files.push_back(file.path);
    const std::vector<NodeIndex>& nodes = traced_nodes_[index];
    for (std::size_t position = 0; position < nodes.size(); ++position)
      executed.nodes[nodes[position]] = content.at(content.size() - nodes.size() + position) != 0;
    for (const NodeIndex node : file.root_nodes) executed.nodes[node] = true;
  }
  return executed;
}

}  // namespace host
