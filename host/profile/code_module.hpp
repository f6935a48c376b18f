#pragma once
// Names the addresses of one program or library.

#include <map>

#include "profile/debug_info.hpp"
#include "profile/recording.hpp"
#include "profile/symbol_table.hpp"

namespace host {

/// How finely the code of a module is named.
enum class SymbolDetail : std::uint8_t { exports, symbols, source };

/// The name of a scenario's own body.
inline constexpr const char* scenario_function_name = "[scenario]";

struct Frame {
  SourceFunction function;
  /// It is part of the language's run-time library, a system header or the SDK, so its time counts as its caller's.
  bool is_runtime = false;
  bool is_allocator = false;
};

class CodeModule {
 public:
  explicit CodeModule(const ModuleFile& file);

  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] bool is_runtime() const { return is_runtime_; }
  [[nodiscard]] bool is_sampler() const { return is_sampler_; }
  [[nodiscard]] bool is_readable() const { return file_.get() != nullptr; }
  [[nodiscard]] const SymbolTable& get_symbols() const { return symbols_; }
  [[nodiscard]] SymbolDetail get_available_detail() const;

  /// Returns the frames at `address`, outermost first. Run-time functions that were inlined are left out.
  [[nodiscard]] const std::vector<Frame>& resolve_address(std::uint64_t address, SymbolDetail detail);

 private:
  [[nodiscard]] std::vector<Frame> make_frames(std::uint64_t address, SymbolDetail detail);

  std::string name_;
  bool is_runtime_;
  bool is_sampler_;
  ElfHandle file_;
  ElfHandle debug_file_;
  SymbolTable symbols_;
  std::optional<DebugInfo> debug_info_;
  std::map<std::pair<std::uint64_t, SymbolDetail>, std::vector<Frame>> frames_;
};

/// Opens each file once. The files must not change while it exists.
class ModuleCache {
 public:
  [[nodiscard]] CodeModule& open_module(const ModuleFile& file) {
    return modules_.try_emplace(file.path, file).first->second;
  }

 private:
  std::map<std::string, CodeModule> modules_;
};

}  // namespace host
