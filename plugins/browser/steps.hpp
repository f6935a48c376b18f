#pragma once
// What a person does in a page, with real input events.

#include <bench/context.hpp>
#include <chrono>
#include <string>

#include "browser/chromium.hpp"
#include "launch/placeholders.hpp"

namespace browser {

struct StepContext {
  Chromium& chromium;
  std::string base_url;
  const launch::StringMap& values;
  std::chrono::milliseconds timeout;
};

/// Refuses a step that is not in the documented form.
void check_step(const bench::Value& step);

/// Throws StepFailure if the step cannot be done within the timeout.
void perform_step(const bench::Value& step, const StepContext& context);

/// Throws StepFailure if a navigation that the last step started leads to an error.
void check_last_navigation(const StepContext& context);

}  // namespace browser
