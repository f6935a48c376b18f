#include "binary/code_graph.hpp"

#include <array>
#include <boost/core/demangle.hpp>
#include <cctype>
#include <map>
#include <set>
#include <stdexcept>

#include "binary/data_extents.hpp"

namespace host {
namespace {

constexpr std::uint64_t pointer_bytes = 8;

/// A field that the run-time linker fills.
struct DynamicRelocation {
  std::uint64_t address = 0;
  std::uint64_t type = 0;
  std::int64_t addend = 0;
  std::string_view symbol;

  [[nodiscard]] bool is_relative() const { return type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE; }
};

/// The references by name, which may lead into another file.
struct SymbolLinks {
  std::multimap<std::string_view, CodeEdge> definitions;
  std::vector<std::pair<NodeIndex, std::string_view>> uses;
};

bool takes_scenario_context(std::string_view symbol) {
  static constexpr std::array context_types{"bench_context*", "bench::State&",     "bench::Trial&",
                                            "bench::User&",   "bench::AsyncLoad&", "benchmark::State&"};
  if (symbol.find("bench") == std::string_view::npos) return false;  // Demangling is slow.
  const std::string name = boost::core::demangle(std::string(symbol).c_str());
  const std::string_view signature = std::string_view(name).substr(0, name.rfind(')'));
  return std::ranges::any_of(context_types, [&](const char* type) { return signature.ends_with(type); });
}

class FileGraphBuilder {
 public:
  FileGraphBuilder(const ElfImage& image, CodeGraph& graph, std::string_view ignored_text)
      : image_(image),
        graph_(graph),
        ignored_text_(ignored_text),
        first_node_(static_cast<NodeIndex>(graph.nodes.size())) {}

  /// Adds the nodes of the graph's last file. Returns false if its relocations cannot be followed.
  bool build(SymbolLinks& links) {
    if (!read_sections()) return false;
    std::vector<std::uint64_t> targets;
    for (const Function& function : functions_) {
      add_node(function.is_decoded ? CodeNode::Kind::function : CodeNode::Kind::undecoded_function, function.address);
      for (const RelativeOperand& operand : function.operands) targets.push_back(operand.target);
    }
    for (const DynamicRelocation& relocation : relocations_) {
      if (relocation.is_relative()) targets.push_back(static_cast<std::uint64_t>(relocation.addend));
    }
    extents_.emplace(image_, std::move(targets));
    for (const Function& function : functions_) fill_function(function);
    classify_functions();
    add_thread_local_data();
    for (const auto& [name, address] : exports_) links_.definitions.emplace(name, make_edge(address, 0));
    while (!pending_data_.empty()) {
      const auto [node, extent] = pending_data_.back();
      pending_data_.pop_back();
      fill_data(node, extent);
    }
    links.definitions.merge(links_.definitions);
    links.uses.insert(links.uses.end(), links_.uses.begin(), links_.uses.end());
    return true;
  }

 private:
  bool read_sections() {
    constexpr std::uint32_t packed_relocations_type = 19;  // SHT_RELR
    for (const Elf64_Shdr& section : image_.get_sections()) {
      if (section.sh_type == packed_relocations_type) return false;
      if ((section.sh_flags & SHF_ALLOC) == 0) continue;
      if ((section.sh_flags & SHF_EXECINSTR) != 0 && !is_linkage_table(section))
        std::ranges::move(decode_functions(image_, section), std::back_inserter(functions_));
      if (section.sh_type == SHT_RELA) read_relocations(section);
      if (section.sh_type != SHT_DYNSYM) continue;
      for (const Elf64_Sym& symbol : image_.read_entries<Elf64_Sym>(section)) {
        if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) != STT_TLS)
          exports_.emplace_back(image_.read_string(section.sh_link, symbol.st_name), symbol.st_value);
      }
    }
    std::ranges::stable_sort(functions_, {}, &Function::address);
    std::ranges::stable_sort(relocations_, {}, &DynamicRelocation::address);
    return std::ranges::none_of(relocations_, [this](const DynamicRelocation& relocation) {
      return find_containing(functions_, relocation.address) != nullptr;
    });
  }

  [[nodiscard]] bool is_linkage_table(const Elf64_Shdr& section) const {
    return image_.get_name(section).starts_with(".plt") || image_.get_name(section) == ".iplt";
  }

  void read_relocations(const Elf64_Shdr& section) {
    const Elf64_Shdr& table = image_.get_sections().at(section.sh_link);
    const auto symbols = image_.read_entries<Elf64_Sym>(table);
    for (const Elf64_Rela& entry : image_.read_entries<Elf64_Rela>(section)) {
      const std::size_t symbol = ELF64_R_SYM(entry.r_info);
      if (ELF64_R_TYPE(entry.r_info) == R_X86_64_NONE) continue;
      relocations_.push_back({entry.r_offset, ELF64_R_TYPE(entry.r_info), entry.r_addend,
                              symbol != 0 ? image_.read_string(table.sh_link, symbols.at(symbol).st_name) : ""});
    }
  }

  NodeIndex add_node(CodeNode::Kind kind, std::uint64_t address) {
    graph_.nodes.push_back({kind, static_cast<std::uint32_t>(graph_.files.size() - 1), address});
    return static_cast<NodeIndex>(graph_.nodes.size() - 1);
  }

  [[nodiscard]] NodeIndex get_node(const Function& function) const {
    return first_node_ + static_cast<NodeIndex>(&function - functions_.data());
  }

  /// Returns the address of the slot through which the stub at `address` jumps; 0 if that is no stub.
  [[nodiscard]] std::uint64_t find_stub_slot(std::uint64_t address) const {
    constexpr std::size_t max_prefix_bytes = 5;  // endbr64 and bnd
    constexpr std::string_view indirect_jump = "\xFF\x25";
    const Elf64_Shdr* section = image_.find_section(address);
    if (section == nullptr || (section->sh_flags & SHF_EXECINSTR) == 0) return 0;
    const std::string_view stub = image_.read_from(address);
    const std::size_t prefix_bytes = stub.substr(0, max_prefix_bytes + indirect_jump.size()).find(indirect_jump);
    if (prefix_bytes == std::string_view::npos) throw std::out_of_range("a linkage table has an unknown format");
    const std::size_t field = prefix_bytes + indirect_jump.size();
    return address + field + sizeof(std::int32_t) + read_elf_value<std::int32_t>(stub, field);
  }

  CodeEdge make_edge(std::uint64_t address, std::uint64_t access_bytes) {
    if (const Function* function = find_containing(functions_, address))
      return {get_node(*function), static_cast<std::int64_t>(address - function->address)};
    if (const std::uint64_t slot = find_stub_slot(address)) {
      address = slot;
      access_bytes = pointer_bytes;
    }
    const DataExtent extent = extents_->find_extent(address, access_bytes);
    const auto [entry, is_new] = data_nodes_.try_emplace({extent.address, extent.size_bytes});
    if (is_new) {
      entry->second = add_node(CodeNode::Kind::data, extent.address);
      pending_data_.emplace_back(entry->second, extent);
    }
    return {entry->second, static_cast<std::int64_t>(address - extent.address)};
  }

  void fill_function(const Function& function) {
    std::string bytes(image_.read_from(function.address).substr(0, function.code_bytes));
    std::vector<CodeEdge> edges;
    for (const RelativeOperand& operand : function.operands) {
      bytes.replace(operand.field_address - function.address, operand.field_bytes, operand.field_bytes, '\0');
      edges.emplace_back(make_edge(operand.target, operand.access_bytes)).is_call =
          operand.kind == RelativeOperand::Kind::branch;
      if (operand.min_displacement == operand.max_displacement) continue;
      const DataExtent extent = extents_->find_extent(operand.target, 0);
      for (const std::int64_t displacement : {operand.min_displacement, operand.max_displacement}) {
        const std::uint64_t address = operand.target + displacement;
        const Elf64_Shdr* section = image_.find_section(address);
        const bool is_data = section != nullptr && (section->sh_flags & SHF_EXECINSTR) == 0;
        // An address just past the extent is its end, and no other object.
        if (is_data && address - extent.address > extent.size_bytes) edges.push_back(make_edge(address, 0));
      }
    }
    CodeNode& node = graph_.nodes[get_node(function)];
    node.hash = std::hash<std::string>()(bytes);
    node.edges = std::move(edges);
    node.is_scenario_entry = takes_scenario_context(function.name);
  }

  /// Determines which functions a trace can observe.
  void classify_functions() {
    constexpr std::uint64_t line_bytes = 64;
    std::set<NodeIndex> entered_past_start;
    for (const Function& function : functions_) {
      for (const CodeEdge& edge : graph_.nodes[get_node(function)].edges) {
        if (edge.offset > 0 && edge.offset < static_cast<std::int64_t>(traced_entry_bytes) && !function.is_fragment())
          entered_past_start.insert(edge.target);
      }
    }
    GraphFile& file = graph_.files.back();
    for (const Function& function : functions_) {
      const NodeIndex index = get_node(function);
      // A store is atomic only within a cache line. A layout keeps an address modulo 16.
      const bool is_atomic = function.address % (line_bytes / 4) + traced_entry_bytes <= line_bytes / 4;
      const bool is_last = &function == &functions_.back();
      const std::uint64_t available_bytes = is_last ? function.size_bytes : (&function)[1].address - function.address;
      if (function.is_fragment() && function.is_decoded) {
        graph_.nodes[index].kind = CodeNode::Kind::fragment;
      } else if (is_atomic && available_bytes >= traced_entry_bytes && !function.name.empty() &&
                 !function.is_fragment() && !entered_past_start.contains(index)) {
        file.traceable_nodes.push_back(index);
      } else {
        file.root_nodes.push_back(index);
      }
    }
  }

  /// Code reaches thread-local data by offsets, so all of it counts.
  void add_thread_local_data() {
    for (const Elf64_Shdr& section : image_.get_sections()) {
      if ((section.sh_flags & SHF_TLS) == 0 || section.sh_type == SHT_NOBITS) continue;
      const NodeIndex node =
          graph_.files.back().root_nodes.emplace_back(add_node(CodeNode::Kind::data, section.sh_addr));
      hash_data(node, {section.sh_addr, section.sh_size, ".tdata"},
                std::string(slice_bytes(image_.get_content(), section.sh_offset, section.sh_size)), {});
    }
  }

  /// Replaces the entries of a jump table by edges, and adds an edge for each entry of a table of offsets to strings.
  std::vector<CodeEdge> extract_relative_entries(std::uint64_t address, std::string& bytes) {
    constexpr std::size_t entry_bytes = sizeof(std::int32_t);
    const auto get_target = [&](std::size_t offset) { return address + read_elf_value<std::int32_t>(bytes, offset); };
    std::vector<CodeEdge> edges;
    if (address % entry_bytes != 0) return edges;
    for (std::size_t offset = 0; offset + entry_bytes <= bytes.size(); offset += entry_bytes) {
      if (find_containing(functions_, get_target(offset)) == nullptr) break;
      edges.push_back(make_edge(get_target(offset), 0));
      bytes.replace(offset, entry_bytes, entry_bytes, '\0');
    }
    if (!edges.empty()) return edges;
    std::vector<std::uint64_t> strings;
    for (std::size_t offset = 0; offset + entry_bytes <= bytes.size(); offset += entry_bytes) {
      const std::uint64_t target = get_target(offset);
      if (target == address) continue;  // Padding.
      if (target - address < bytes.size() || image_.find_section(target) != image_.find_section(address)) return edges;
      strings.push_back(target);
    }
    const auto starts_string = [this](std::uint64_t target) {
      const std::string_view text = image_.read_from(target - 1).substr(0, 2);
      return text.size() == 2 && text[0] == '\0' && std::isprint(static_cast<unsigned char>(text[1])) != 0;
    };
    // A table of small numbers also points into its section, but hardly ever at two strings.
    if (std::ranges::count_if(strings, starts_string) < 2) return edges;
    for (const std::uint64_t target : strings) edges.push_back(make_edge(target, 0));
    return edges;
  }

  void fill_data(NodeIndex node, const DataExtent& extent) {
    std::string bytes(image_.read_from(extent.address).substr(0, extent.size_bytes));
    std::vector<CodeEdge> edges;
    if (extent.name.empty()) edges = extract_relative_entries(extent.address, bytes);
    hash_data(node, extent, std::move(bytes), std::move(edges));
  }

  void hash_data(NodeIndex node, const DataExtent& extent, std::string bytes, std::vector<CodeEdge> edges) {
    std::string description = extent.name.empty() ? "" : std::to_string(extent.size_bytes);
    for (auto relocation = std::ranges::lower_bound(relocations_, extent.address, {}, &DynamicRelocation::address);
         relocation != relocations_.end() && relocation->address - extent.address < extent.size_bytes; ++relocation) {
      const std::uint64_t offset = relocation->address - extent.address;
      if (offset + pointer_bytes <= bytes.size()) bytes.replace(offset, pointer_bytes, pointer_bytes, '\0');
      description += ' ' + std::to_string(offset) + ':' + std::to_string(relocation->type);
      if (relocation->is_relative()) {
        edges.push_back(make_edge(static_cast<std::uint64_t>(relocation->addend), 0));
      } else {
        description.append(relocation->symbol).append(std::to_string(relocation->addend));
        links_.uses.emplace_back(node, relocation->symbol);
      }
    }
    for (std::size_t at = 0; !ignored_text_.empty() && (at = bytes.find(ignored_text_, at)) != std::string::npos;)
      bytes.replace(at, ignored_text_.size(), ignored_text_.size(), '\0');
    bytes.erase(bytes.find_last_not_of('\0') + 1);  // The padding depends on the next object.
    graph_.nodes[node].hash = std::hash<std::string>()(bytes + '\0' + description);
    graph_.nodes[node].edges = std::move(edges);
  }

  const ElfImage& image_;
  CodeGraph& graph_;
  std::string_view ignored_text_;
  NodeIndex first_node_;  // The functions' nodes come first, in the order of `functions_`.
  std::vector<Function> functions_;
  std::vector<DynamicRelocation> relocations_;
  std::vector<std::pair<std::string_view, std::uint64_t>> exports_;
  std::optional<DataExtents> extents_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, NodeIndex> data_nodes_;
  std::vector<std::pair<NodeIndex, DataExtent>> pending_data_;
  SymbolLinks links_;
};

bool add_file_nodes(const GraphSource& source, CodeGraph& graph, std::string_view ignored_text,
                    SymbolLinks& links) try {
  const auto image = ElfImage::open(source.content);
  return image && image->get_header().e_type == ET_DYN && FileGraphBuilder(*image, graph, ignored_text).build(links);
} catch (const std::out_of_range&) {
  return false;
}

}  // namespace

CodeGraph build_code_graph(const std::vector<GraphSource>& sources, std::string_view ignored_text) {
  CodeGraph graph;
  SymbolLinks links;
  for (const GraphSource& source : sources) {
    const std::size_t node_count = graph.nodes.size();
    graph.files.push_back({source.path});
    if (add_file_nodes(source, graph, ignored_text, links)) continue;
    graph.files.pop_back();
    graph.nodes.resize(node_count);
  }
  for (const auto& [node, symbol] : links.uses) {
    for (auto [definition, end] = links.definitions.equal_range(symbol); definition != end; ++definition)
      graph.nodes[node].edges.push_back(definition->second);
  }
  return graph;
}

}  // namespace host
