#pragma once
// The filter that a suite's `main` passes to RunSpecifiedBenchmarks or SetBenchmarkFilter.

#include <regex.h>

#include <string>

namespace benchmark::internal {

/// A POSIX extended regular expression, negated by a leading `-`. An empty filter and `all` match every name.
class NameFilter {
 public:
  explicit NameFilter(const std::string& filter)
      : is_negated_(filter.rfind('-', 0) == 0),
        is_valid_(regcomp(&expression_, filter.empty() || filter == "all" ? "^" : &filter[is_negated_ ? 1 : 0],
                          REG_EXTENDED | REG_NOSUB) == 0) {}
  NameFilter(const NameFilter&) = delete;
  NameFilter& operator=(const NameFilter&) = delete;
  ~NameFilter() {
    if (is_valid_) regfree(&expression_);
  }

  bool is_valid() const { return is_valid_; }
  bool matches(const std::string& name) const {
    return is_valid_ && (regexec(&expression_, name.c_str(), 0, nullptr, 0) == 0) != is_negated_;
  }

 private:
  regex_t expression_{};
  bool is_negated_;
  bool is_valid_;
};

}  // namespace benchmark::internal
