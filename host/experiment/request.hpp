#pragma once
// What the command line asks of an experiment.

#include <optional>

#include "model/plan.hpp"

namespace host {

/// What the command line adds to a policy.
struct GateOptions {
  std::optional<Value> threshold;
  bool strict = false;
};

struct RunRequest {
  Names sources;
  Selection selection;
  Names settings;          ///< NAME=VALUE
  Names against_settings;  ///< NAME=VALUE
  std::string against;
  std::string label;
  Names command;
  SchedulingOptions scheduling;
  GateOptions gate;
  std::string history_path;
};

}  // namespace host
