#pragma once
// A registered benchmark with its options. It stands for one scenario per set of arguments and count of threads.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "machine.hpp"
#include "state.hpp"

namespace benchmark {

enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };
enum BigO { oNone, o1, oN, oNSquared, oNCubed, oLogN, oNLogN, oAuto, oLambda };
enum StatisticUnit { kTime, kPercentage };
using BigOFunc = double(ComplexityN);
using StatisticsFunc = double(const std::vector<double>&);

inline const char* GetTimeUnitString(TimeUnit unit) {
  return unit == kSecond ? "s" : unit == kMillisecond ? "ms" : unit == kMicrosecond ? "us" : "ns";
}

/// Returns the number of `unit`s in a second.
inline double GetTimeUnitMultiplier(TimeUnit unit) {
  return unit == kSecond ? 1 : unit == kMillisecond ? 1e3 : unit == kMicrosecond ? 1e6 : 1e9;
}

/// The two ends, and between them 0 and each power of `multiplier`, positive or negative.
inline std::vector<std::int64_t> CreateRange(std::int64_t low, std::int64_t high, int multiplier) {
  std::vector<std::int64_t> values{low, high};
  const auto add = [&](std::int64_t value) {
    if (low < value && value < high) values.push_back(value);
  };
  add(0);
  for (std::int64_t power = 1; multiplier > 1; power *= multiplier) {
    add(power);
    add(-power);
    if (power > INT64_MAX / multiplier) break;
  }
  std::sort(values.begin(), values.end());
  if (low == high) values.pop_back();
  return values;
}

inline std::vector<std::int64_t> CreateDenseRange(std::int64_t first, std::int64_t last, int step) {
  std::vector<std::int64_t> values;
  for (std::int64_t value = first; value <= last && step > 0; value += step) values.push_back(value);
  return values;
}

struct ThreadRunnerBase {
  virtual ~ThreadRunnerBase() = default;
  virtual void RunThreads(const std::function<void(int)>& function) = 0;
};
using threadrunner_factory = std::function<std::unique_ptr<ThreadRunnerBase>(int)>;
using callback_function = std::function<void(const State&)>;

namespace internal {

using Function = void(State&);

class Benchmark {
 public:
  using Numbers = std::vector<std::int64_t>;
  using Callback = std::function<void(const State&)>;

  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;
  virtual ~Benchmark() = default;
  virtual void Run(State& state) = 0;

  Benchmark* Name(const std::string& name) { return set(name_, name); }
  void SetName(const std::string& name) { name_ = name; }
  const char* GetName() const { return name_.c_str(); }

  Benchmark* Args(const Numbers& values) {
    arguments_.push_back(values);
    return this;
  }
  Benchmark* Arg(std::int64_t value) { return Args({value}); }
  Benchmark* ArgPair(std::int64_t first, std::int64_t second) { return Args({first, second}); }
  Benchmark* RangeMultiplier(int multiplier) { return set(multiplier_, multiplier); }
  Benchmark* Range(std::int64_t low, std::int64_t high) { return Ranges({{low, high}}); }
  Benchmark* RangePair(std::int64_t low1, std::int64_t high1, std::int64_t low2, std::int64_t high2) {
    return Ranges({{low1, high1}, {low2, high2}});
  }
  Benchmark* DenseRange(std::int64_t first, std::int64_t last, int step = 1) {
    return ArgsProduct({CreateDenseRange(first, last, step)});
  }

  Benchmark* Ranges(const std::vector<std::pair<std::int64_t, std::int64_t>>& ranges) {
    std::vector<Numbers> lists;
    for (const auto& range : ranges) lists.push_back(CreateRange(range.first, range.second, multiplier_));
    return ArgsProduct(lists);
  }

  /// The first list varies fastest.
  Benchmark* ArgsProduct(const std::vector<Numbers>& lists) {
    std::size_t combinations = 1;
    for (const Numbers& list : lists) combinations *= list.size();
    for (std::size_t index = 0; index < combinations; ++index) {
      arguments_.emplace_back();
      Numbers& values = arguments_.back();
      std::size_t rest = index;
      for (const Numbers& list : lists) {
        values.push_back(list[rest % list.size()]);
        rest /= list.size();
      }
    }
    return this;
  }

  Benchmark* ArgNames(const std::vector<std::string>& names) { return set(argument_names_, names); }
  Benchmark* ArgName(const std::string& name) { return ArgNames({name}); }
  const char* GetArgName(int position) const { return argument_names_.at(static_cast<std::size_t>(position)).c_str(); }
  int ArgsCnt() const {
    if (!arguments_.empty()) return static_cast<int>(arguments_.front().size());
    return argument_names_.empty() ? -1 : static_cast<int>(argument_names_.size());
  }

  /// The default lets the name of an overloaded function or of a template stand as the argument.
  template <class Customise = void (*)(Benchmark*)>
  Benchmark* Apply(Customise customise) {
    customise(this);
    return this;
  }

  Benchmark* Threads(int count) {
    thread_counts_.push_back(count);
    return this;
  }
  Benchmark* ThreadPerCpu() { return Threads(CPUInfo::Get().num_cpus); }
  Benchmark* ThreadRange(int min_count, int max_count, int multiplier = 2) {
    for (const std::int64_t count : CreateRange(min_count, max_count, multiplier)) Threads(static_cast<int>(count));
    return this;
  }
  Benchmark* DenseThreadRange(int min_count, int max_count, int stride = 1) {
    for (const std::int64_t count : CreateDenseRange(min_count, max_count - 1, stride))
      Threads(static_cast<int>(count));
    return Threads(max_count);
  }

  Benchmark* Setup(const Callback& callback) { return set(setup_, callback); }
  Benchmark* Teardown(const Callback& callback) { return set(teardown_, callback); }
  Benchmark* Iterations(IterationCount count) { return set(iterations_, count); }
  Benchmark* UseRealTime() { return set(real_time_, true); }
  Benchmark* UseManualTime() { return set(manual_time_, true); }
  Benchmark* Complexity(BigO complexity = oAuto) { return set(complexity_, complexity); }
  Benchmark* Complexity(BigOFunc* /*curve*/) {
    return Complexity(oLambda)->note("Complexity's function is ignored: the usual curves are fitted");
  }

  Benchmark* MinTime(double seconds) {
    return set(min_time_, seconds)->note("MinTime is ignored: the config's sampling decides");
  }
  Benchmark* MinWarmUpTime(double seconds) {
    return set(min_warmup_time_, seconds)->note("MinWarmUpTime is ignored: the config's sampling.warmup decides");
  }
  Benchmark* Repetitions(int count) {
    return set(repetitions_, count)->note("Repetitions is ignored: the config's sampling.min_rounds decides");
  }
  Benchmark* MeasureProcessCPUTime() {
    return set(process_time_, true)
        ->note("MeasureProcessCPUTime leaves `time` the wall time: see the counter cpu_time");
  }
  Benchmark* ComputeStatistics(const std::string& /*name*/, StatisticsFunc* /*function*/,
                               StatisticUnit /*unit*/ = kTime) {
    return note("ComputeStatistics is ignored: the JSON output has each round's value");
  }

  Benchmark* ThreadRunner(const threadrunner_factory& /*factory*/) {
    return note("ThreadRunner is ignored: the worker starts the threads");
  }

  // These choose only how the original prints.
  Benchmark* Unit(TimeUnit unit) { return set(unit_, unit); }
  TimeUnit GetTimeUnit() const { return unit_; }
  Benchmark* ReportAggregatesOnly(bool /*only*/ = true) { return this; }
  Benchmark* DisplayAggregatesOnly(bool /*only*/ = true) { return this; }

 protected:
  explicit Benchmark(std::string name) : name_(std::move(name)) {}

 private:
  friend class Instance;

  template <class T>
  Benchmark* set(T& option, const T& value) {
    option = value;
    return this;
  }

  Benchmark* note(const char* text) {
    notes_.push_back(text);
    return this;
  }

  std::string name_;
  std::vector<Numbers> arguments_;
  std::vector<std::string> argument_names_;
  std::vector<int> thread_counts_;
  std::vector<const char*> notes_;
  Callback setup_;
  Callback teardown_;
  IterationCount iterations_ = 0;
  double min_time_ = 0;
  double min_warmup_time_ = 0;
  int repetitions_ = 0;
  int multiplier_ = 8;
  bool real_time_ = false;
  bool manual_time_ = false;
  bool process_time_ = false;
  BigO complexity_ = oNone;
  TimeUnit unit_ = kNanosecond;
};

template <class Body>
class CallableBenchmark : public Benchmark {
 public:
  CallableBenchmark(const std::string& name, Body body) : Benchmark(name), body_(std::move(body)) {}
  void Run(State& state) override { body_(state); }

 private:
  Body body_;
};

using FunctionBenchmark = CallableBenchmark<Function*>;

/// Those that are registered. None is ever destroyed: the worker refers to them.
[[gnu::visibility("hidden")]] inline std::vector<Benchmark*>& families() {
  static auto* const all = new std::vector<Benchmark*>;
  return *all;
}

inline Benchmark* RegisterBenchmarkInternal(Benchmark* family) {
  families().push_back(family);
  return family;
}

inline Benchmark* RegisterBenchmarkInternal(std::unique_ptr<Benchmark> family) {
  return RegisterBenchmarkInternal(family.release());
}

}  // namespace internal

using internal::Benchmark;

class Fixture : public Benchmark {
 public:
  Fixture() : Benchmark("") {}

  void Run(State& state) override {
    SetUp(state);
    BenchmarkCase(state);
    TearDown(state);
  }

  virtual void SetUp(const State& /*state*/) {}
  virtual void TearDown(const State& /*state*/) {}
  virtual void SetUp(State& state) { SetUp(static_cast<const State&>(state)); }
  virtual void TearDown(State& state) { TearDown(static_cast<const State&>(state)); }

 protected:
  virtual void BenchmarkCase(State& state) = 0;
};

inline Benchmark* RegisterBenchmark(const std::string& name, internal::Function* function) {
  return internal::RegisterBenchmarkInternal(new internal::FunctionBenchmark(name, function));
}

template <class Body, class... Arguments>
Benchmark* RegisterBenchmark(const std::string& name, Body&& body, Arguments&&... arguments) {
  if constexpr (sizeof...(Arguments) == 0) {
    return internal::RegisterBenchmarkInternal(
        new internal::CallableBenchmark<typename std::decay<Body>::type>(name, std::forward<Body>(body)));
  } else {
    return ::benchmark::RegisterBenchmark(
        name, [call = std::forward<Body>(body), arguments...](State& state) mutable { call(state, arguments...); });
  }
}

inline void ClearRegisteredBenchmarks() {
  internal::families().clear();
}

}  // namespace benchmark
