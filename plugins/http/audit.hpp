#pragma once

#include <string>
#include <vector>

#include "http/generator.hpp"

namespace http {

/// Remembers each flow that succeeded and has an audit, and plays those audits after the load.
class Auditor {
 public:
  explicit Auditor(std::size_t user_count) : writes_by_user_(user_count) {}

  /// Call it when the flow of `player` has succeeded.
  void add_write(Player& player);
  /// Each audit runs as the user who made the write. Reports `lost_writes`, and fails the result unless that is 0.
  void run_audits(Generator& generator, PlayerContext& context);

 private:
  struct Write {
    const Flow* audit = nullptr;
    std::vector<Captured> values;  ///< Of the audit's variables, in their order.
  };

  std::vector<std::vector<Write>> writes_by_user_;
};

}  // namespace http
