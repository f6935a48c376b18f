#pragma once
// The state of one run, as its steps see it.

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "replay/workflow/journal.hpp"
#include "rules/engine/engine.hpp"
#include "textio/json.hpp"

namespace workflow {

/// What the run's input and its steps have produced, by name.
class Context {
 public:
  void set(std::string_view name, const std::string& json) {
    members_[std::string(name)] = json.empty() ? "null" : json;
  }
  [[nodiscard]] std::string json() const;

 private:
  std::map<std::string, std::string> members_;
};

/// JSON that a history or a caller supplied, parsed.
class Document {
 public:
  /// Throws rules::InvalidInput.
  explicit Document(const std::string& json) : root_(documents_.parse(json, "a payload")) {}

  [[nodiscard]] rules::Value root() const { return root_; }
  /// Null where there is nothing at the dotted path.
  [[nodiscard]] rules::Value at(std::string_view path) const;
  /// Empty where there is no string.
  [[nodiscard]] std::string text(std::string_view path) const;
  /// 0 where there is no whole number.
  [[nodiscard]] std::int64_t integer(std::string_view path) const;

 private:
  rules::Documents documents_;
  rules::Value root_;
};

/// Ends a run as failed. The message is the failure's type, such as CollectionTimeout.
class Failure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

struct Run {
  Journal journal;
  Context context;
  std::int64_t sla_timer = 0;  ///< While a case is open and within its time.

  /// Runs an activity to its end and returns its result. Throws Failure if it failed.
  std::string call(std::string_view activity, std::string input);
  /// The signal's payload; empty if the deadline passed first.
  std::optional<std::string> await_signal(const std::string& signal, std::int64_t deadline_ms);
};

/// Does a step's work. Returns the id of the step to go to, `end`, or nothing for the next one.
using Step = std::function<std::string_view(Run&)>;
inline constexpr std::string_view end = "end";

/// Reads the keys of one kind of step.
using StepKind = std::function<Step(rules::Definition& step, rules::Engine& engine)>;
using StepKinds = std::map<std::string, StepKind, std::less<>>;

[[nodiscard]] StepKinds standard_step_kinds();

}  // namespace workflow
