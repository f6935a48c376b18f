#pragma once
// The expressions that the scenarios and the peer benchmark measure.

#include <span>
#include <string_view>

#include "rules/workload/cases.hpp"

namespace cel::workload {

struct Expression {
  std::string_view name;
  std::string_view description;
  std::string_view source;
  /// The right answer, worked out without CEL.
  bool (*holds)(const rules::workload::Merchant&);

  [[nodiscard]] rules::workload::Case rule() const;
};

[[nodiscard]] std::span<const Expression> expressions();

}  // namespace cel::workload
