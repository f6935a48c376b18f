#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rules/value/arena.hpp"
#include "rules/value/value.hpp"

namespace rules {

class Definition;

enum class Outcome : std::uint8_t { pass, fail, error };

[[nodiscard]] std::string_view name_of(Outcome outcome);

struct Result {
  Outcome outcome = Outcome::pass;
  /// What the rule adds to the subject's risk score.
  double score = 0;
  /// Lies in the rule or in the scratch memory of the evaluation.
  std::string_view reason;
};

/// A validated, compiled rule. It never changes, so threads may share it where its lists, apps and stores allow.
class Rule {
 public:
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  virtual ~Rule() = default;

  /// A document that lacks what the rule reads gives the outcome `error`, not an exception.
  [[nodiscard]] virtual Result evaluate(Value document, Scratch& scratch) const = 0;

  [[nodiscard]] std::string_view id() const { return id_; }

 protected:
  /// Reads `id` and `weight`.
  explicit Rule(Definition& definition);

  /// Words the reasons for passing and failing now, so that an evaluation formats nothing.
  void state_claim(std::string_view claim);

  [[nodiscard]] Result decide(bool passed) const { return decided_[passed ? 0 : 1]; }
  /// A risk that could not be assessed counts as present.
  [[nodiscard]] Result error(std::string_view reason) const { return {Outcome::error, decided_[1].score, reason}; }

 private:
  std::string_view id_;
  std::string reasons_[2];
  Result decided_[2];
};

}  // namespace rules
