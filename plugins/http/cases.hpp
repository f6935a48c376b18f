#pragma once
// The file that the parameter `cases` names.

#include <optional>
#include <string>
#include <vector>

#include "http/flow.hpp"

namespace http {

struct Case {
  std::string id;  ///< Its `_id` or `id`; empty if it has neither.
  std::size_t line_number = 0;
  Captures fields;  ///< As `case.FIELD`; only those that a flow uses.
  std::vector<std::string> required_ids;

  [[nodiscard]] std::string get_name() const { return id.empty() ? "line " + std::to_string(line_number) : id; }
};

/// Returns no cases if the parameter is not set. Rejects a case that lacks a field which `flows` use.
[[nodiscard]] std::vector<Case> read_cases(bench::Context& context, const std::vector<Flow>& flows);

/// FNV-1a, which is the same in every build.
class Fingerprint {
 public:
  void add(std::string_view text) {
    constexpr std::uint64_t prime = 0x100000001b3;
    for (const char c : text) value_ = (value_ ^ static_cast<unsigned char>(c)) * prime;
    value_ *= prime;  // A separator.
  }
  [[nodiscard]] std::uint64_t get_value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace http
