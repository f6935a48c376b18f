#pragma once
// One call of a benchmark's function. Its loop runs exactly `max_iterations` times, in as many of the worker's batches
// as that takes; a batch that it does not use up goes on in the next call.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "../../../abi.h"
#include "counter.hpp"

namespace benchmark {
namespace internal {

class Instance;

/// What one thread carries from call to call. A step is one turn of the loop, and one operation to the worker.
struct Lane {
  Lane(const bench_host* api, bench_context* thread_context, std::atomic<bool>& is_abandoned, bool is_manual)
      : host(api), context(thread_context), abandoned(is_abandoned), manual_time(is_manual) {}

  const bench_host* host;
  bench_context* context;
  std::atomic<bool>& abandoned;  ///< By any thread.
  bool manual_time;
  bool entered = false;
  bool over = false;          ///< The worker wants no more.
  IterationCount steps = 0;   ///< Left of the worker's batch.
  IterationCount weight = 0;  ///< The iterations done in that batch.
  IterationCount stride = 1;  ///< Iterations in a step.
};

/// `state.threads` was a number before version 1.6, and has been a function since.
struct NumberOrCall {
  int number;
  operator int() const { return number; }
  int operator()() const { return number; }
};

}  // namespace internal

class State {
 public:
  class StateIterator {
   public:
    struct [[maybe_unused]] Value {};
    using iterator_category = std::forward_iterator_tag;
    using value_type = Value;
    using reference = Value;
    using pointer = Value;
    using difference_type = std::ptrdiff_t;

    StateIterator(State* state, IterationCount steps) : state_(state), left_(steps) {}
    Value operator*() const { return {}; }

    [[gnu::always_inline]] StateIterator& operator++() {
      asm volatile("");  // Keeps the count real when the body is optimised away, so that the host can tell.
      if (__builtin_expect(--left_ == 0, 0)) left_ = state_->take_steps();
      return *this;
    }

    [[gnu::always_inline]] bool operator!=(const StateIterator& /*end*/) const {
      return __builtin_expect(left_ != 0, 1);
    }

   private:
    State* state_;
    IterationCount left_;
  };

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  StateIterator begin() {
    if (phase_ != Phase::before) SkipWithError("has a second timed loop; a benchmark has exactly one");
    ranged_ = true;
    return {this, take_steps()};
  }
  static StateIterator end() { return {nullptr, 0}; }

  [[gnu::always_inline]] bool KeepRunning() {
    if (__builtin_expect(left_ == 0, 0)) left_ = take_steps();
    if (left_ == 0) return false;
    --left_;
    return true;
  }

  [[gnu::always_inline]] bool KeepRunningBatch(IterationCount count) {
    if (__builtin_expect(left_ == 0 || done() >= max_iterations, 0)) {
      lane_.stride = std::max<IterationCount>(count, 1);
      left_ = take_steps();
      if (left_ == 0) return false;
    }
    --left_;
    taken_ += count - 1;
    return true;
  }

  void PauseTiming() {
    lane_.host->stop(lane_.context);
    has_repeated_pause_ = has_repeated_pause_ || paused_;
    paused_ = phase_ == Phase::looping;
  }

  void ResumeTiming() {
    if (!paused_) return;
    paused_ = is_batch_untimed_ = false;
    ++resume_count_;
    if (phase_ == Phase::looping) lane_.host->start(lane_.context);
  }

  void SetIterationTime(double seconds) {
    if (!lane_.manual_time) return;
    if (phase_ != Phase::looping) SkipWithError("calls SetIterationTime outside its loop; call it in each iteration");
    lane_.host->manual_time(lane_.context, seconds * 1e9);
  }

  void SkipWithError(const std::string& message) { give_up(BENCH_STOP_ERROR, message); }
  void SkipWithMessage(const std::string& message) { give_up(BENCH_STOP_SKIP, message); }
  bool skipped() const { return skipped_; }
  bool in_timed_section() const { return phase_ == Phase::looping && !skipped_; }
  bool error_occurred() const { return failed_; }

  void SetBytesProcessed(std::int64_t bytes) { set_rate("bytes_per_second", bytes); }
  void SetItemsProcessed(std::int64_t items) { set_rate("items_per_second", items); }
  std::int64_t bytes_processed() const { return amount("bytes_per_second"); }
  std::int64_t items_processed() const { return amount("items_per_second"); }
  void SetComplexityN(ComplexityN size) { complexity_n_ = size; }
  ComplexityN complexity_length_n() const { return complexity_n_; }
  void SetLabel(const char* label) { label_ = label; }
  template <class Text>
  void SetLabel(const Text& label) {
    label_ = std::string(label);
  }

  std::int64_t range(std::size_t position = 0) const { return arguments_.at(position); }
  std::int64_t range_x() const { return range(0); }
  std::int64_t range_y() const { return range(1); }
  std::size_t range_size() const { return arguments_.size(); }
  std::string name() const { return name_; }

  /// As in the original, 0 before the loop and within a range-for.
  IterationCount iterations() const { return ranged_ && phase_ != Phase::after ? 0 : done(); }

  const IterationCount max_iterations;
  const internal::NumberOrCall threads;
  const internal::NumberOrCall thread_index;
  UserCounters counters;

 private:
  friend class internal::Instance;
  enum class Phase : std::uint8_t { before, looping, after };

  State(internal::Lane& lane, IterationCount length, const std::string& name,
        const std::vector<std::int64_t>& arguments)
      : max_iterations(length),
        threads{static_cast<int>(lane.host->thread_count(lane.context))},
        thread_index{static_cast<int>(lane.host->thread_index(lane.context))},
        lane_(lane),
        name_(name),
        arguments_(arguments) {}

  IterationCount done() const { return taken_ - left_; }

  /// How many steps may run now; 0 ends the loop. Threads begin and end their loops together.
  [[gnu::noinline]] IterationCount take_steps() {
    const bench_host& host = *lane_.host;
    host.stop(lane_.context);
    if (phase_ == Phase::looping && !skipped_ && has_untimed_steps()) {
      SkipWithError("ran iterations with its timer paused; follow each PauseTiming with a ResumeTiming");
    }
    if (skipped_ || phase_ == Phase::after) return 0;
    if (phase_ == Phase::before) enter();
    if (!lane_.over) lane_.steps += left_;
    taken_ -= left_;
    left_ = 0;
    lane_.weight += taken_ - weighed_;
    weighed_ = taken_;
    if (lane_.steps == 0 && !lane_.over) next_batch();

    if (taken_ >= max_iterations || lane_.abandoned) {
      phase_ = Phase::after;
      host.aside(lane_.context, 1);
      host.meet(lane_.context);
      return 0;
    }
    // Once the worker has had enough, the rest runs untimed: the code after the loop counts on all of it.
    IterationCount steps = max_iterations - taken_;
    if (!lane_.over) {
      steps = std::min(steps, lane_.steps);
      lane_.steps -= steps;
    }
    taken_ += steps;
    is_batch_untimed_ = paused_;
    if (!paused_) host.start(lane_.context);
    return steps;
  }

  /// A pause may span the boundary between two steps. An unmatched one is harmless only if every step resumes.
  bool has_untimed_steps() const {
    const bool has_unmatched_pause = has_repeated_pause_ || (paused_ && done() >= max_iterations);
    return is_batch_untimed_ || (has_unmatched_pause && resume_count_ < done() / lane_.stride - 1);
  }

  void enter() {
    phase_ = Phase::looping;
    lane_.host->meet(lane_.context);
    if (!lane_.entered) lane_.host->loop(lane_.context, 0);
    if (lane_.manual_time) lane_.host->manual_time(lane_.context, 0);
    lane_.entered = true;
    lane_.host->aside(lane_.context, 0);
  }

  void next_batch() {
    lane_.host->weigh(lane_.context, static_cast<std::uint64_t>(lane_.weight));
    lane_.weight = 0;
    lane_.steps = static_cast<IterationCount>(lane_.host->next(lane_.context));
    lane_.over = lane_.steps == 0;
  }

  void give_up(bench_stop_kind kind, const std::string& message) {
    lane_.host->give_up(lane_.context, kind, message.c_str(), nullptr);
    lane_.abandoned = skipped_ = true;
    failed_ = failed_ || kind == BENCH_STOP_ERROR;
    taken_ -= left_;
    left_ = 0;
  }

  void set_rate(const char* counter, std::int64_t total) {
    counters[counter] = Counter(static_cast<double>(total), Counter::kIsRate);
  }

  std::int64_t amount(const char* counter) const {
    const auto found = counters.find(counter);
    return found == counters.end() ? 0 : static_cast<std::int64_t>(found->second.value);
  }

  IterationCount left_ = 0;   // Steps that KeepRunning has taken and not yet run.
  IterationCount taken_ = 0;  // Iterations, those steps included.
  IterationCount weighed_ = 0;
  IterationCount resume_count_ = 0;
  internal::Lane& lane_;
  const std::string& name_;
  const std::vector<std::int64_t>& arguments_;
  Phase phase_ = Phase::before;
  bool ranged_ = false;
  bool paused_ = false;
  bool has_repeated_pause_ = false;
  bool is_batch_untimed_ = false;  // The timer has not run since take_steps last returned.
  bool skipped_ = false;
  bool failed_ = false;
  ComplexityN complexity_n_ = 0;
  std::string label_;
};

class ScopedPauseTiming {
 public:
  explicit ScopedPauseTiming(State& state) : state_(state) { state_.PauseTiming(); }
  ScopedPauseTiming(const ScopedPauseTiming&) = delete;
  ScopedPauseTiming& operator=(const ScopedPauseTiming&) = delete;
  ~ScopedPauseTiming() { state_.ResumeTiming(); }

 private:
  State& state_;
};

}  // namespace benchmark
