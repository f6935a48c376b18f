#pragma once
// Reporters and managers, so that sources which define them compile. None of their functions is ever called.

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "family.hpp"

namespace benchmark {

struct BenchmarkName {
  std::string function_name, args, min_time, min_warmup_time, iterations, repetitions, time_type, threads;
  std::string str() const { return function_name; }
};

class BenchmarkReporter {
 public:
  struct Context {
    const CPUInfo& cpu_info = CPUInfo::Get();
    const SystemInfo& sys_info = SystemInfo::Get();
    std::size_t name_field_width = 0;
  };

  struct Run {
    enum RunType { RT_Iteration, RT_Aggregate };

    std::string benchmark_name() const { return run_name.str(); }
    double GetAdjustedRealTime() const { return real_accumulated_time; }
    double GetAdjustedCPUTime() const { return cpu_accumulated_time; }

    BenchmarkName run_name;
    RunType run_type = RT_Iteration;
    std::string aggregate_name, report_label, skip_message, error_message;
    StatisticUnit aggregate_unit = kTime;
    bool skipped = false, error_occurred = false, report_big_o = false, report_rms = false;
    std::int64_t family_index = 0, per_family_instance_index = 0, threads = 1, repetition_index = 0, repetitions = 1;
    IterationCount iterations = 0;
    TimeUnit time_unit = kNanosecond;
    double real_accumulated_time = 0, cpu_accumulated_time = 0, max_heapbytes_used = 0, allocs_per_iter = 0;
    BigO complexity = oNone;
    ComplexityN complexity_n = 0;
    UserCounters counters;
  };

  virtual ~BenchmarkReporter() = default;
  virtual bool ReportContext(const Context& /*context*/) { return true; }
  virtual void ReportRuns(const std::vector<Run>& /*runs*/) {}
  virtual void Finalize() {}
  static void PrintBasicContext(std::ostream* /*stream*/, const Context& /*context*/) {}

  void SetOutputStream(std::ostream* stream) { output_stream_ = stream; }
  void SetErrorStream(std::ostream* stream) { error_stream_ = stream; }
  std::ostream& GetOutputStream() const { return *output_stream_; }
  std::ostream& GetErrorStream() const { return *error_stream_; }

 private:
  std::ostream* output_stream_ = nullptr;
  std::ostream* error_stream_ = nullptr;
};

class ConsoleReporter : public BenchmarkReporter {
 public:
  enum OutputOptions { OO_None = 0, OO_Color = 1, OO_Tabular = 2, OO_ColorTabular = 3, OO_Defaults = 3 };
  explicit ConsoleReporter(OutputOptions /*options*/ = OO_Defaults) {}

 protected:
  virtual void PrintRunData(const Run& /*run*/) {}
  virtual void PrintHeader(const Run& /*run*/) {}
};

class JSONReporter : public BenchmarkReporter {};
class CSVReporter : public BenchmarkReporter {};

inline std::unique_ptr<BenchmarkReporter> CreateDefaultDisplayReporter() {
  return std::unique_ptr<BenchmarkReporter>(new ConsoleReporter);
}

class MemoryManager {
 public:
  static constexpr std::int64_t TombstoneValue = INT64_MAX;
  struct Result {
    std::int64_t num_allocs = 0, max_bytes_used = 0, total_allocated_bytes = 0, net_heap_growth = 0;
  };

  virtual ~MemoryManager() = default;
  virtual void Start() = 0;
  virtual void Stop(Result& /*result*/) {}
  virtual void Stop(Result* /*result*/) {}
};

class ProfilerManager {
 public:
  virtual ~ProfilerManager() = default;
  virtual void AfterSetupStart() {}
  virtual void BeforeTeardownStop() {}
  virtual void AfterSetupStartWithState(const State& /*state*/) {}
  virtual void BeforeTeardownStopWithState(const State& /*state*/) {}
};

}  // namespace benchmark
