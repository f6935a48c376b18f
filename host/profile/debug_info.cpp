#include "profile/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <filesystem>
#include <map>

#include "binary/functions.hpp"
#include "profile/function_name.hpp"

namespace host {

struct DieRange {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  Dwarf_Die die{};
};

namespace {

constexpr int max_die_depth = 256;

// The linker puts the code that it has discarded at address 0.
void add_die_ranges(Dwarf_Die die, std::vector<DieRange>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t offset = 0; (offset = dwarf_ranges(&die, offset, &base, &start, &end)) > 0;) {
    if (start != 0 && end > start) ranges.push_back({start, end - start, die});
  }
}

void add_subprogram_ranges(Dwarf_Die parent, std::vector<DieRange>& ranges, int depth) {
  Dwarf_Die child;
  if (depth > max_die_depth || dwarf_child(&parent, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) add_die_ranges(child, ranges);
    if (tag != DW_TAG_inlined_subroutine) add_subprogram_ranges(child, ranges, depth + 1);
  } while (dwarf_siblingof(&child, &child) == 0);
}

/// Replaces `scope` by its inlined function or block that contains `address`. Returns false if it has none.
bool enter_scope(Dwarf_Die& scope, std::uint64_t address) {
  Dwarf_Die child;
  if (dwarf_child(&scope, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) && dwarf_haspc(&child, address) > 0) {
      scope = child;
      return true;
    }
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

const char* read_die_string(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

int read_die_line(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word line = 0;
  return dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &line) == 0 ? static_cast<int>(line) : 0;
}

std::string make_source_path(Dwarf_Die unit, const char* path) {
  if (path == nullptr) return "";
  const char* directory = read_die_string(unit, DW_AT_comp_dir);
  return (std::filesystem::path(directory != nullptr ? directory : "") / path).lexically_normal();
}

// dwarf_decl_file rejects the index 0, which is valid since DWARF 5.
std::string read_die_file(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &index) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return "";
  return make_source_path(unit, dwarf_filesrc(files, index, nullptr, nullptr));
}

SourceFunction describe_function(Dwarf_Die die) {
  const char* name = nullptr;
  for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (name == nullptr) name = read_die_string(die, attribute);
  }
  return {name != nullptr ? simplify_function_name(name) : "", read_die_file(die, DW_AT_decl_file),
          read_die_line(die, DW_AT_decl_line)};
}

/// Sets the position from the call of the inlined `callee` or, if that is null, from the line table.
void set_position(SourceFunction& function, Dwarf_Die unit, const Dwarf_Die* callee, std::uint64_t address) {
  Dwarf_Line* line = callee == nullptr ? dwarf_getsrc_die(&unit, address) : nullptr;
  if (callee != nullptr) function.current_line = read_die_line(*callee, DW_AT_call_line);
  if (line != nullptr) dwarf_lineno(line, &function.current_line);
  if (!function.file.empty()) return;
  function.file = callee != nullptr ? read_die_file(*callee, DW_AT_call_file)
                                    : make_source_path(unit, dwarf_linesrc(line, nullptr, nullptr));
  function.line = function.current_line;
}

}  // namespace

struct DebugInfo::State {
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf;
  std::vector<DieRange> units;
  std::map<const void*, std::vector<DieRange>> subprograms;  // By unit.
  std::map<const void*, SourceFunction> functions;           // By entry.
};

// The units' own ranges are read, because Clang writes no .debug_aranges.
DebugInfo::DebugInfo(const ElfHandle& file)
    : state_(new State{
          {file.get() != nullptr ? dwarf_begin_elf(file.get(), DWARF_C_READ, nullptr) : nullptr, &dwarf_end}}) {
  Dwarf_Die unit;
  for (Dwarf_CU* current = nullptr;
       dwarf_get_units(state_->dwarf.get(), current, &current, nullptr, nullptr, &unit, nullptr) == 0;)
    add_die_ranges(unit, state_->units);
  std::ranges::stable_sort(state_->units, {}, &DieRange::address);
}

DebugInfo::~DebugInfo() = default;

bool DebugInfo::has_units() const {
  return !state_->units.empty();
}

std::vector<SourceFunction> DebugInfo::find_functions(std::uint64_t address) {
  const DieRange* unit = find_containing(state_->units, address);
  if (unit == nullptr) return {};
  const auto [subprograms, is_new_unit] = state_->subprograms.try_emplace(unit->die.addr);
  if (is_new_unit) {
    add_subprogram_ranges(unit->die, subprograms->second, 0);
    std::ranges::stable_sort(subprograms->second, {}, &DieRange::address);
  }
  const DieRange* subprogram = find_containing(subprograms->second, address);
  if (subprogram == nullptr) return {};

  std::vector<Dwarf_Die> chain{subprogram->die};
  Dwarf_Die scope = subprogram->die;
  for (int depth = 0; depth < max_die_depth && enter_scope(scope, address); ++depth) {
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) chain.push_back(scope);
  }
  std::vector<SourceFunction> functions;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    const auto [entry, is_new] = state_->functions.try_emplace(chain[index].addr);
    if (is_new) entry->second = describe_function(chain[index]);
    set_position(functions.emplace_back(entry->second), unit->die,
                 index + 1 < chain.size() ? &chain[index + 1] : nullptr, address);
  }
  return functions;
}

}  // namespace host
