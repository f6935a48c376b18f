#pragma once
// The call stacks that were sampled from one variant, as addresses in the files that the linker made.

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace host {

/// A program or library.
struct ModuleFile {
  std::string path;
  std::string name;  ///< Equal for the corresponding files of two variants.
};

/// The name of a build's plugin, whose file name may differ between variants.
inline constexpr const char* plugin_module_name = "plugin";

struct CodeAddress {
  std::uint32_t module = 0;  ///< An index into `StackRecording::modules`.
  std::uint64_t address = 0;
  auto operator<=>(const CodeAddress&) const = default;
};

enum class SampleKind : std::uint8_t { user, kernel, blocked, allocation };

struct StackSample {
  std::vector<CodeAddress> frames;  ///< Innermost first.
  SampleKind kind = SampleKind::user;
  bool is_timed_thread = false;  ///< Otherwise it is of a thread or a process that the scenario started.
  bool is_called_by_worker = false;
  std::int64_t timestamp_ns = 0;
  double weight = 0;  ///< The nanoseconds that it stands for, or an allocation's bytes.
  double overhead_ns = 0;
};

/// The samples of some consecutive operations. The blocks of one index in two variants were adjacent in time.
struct SampleBlock {
  std::vector<StackSample> samples;
  double operation_count = 0;
  /// The time of the sampled intervals, summed over the timed threads. Absent if the scenario's time is another.
  std::optional<double> timed_ns;
};

struct StackRecording {
  std::vector<ModuleFile> modules;
  std::vector<SampleBlock> blocks;
  double period_ns = 0;  ///< The mean time between two samples of a running thread.
  double operation_count = 0;
  double time_ns = 0;  ///< As the scenario reported it, for all operations.
  std::uint64_t peak_heap_bytes = 0;
};

}  // namespace host
