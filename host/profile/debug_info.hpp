#pragma once
// The functions, inlined ones included, that DWARF gives for an address.

#include <vector>

#include "profile/elf_handle.hpp"

namespace host {

struct SourceFunction {
  std::string name;      ///< Qualified if the compiler recorded a linkage name.
  std::string file;      ///< Empty if it is unknown.
  int line = 0;          ///< Of its definition or, if the compiler recorded none, `current_line`.
  int current_line = 0;  ///< Of the address, or of the call of the function that is inlined there.
};

/// A view of a file, which must outlive it. It leaves out whatever is damaged.
class DebugInfo {
 public:
  explicit DebugInfo(const ElfHandle& file);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  /// Returns false if the file describes no code.
  [[nodiscard]] bool has_units() const;

  /// Returns the function that contains `address`, followed by those inlined there, outermost first. Empty if the
  /// address is not described.
  [[nodiscard]] std::vector<SourceFunction> find_functions(std::uint64_t address);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace host
