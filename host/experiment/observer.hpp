#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "model/run.hpp"

namespace host {

struct Progress {
  std::size_t finished = 0;
  std::size_t total = 0;
  std::string current;  ///< The label of the result being measured.
  Nanoseconds elapsed{};
  std::optional<Nanoseconds> left;
};

/// Receives an experiment's progress. Credentials are already redacted in every argument.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void progress(const Progress& progress) = 0;
  virtual void finished(const Result& result, const Progress& progress) = 0;
  /// `line` is output of the build of `revision`; empty when that begins.
  virtual void building(const std::string& revision, const std::string& line) = 0;
  virtual void plugin_output(std::string_view lines) = 0;
};

}  // namespace host
