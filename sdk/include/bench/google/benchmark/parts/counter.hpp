#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace benchmark {

using IterationCount = std::int64_t;
using ComplexityN = std::int64_t;

class Counter {
 public:
  enum Flags : std::uint32_t {
    kDefaults = 0,
    kIsRate = 1,
    kAvgThreads = 2,
    kAvgThreadsRate = kIsRate | kAvgThreads,
    kIsIterationInvariant = 4,
    kIsIterationInvariantRate = kIsRate | kIsIterationInvariant,
    kAvgIterations = 8,
    kAvgIterationsRate = kIsRate | kAvgIterations,
    kInvert = 1U << 31,
  };
  enum OneK { kIs1000 = 1000, kIs1024 = 1024 };

  Counter(double amount = 0, Flags meaning = kDefaults, OneK thousand = kIs1000)
      : value(amount), flags(meaning), oneK(thousand) {}
  operator const double&() const { return value; }
  operator double&() { return value; }

  double value;
  Flags flags;
  OneK oneK;
};

constexpr Counter::Flags operator|(Counter::Flags left, Counter::Flags right) {
  return static_cast<Counter::Flags>(static_cast<std::uint32_t>(left) | static_cast<std::uint32_t>(right));
}

using UserCounters = std::map<std::string, Counter>;

}  // namespace benchmark
