#pragma once
// What every shape of scenario can read and report.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "abi.h"
#include "value.hpp"

namespace bench {

enum Better : std::uint32_t { lower_is_better = BENCH_LOWER_IS_BETTER, higher_is_better = BENCH_HIGHER_IS_BETTER };
enum MetricKind : std::uint32_t { noisy = BENCH_METRIC_NOISY, exact = BENCH_METRIC_EXACT, info = BENCH_METRIC_INFO };

/// A string argument that costs nothing when it is a literal.
class Text {
 public:
  Text(const char* text) : text_(text) {}
  Text(const std::string& text) : text_(text.c_str()) {}
  Text(std::string_view text) : copy_(text), text_(copy_.c_str()) {}
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  [[nodiscard]] const char* c_str() const { return text_; }

 private:
  std::string copy_;
  const char* text_;
};

/// A named stretch of time. It ends with `end()` or with its scope, and may overlap others.
class Span {
 public:
  Span(const bench_host* host, bench_context* context, const char* name)
      : host_(host), context_(context), name_(name), start_ns_(host->now_ns()) {}
  Span(Span&& other) noexcept
      : host_(other.host_),
        context_(std::exchange(other.context_, nullptr)),
        name_(std::move(other.name_)),
        start_ns_(other.start_ns_) {}
  Span& operator=(Span&&) = delete;
  ~Span() { end(); }

  /// Returns the span's length in nanoseconds. Only the first call records it.
  std::int64_t end() {
    if (context_ != nullptr) {
      duration_ns_ = host_->now_ns() - start_ns_;
      host_->record(std::exchange(context_, nullptr), name_.c_str(), start_ns_, duration_ns_);
    }
    return duration_ns_;
  }

 private:
  const bench_host* host_;
  bench_context* context_;
  std::string name_;
  std::int64_t start_ns_;
  std::int64_t duration_ns_ = 0;
};

class Context {
 public:
  Context(const bench_host* host, bench_context* context) : host_(host), context_(context) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// The parameter as the type of `fallback`: bool, a number, a std::chrono duration or text.
  template <class T>
  detail::ParamType<T> param(const Text& name, const T& fallback) {
    auto value = lookup(name).value_or(fallback);
    host_->note(context_, BENCH_NOTE_PARAM, name.c_str(), detail::to_text(value).c_str());
    return value;
  }

  /// The parameter as a tree, for lists, maps, paths and parameters with no default.
  Value param(const Text& name) {
    const Value value = lookup(name);
    const std::string text = value.is_text() ? value.as<std::string>() : value.json();
    host_->note(context_, BENCH_NOTE_PARAM, name.c_str(), text.c_str());
    return value;
  }

  /// Fails the result unless `passed`. `detail` is shown with the first failure.
  bool check(bool passed, const Text& name, const Text& detail = "") {
    host_->check(context_, name.c_str(), passed ? 1 : 0, detail.c_str());
    return passed;
  }

  /// A check that also ends the scenario when it fails.
  void require(bool passed, const Text& name, const Text& detail = "") {
    if (!check(passed, name, detail)) detail::unwind();
  }

  /// The units "ns", "us", "ms" and "s" make a duration, and "B" a size. Reported several times in one process, an
  /// exact metric keeps its worst value and any other its mean.
  template <class Number>
  void metric(const Text& name, Number value, const Text& unit = "", Better better = lower_is_better,
              MetricKind kind = noisy) {
    host_->metric(context_, name.c_str(), static_cast<double>(value), unit.c_str(), better, kind);
  }

  /// One case's share of the exact metric `name`. A comparison names the cases that became worse.
  void case_metric(const Text& name, const Text& case_name, double value, Better better = lower_is_better) {
    if (host_->size > offsetof(bench_host, case_metric))
      host_->case_metric(context_, name.c_str(), case_name.c_str(), value, better);
  }

  /// One attempt that may or may not succeed; the attempts become a success rate.
  void outcome(const Text& name, bool succeeded) { host_->outcome(context_, name.c_str(), succeeded ? 1 : 0); }

  /// Fails the result if the metric or outcome `name` is below `minimum`, unless the config has a budget for it.
  void default_minimum(const Text& name, double minimum) {
    if (host_->size > offsetof(bench_host, default_minimum)) host_->default_minimum(context_, name.c_str(), minimum);
  }

  /// Hides the credentials in `json`, an input that is not a parameter, from the history and from all output.
  /// Call it before the input is used, and outside a loop.
  void hide_credentials(const Text& json) {
    if (host_->size > offsetof(bench_host, hide_credentials)) host_->hide_credentials(context_, json.c_str());
  }

  /// Part of the workload's identity: results whose facts differ are not compared.
  template <class T>
  void fact(const Text& name, const T& value) {
    host_->note(context_, BENCH_NOTE_FACT, name.c_str(), detail::to_text(value).c_str());
  }

  /// Recorded with the result, and nothing more.
  template <class T>
  void environment(const Text& name, const T& value) {
    host_->note(context_, BENCH_NOTE_ENVIRONMENT, name.c_str(), detail::to_text(value).c_str());
  }

  /// Shown beside the result, which still passes.
  void warn(const Text& message) { host_->note(context_, BENCH_NOTE_WARNING, message.c_str(), message.c_str()); }

  /// Kept with this round, for `show`: a trial's exit status or output, say.
  void receipt(const Text& name, const Text& text) {
    host_->note(context_, BENCH_NOTE_RECEIPT, name.c_str(), text.c_str());
  }

  /// Says that what is measured, "the program /usr/bin/make" say, is not archived with the plugin. The host then
  /// refuses to let an older build of the plugin stand for an older version of it.
  void unarchived(const Text& subject) { host_->note(context_, BENCH_NOTE_UNARCHIVED, "subject", subject.c_str()); }

  /// A metric that is `amount` for each operation, and is shown per second.
  void per_second(const Text& name, double amount, const Text& unit = "/s") {
    host_->metric(context_, name.c_str(), amount, unit.c_str(), BENCH_HIGHER_IS_BETTER, BENCH_METRIC_RATE);
  }

  /// Ends the scenario as one that could not be measured.
  [[noreturn]] void error(const Text& reason) {
    host_->give_up(context_, BENCH_STOP_ERROR, reason.c_str(), nullptr);
    detail::unwind();
  }

  [[noreturn]] void skip(const Text& reason) {
    host_->give_up(context_, BENCH_STOP_SKIP, reason.c_str(), nullptr);
    detail::unwind();
  }

  [[nodiscard]] Span span(const Text& name) { return {host_, context_, name.c_str()}; }

  /// A span that was timed elsewhere. `start_ns` is a reading of CLOCK_MONOTONIC, as `now_ns()` gives.
  template <class Duration>
  void record(const Text& name, Duration duration, std::int64_t start_ns = -1) {
    host_->record(context_, name.c_str(), start_ns, static_cast<std::int64_t>(detail::to_ns(duration)));
  }

  [[nodiscard]] std::int64_t now_ns() const { return host_->now_ns(); }

  /// Counts this scenario's processes from 0. Both sides of a pair see the same number, so it can seed inputs.
  [[nodiscard]] std::uint64_t round() const { return host_->round(context_); }

  /// The path of a data file or helper program that the plugin declared (`FILES` in `bench_add_plugin`).
  [[nodiscard]] std::string file(const std::string& name) const { return files_dir() + "/" + name; }
  [[nodiscard]] std::string files_dir() const { return host_->files_directory; }

  /// An empty directory that is removed after this process, however it ends.
  [[nodiscard]] std::string scratch_dir() { return host_->scratch_directory(context_); }

  /// A directory that `build(directory)` fills once per run and build, for every scenario that asks for the same name.
  /// Put in the name each parameter that the content depends on, and treat the content as read-only.
  template <class Build>
  std::string fixture(const Text& name, Build build) {
    auto attempt = [&](const char* directory) { return guard([&] { build(std::string(directory)); }); };
    const auto call = [](void* data, const char* directory) {
      return (*static_cast<decltype(attempt)*>(data))(directory) ? 0 : 1;
    };
    const char* directory = host_->fixture(context_, name.c_str(), call, &attempt);
    if (directory == nullptr) detail::unwind();
    return directory;
  }

  /// A command, run with no shell, after this process and its descendants have ended: also after a crash, a time-out
  /// or the host's death. Register it before making what it removes. The last registered runs first.
  void cleanup(const std::vector<std::string>& command) {
    std::vector<const char*> words(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].c_str();
    host_->cleanup(context_, words.data());
  }

  /// Runs `body`; an exception from it ends the scenario as an error. For threads that the scenario starts.
  template <class Body>
  bool guard(Body&& body) {
    return detail::guarded(body, [this](const char* why) { host_->give_up(context_, BENCH_STOP_ERROR, why, nullptr); });
  }

 protected:
  const bench_host* host_;
  bench_context* context_;

 private:
  Value lookup(const Text& name) {
    const bench_value* node = host_->param(context_, name.c_str());
    return {host_, context_, node, node};
  }
};

}  // namespace bench
