#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rules/value/value.hpp"
#include "textio/files.hpp"

namespace rules {

/// Also of a rule or an expression.
using textio::InvalidInput;

/// Reads JSON into values, and owns them. A number with no fraction or exponent is an int (a uint above 2^63 - 1), any
/// other a double. A repeated key is an error. Every function throws InvalidInput.
class Documents {
 public:
  struct Line {
    std::size_t number;
    Value document;
  };

  Documents();
  ~Documents();

  /// `origin` names the text in messages.
  Value parse(std::string_view json, std::string_view origin = "JSON");
  Value read(const std::string& path);
  /// JSON Lines. Blank lines are skipped; a file with no document is an error.
  std::vector<Line> read_lines(const std::string& path);

  /// A hash of all the JSON read so far, whatever its white space, which identifies a workload.
  [[nodiscard]] std::string digest() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace rules
