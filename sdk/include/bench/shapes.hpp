#pragma once
// The shapes of scenario: a loop, a trial, and a load on threads or on an event loop.

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "context.hpp"
#include "keep.hpp"

namespace bench {
namespace detail {

struct End {};
struct [[maybe_unused]] Tick {};

/// Counts a batch down in a register, so that an iteration costs no call.
class Countdown {
 public:
  Countdown(const bench_host* host, bench_context* context)
      : host_(host), context_(context), left_(next_batch(host, context)) {}
  Tick operator*() const { return {}; }

  [[gnu::always_inline]] void operator++() {
    asm volatile("");  // Keeps the count real when the body is optimised away, so that the host can tell.
    if (__builtin_expect(--left_ == 0, 0)) left_ = next_batch(host_, context_);
  }

  [[gnu::always_inline]] bool operator!=(End) const { return __builtin_expect(left_ != 0, 1); }

 private:
  [[gnu::noinline]] static std::uint64_t next_batch(const bench_host* host, bench_context* context) {
    host->stop(context);
    const std::uint64_t count = host->next(context);
    if (count != 0) host->start(context);
    return count;
  }

  const bench_host* host_;
  bench_context* context_;
  std::uint64_t left_;
};

/// Makes a batch of inputs while the clock is stopped, and hands them out one by one while it runs.
template <class Make>
class FreshInputs {
  using Input = std::remove_cv_t<std::remove_reference_t<decltype(std::declval<Make&>()())>>;

 public:
  struct Iterator {
    FreshInputs* inputs;
    Input* at = nullptr;
    Input* last = nullptr;

    Input& operator*() const { return *at; }
    [[gnu::always_inline]] void operator++() {
      asm volatile("");
      if (__builtin_expect(++at == last, 0)) *this = inputs->refill();
    }
    [[gnu::always_inline]] bool operator!=(End) const { return __builtin_expect(at != last, 1); }
  };

  FreshInputs(const bench_host* host, bench_context* context, Make make)
      : host_(host), context_(context), make_(std::move(make)) {}
  FreshInputs(const FreshInputs&) = delete;
  FreshInputs& operator=(const FreshInputs&) = delete;
  ~FreshInputs() {
    clear();
    reserve_exactly(0);
  }

  Iterator begin() {
    host_->loop(context_, 1);
    return refill();
  }
  static End end() { return {}; }

 private:
  [[gnu::always_inline]] Iterator refill() {
    make_batch();
    return {this, data_, data_ + size_};
  }

  [[gnu::noinline]] void make_batch() {
    host_->stop(context_);
    clear();
    const std::uint64_t count = host_->next(context_);
    if (count == 0) return;
    if (count > capacity_) reserve_exactly(count);
    for (; size_ < count; ++size_) ::new (static_cast<void*>(data_ + size_)) Input(make_());
    keep(data_);
    host_->start(context_);
  }

  void clear() {
    while (size_ != 0) data_[--size_].~Input();
  }

  void reserve_exactly(std::size_t capacity) {
    if (data_ != nullptr) std::allocator<Input>().deallocate(std::exchange(data_, nullptr), capacity_);
    if (capacity != 0) data_ = std::allocator<Input>().allocate(capacity);
    capacity_ = capacity;
  }

  const bench_host* host_;
  bench_context* context_;
  Make make_;
  Input* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// A scenario with a timed loop, which it enters once and leaves only when the loop ends.
class Looping : public Context {
 public:
  using Context::Context;

  Countdown begin() {
    host_->loop(context_, 0);
    return {host_, context_};
  }
  static End end() { return {}; }

  /// This thread's or user's number, from 0, and how many there are.
  [[nodiscard]] unsigned index() const { return host_->thread_index(context_); }
  [[nodiscard]] unsigned count() const { return host_->thread_count(context_); }
};

}  // namespace detail

/// An operation repeated in place: `for (auto _ : state) { ... }`.
class State : public detail::Looping {
 public:
  static constexpr bench_shape shape = BENCH_SHAPE_LOOP;
  using Looping::Looping;

  /// A loop that gives each operation its own input: `for (auto& input : state.fresh(make)) { ... }`.
  /// Making and destroying inputs is not timed.
  template <class Make>
  detail::FreshInputs<Make> fresh(Make make) {
    return {host_, context_, std::move(make)};
  }

  /// What one operation processes; adds the metric `bytes_per_s` or `items_per_s`.
  template <class Number>
  void bytes_per_op(Number bytes) {
    per_second("bytes_per_s", static_cast<double>(bytes), "B/s");
  }
  template <class Number>
  void items_per_op(Number items) {
    per_second("items_per_s", static_cast<double>(items));
  }
};

/// Something done once per process.
class Trial : public Context {
 public:
  static constexpr bench_shape shape = BENCH_SHAPE_TRIAL;
  using Context::Context;

  /// `time` is the whole trial, unless these mark the part that counts.
  void start() { host_->start(context_); }
  void stop() { host_->stop(context_); }

  /// `time` is this duration, which the trial measured itself.
  template <class Duration>
  void took(Duration duration) {
    host_->manual_time(context_, detail::to_ns(duration));
  }

  /// Says that rounds go through this many different cases, so that by default there is one round for each.
  void cases(std::size_t count) { fact("case_count", count); }
};

/// One of many users at once, each on its own thread: `for (auto _ : user) { ... }`.
class User : public detail::Looping {
 public:
  static constexpr bench_shape shape = BENCH_SHAPE_LOAD;
  using Looping::Looping;

  /// When the operation under way was due, as a reading of `now_ns()`. At a fixed rate it may have started later.
  [[nodiscard]] std::int64_t intended_start_ns() const { return host_->intended_start_ns(context_); }
  /// Whether it counts, which it does after the warm-up.
  [[nodiscard]] bool measuring() const { return host_->is_counted(context_) != 0; }

  /// Leaves the operation under way out of latency and throughput, and shows it as an error on the timeline.
  void fail() {
    if (host_->size <= offsetof(bench_host, fail_operation)) error("calls user.fail(), which needs a newer bench-host");
    host_->fail_operation(context_);
  }
};

/// All users of a load on one thread, for a scenario with an event loop. Times are readings of `now_ns()`.
class AsyncLoad : public Context {
 public:
  static constexpr bench_shape shape = BENCH_SHAPE_ASYNC_LOAD;
  using Context::Context;

  [[nodiscard]] const bench_load_plan& plan() const { return *host_->load_plan(context_); }

  /// Starts the schedule, and returns the end of the warm-up. Report spans and outcomes only for operations that are
  /// due from then on. With `is_undivided`, each round measures for the whole `load.duration`.
  std::int64_t start(bool is_undivided = false) { return host_->begin_load(context_, is_undivided ? 1 : 0); }

  /// Gives the idle `user` an operation, and returns when it is due; std::nullopt if this user has no more.
  [[nodiscard]] std::optional<std::int64_t> next_operation(std::uint32_t user) {
    const std::int64_t due_ns = host_->next_operation(context_, user);
    return due_ns < 0 ? std::nullopt : std::optional<std::int64_t>(due_ns);
  }

  /// Ends the operation of `user`. Its latency runs from when it was due, and counts only if it succeeded.
  void end_operation(std::uint32_t user, bool succeeded) { host_->end_operation(context_, user, succeeded ? 1 : 0); }

  /// Ends the load, once every user is idle and has no more operations.
  void stop() { host_->next(context_); }

  /// Marks an interval, such as a fault, on the timeline.
  void mark(const Text& name, std::int64_t start_ns, std::int64_t duration_ns) {
    host_->mark(context_, name.c_str(), start_ns, duration_ns);
  }
};

}  // namespace bench
