#include "config/config.hpp"

namespace host {
namespace {

Nanoseconds read_positive_duration(const Value& value) {
  const Nanoseconds duration = read_duration(value);
  if (duration.count() <= 0) reject(value, "must be longer than 0");
  return duration;
}

double read_rate(const Value& value, const char* problem) {
  const auto rate = parse_quantity(value.spelling());
  if (!rate || rate->dimension != Dimension::rate || rate->value <= 0) reject(value, problem);
  return rate->value;
}

/// Sets the stages of `load`, with the rate and the duration that follow from them.
void read_stages(const Value& stages, Load& load) {
  constexpr std::size_t max_stages = 100;
  if (!stages.is_list() || stages.items.empty() || stages.items.size() > max_stages)
    reject(stages, "must be a list of 1 to 100 stages, such as {rate: 100/s, duration: 10s}");
  load.duration = {};
  for (const Value& stage : read_list(stages)) {
    read_map(stage, {"rate", "duration"});
    if (stage["rate"].is_null() || stage["duration"].is_null())
      reject(stage, "needs a rate and a duration in each stage");
    load.stages.push_back(
        {read_rate(stage["rate"], "must be a rate, such as 500/s"), read_positive_duration(stage["duration"])});
    load.duration += load.stages.back().duration;
  }
  load.rate_per_s = load.stages.front().rate_per_s;
}

}  // namespace

Sampling read_sampling(const Value& value) {
  constexpr std::int64_t max_rounds = 1'000'000;
  constexpr std::int64_t max_iterations = std::int64_t{1} << 50;
  Sampling sampling;
  for (const Value& item :
       read_map(value, {"warmup", "time", "timeout", "min_rounds", "trials", "iterations", "interleave", "counters"})) {
    if (item.key == "warmup" && parse_integer(item.spelling())) {
      sampling.warmup_count = read_count(item, 0, max_iterations);
    } else if (item.key == "warmup") {
      sampling.warmup_time = read_duration(item);
    } else if (item.key == "time") {
      sampling.time = read_positive_duration(item);
    } else if (item.key == "timeout") {
      sampling.timeout = read_positive_duration(item);
    } else if (item.key == "min_rounds") {
      sampling.min_rounds = read_count(item, 1, max_rounds);
    } else if (item.key == "interleave") {
      sampling.interleave = read_bool(item);
    } else if (item.key == "counters") {
      sampling.counters = read_bool(item);
    } else if (item.key == "trials") {
      sampling.trials = read_count(item, 1, max_rounds);
    } else {
      sampling.iterations = read_count(item, 1, max_iterations);
    }
  }
  return sampling;
}

Load read_load(const Value& value) {
  constexpr std::int64_t max_users = 10'000;
  Load load;
  for (const Value& item : read_map(value, {"users", "rate", "duration", "stages"})) {
    if (item.key == "users") {
      load.users = static_cast<std::uint32_t>(read_count(item, 1, max_users));
    } else if (item.key == "stages") {
      read_stages(item, load);
    } else if (value.find("stages") != nullptr) {
      reject(item, "cannot stand beside stages, each of which has its own");
    } else if (item.key == "duration") {
      load.duration = read_positive_duration(item);
    } else if (item.spelling() == "max") {
      load.searches_rate = true;
    } else {
      load.rate_per_s = read_rate(item, "must be a rate, such as 500/s, or max");
    }
  }
  return load;
}

}  // namespace host
