#pragma once
// One scenario of a benchmark: its name, its calls and its counters.

#include <cstdio>
#include <mutex>
#include <string>
#include <vector>

#include "../../../detail/entry.hpp"
#include "family.hpp"

namespace benchmark::internal {

/// What a suite's `main` says about all of its benchmarks.
struct Remarks {
  std::map<std::string, std::string> context;
  std::vector<const char*> notes;
};

/// Whether the host derives a metric or a counter of this name, which a user counter must not replace.
inline bool is_builtin_metric(const std::string& name) {
  for (const char* builtin :
       {"time", "ops_per_s", "p50", "p75", "p95", "p99", "max", "peak_memory", "allocations", "allocated_bytes",
        "cpu_time", "page_faults", "context_switches", "instructions", "cycles", "cache_misses", "branch_misses"}) {
    if (name == builtin) return true;
  }
  return false;
}

class Instance {
 public:
  /// The scenarios of a family, in the original's order. They live as long as the process.
  static std::vector<Instance*> all_of(Benchmark& family, const Remarks& remarks) {
    std::vector<Instance*> instances;
    if (family.name_.rfind("DISABLED_", 0) == 0) return instances;
    for (const auto& arguments : family.arguments_.empty() ? std::vector<Benchmark::Numbers>(1) : family.arguments_) {
      for (const int threads : family.thread_counts_.empty() ? std::vector<int>{1} : family.thread_counts_) {
        instances.push_back(new Instance(family, remarks, arguments, threads));
      }
    }
    return instances;
  }

  const std::string& name() const { return name_; }

  /// `occurrence` counts the scenarios of this name from 1. The original lets names repeat, and a history cannot.
  const bench_scenario* scenario(int occurrence) {
    if (occurrence > 1) name_ += "#" + std::to_string(occurrence);
    const auto run = [](void* self, const bench_host* host, bench_context* context) {
      bench_detail::guarded([&] { static_cast<Instance*>(self)->run_thread(host, context); },
                            [&](const char* why) { host->give_up(context, BENCH_STOP_ERROR, why, nullptr); });
    };
    abi_ = {sizeof abi_,
            BENCH_SHAPE_LOOP,
            name_.c_str(),
            "",
            run,
            this,
            bench_detail::build_traits,
            static_cast<std::uint32_t>(threads_),
            static_cast<std::uint64_t>(family_.iterations_)};
    return &abi_;
  }

 private:
  /// Of one call, summed over its threads.
  struct Totals {
    IterationCount iterations = 0;
    UserCounters counters;
    ComplexityN complexity_n = 0;
    std::string label;
  };

  Instance(Benchmark& family, const Remarks& remarks, Benchmark::Numbers arguments, int threads)
      : family_(family), remarks_(remarks), arguments_(std::move(arguments)), threads_(threads), name_(family.name_) {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const bool named = i < family.argument_names_.size() && !family.argument_names_[i].empty();
      name_ += "/" + (named ? family.argument_names_[i] + ":" : "") + std::to_string(arguments_[i]);
    }
    name_ += options();
  }

  std::string options() const {
    const auto seconds = [](const char* option, double value) {
      char text[64] = "";
      if (value != 0) std::snprintf(text, sizeof text, "/%s:%.3f", option, value);
      return std::string(text);
    };
    std::string text = seconds("min_time", family_.min_time_) + seconds("min_warmup_time", family_.min_warmup_time_);
    if (family_.iterations_ != 0) text += "/iterations:" + std::to_string(family_.iterations_);
    if (family_.repetitions_ != 0) text += "/repeats:" + std::to_string(family_.repetitions_);
    if (family_.process_time_) text += "/process_time";
    text += family_.manual_time_ ? "/manual_time" : family_.real_time_ ? "/real_time" : "";
    return family_.thread_counts_.empty() ? text : text + "/threads:" + std::to_string(threads_);
  }

  // The worker knows a process's whole count in all but a scenario's first round, so one call is the rule.
  void run_thread(const bench_host* host, bench_context* context) {
    Lane lane{host, context, abandoned_, family_.manual_time_};
    const bool leads = host->thread_index(context) == 0;
    while (!lane.over && !abandoned_) {
      IterationCount length = lane.stride * (lane.steps + static_cast<IterationCount>(host->ahead(context)));
      if (family_.iterations_ != 0 && (length == 0 || length > family_.iterations_)) length = family_.iterations_;
      State state(lane, std::max<IterationCount>(length, 1), family_.name_, arguments_);
      if (leads && family_.setup_) family_.setup_(state);
      host->meet(context);
      family_.Run(state);
      if (state.phase_ != State::Phase::after && !state.skipped_) {
        state.SkipWithError("returned before its loop had ended; to leave early, call SkipWithError");
      }
      // A thread that has given up must not wait for the others, which may be waiting for it elsewhere.
      if (state.skipped_ && threads_ > 1) return;
      add_to_totals(state);
      host->meet(context);
      if (!leads) continue;
      if (family_.teardown_) family_.teardown_(state);
      if (current_.iterations >= longest_.iterations) longest_ = current_;
      current_ = {};
    }
    if (leads && !abandoned_) report(*host, context);
  }

  void add_to_totals(const State& state) {
    const std::lock_guard<std::mutex> lock(mutex_);
    current_.iterations += state.iterations();
    if (state.complexity_n_ != 0) current_.complexity_n = state.complexity_n_;
    if (!state.label_.empty()) current_.label = state.label_;
    for (const auto& [name, counter] : state.counters) {
      const auto [total, is_new] = current_.counters.emplace(name, counter);
      if (!is_new) total->second.value += counter.value;
    }
  }

  void report(const bench_host& host, bench_context* context) const {
    const auto record = [&](const char* name, const std::string& value) {
      host.note(context, BENCH_NOTE_ENVIRONMENT, name, value.c_str());
    };
    for (const auto& [name, counter] : longest_.counters) report_counter(host, context, name, counter);
    for (const auto& [name, value] : remarks_.context) record(name.c_str(), value);
    if (!longest_.label.empty()) record("label", longest_.label);
    if (family_.complexity_ != oNone) {
      record("growth_family", family_.name_ + options());
      record("growth_n", std::to_string(longest_.complexity_n));
    }
    for (const char* note : family_.notes_) host.note(context, BENCH_NOTE_WARNING, note, note);
    for (const char* note : remarks_.notes) host.note(context, BENCH_NOTE_WARNING, note, note);
  }

  void report_counter(const bench_host& host, bench_context* context, std::string name, const Counter& counter) const {
    if (is_builtin_metric(name)) {
      do name.insert(0, "counter.");
      while (longest_.counters.count(name) != 0);
    }
    const auto has = [&counter](Counter::Flags flag) { return (counter.flags & flag) != 0; };
    const auto iterations = static_cast<double>(longest_.iterations);
    double value = counter.value;
    if (has(Counter::kAvgThreads)) value /= threads_;
    if (has(Counter::kIsIterationInvariant)) value *= iterations;
    if (has(Counter::kAvgIterations)) value /= iterations;

    if (!has(Counter::kIsRate)) {
      host.metric(context, name.c_str(), has(Counter::kInvert) ? 1 / value : value, "", BENCH_LOWER_IS_BETTER,
                  BENCH_METRIC_INFO);
    } else if (has(Counter::kInvert)) {
      const double elapsed_ns = host.operation_ns(context) * iterations / threads_;
      host.metric(context, name.c_str(), elapsed_ns / value, "ns", BENCH_LOWER_IS_BETTER, BENCH_METRIC_INFO);
    } else {
      host.metric(context, name.c_str(), value / iterations, name == "bytes_per_second" ? "B/s" : "/s",
                  BENCH_HIGHER_IS_BETTER, BENCH_METRIC_RATE);
    }
  }

  Benchmark& family_;
  const Remarks& remarks_;
  const Benchmark::Numbers arguments_;
  const int threads_;
  std::string name_;
  bench_scenario abi_{};
  std::atomic<bool> abandoned_{false};
  std::mutex mutex_;
  Totals current_;
  Totals longest_;
};

}  // namespace benchmark::internal
