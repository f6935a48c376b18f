#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/messages.hpp"

namespace host::worker {

/// When the operations of a load at a fixed rate are due. Times count from the end of the warm-up.
class LoadSchedule {
 public:
  /// The warm-up runs at the first stage's rate. The stages are cut off after `duration_ns`.
  LoadSchedule(const protocol::LoadPlan& plan, double duration_ns);

  /// Returns std::nullopt after the last operation. One is due exactly at the start of each stage, so that even a low
  /// rate measures one.
  [[nodiscard]] std::optional<std::int64_t> get_due_ns(std::uint64_t operation_index) const;
  /// Returns the duration, with the last stage rounded up to a whole number of its periods.
  [[nodiscard]] double get_length_ns() const;

 private:
  struct Stage {
    double start_ns = 0;
    double period_ns = 0;
    double first_index = 0;
    double end_index = 0;
  };

  std::vector<Stage> stages_;
};

}  // namespace host::worker
