#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "replay/workflow/run.hpp"

namespace workflow {
namespace {

using rules::Definition;
using rules::Engine;

constexpr std::string_view next;

std::int64_t deadline_ms(Definition& step, std::string_view key) {
  constexpr double longest_s = 1e9;
  const double seconds = step.number(key);
  if (seconds <= 0 || seconds > longest_s) step.reject(key, "must be a number of seconds above 0");
  return std::llround(seconds * 1000);
}

/// The input of an activity that reads the run's context.
std::string about(const Run& run, std::string_view key, std::string_view value) {
  return fmt::format(R"({{"{}":{},"context":{}}})", key, textio::to_json_string(value), run.context.json());
}

std::string_view record_decision(Run& run, const std::string& decision, std::string_view by) {
  run.context.set("result", run.call("recordDecision", fmt::format(R"({{"decision":{},"by":"{}"}})",
                                                                   textio::to_json_string(decision), by)));
  return end;
}

Step activity(Definition& step, Engine& /*engine*/) {
  return [id = step.text("id"), name = step.text("activity")](Run& run) {
    run.context.set(id, run.call(name, about(run, "step", id)));
    return next;
  };
}

Step evaluate_rules(Definition& step, Engine& /*engine*/) {
  return [id = step.text("id"), rule_set = step.text("rule_set")](Run& run) {
    run.context.set(id, run.call("evaluateRules", about(run, "ruleSet", rule_set)));
    return next;
  };
}

Step branch(Definition& step, Engine& engine) {
  const std::shared_ptr<const rules::Rule> condition = engine.compile(step.value("when"), step.place());
  return [condition, then = step.text("then"), otherwise = step.text("else")](Run& run) {
    rules::Scratch scratch;
    return condition->evaluate(Document(run.context.json()).root(), scratch).outcome == rules::Outcome::pass
               ? then
               : otherwise;
  };
}

Step patched(Definition& step, Engine& /*engine*/) {
  return [patch = std::string(step.text("patch")), then = step.text("then"), otherwise = step.text("else")](Run& run) {
    return run.journal.patched(patch) ? then : otherwise;
  };
}

Step wait_for_collection(Definition& step, Engine& /*engine*/) {
  return [id = step.text("id"), deadline = deadline_ms(step, "deadline_s")](Run& run) {
    run.call("requestCollection", about(run, "step", id));
    const auto submission = run.await_signal("collectionSubmitted", deadline);
    if (!submission) throw Failure("CollectionTimeout");
    run.context.set(id, *submission);
    return next;
  };
}

Step call_app(Definition& step, Engine& /*engine*/) {
  const std::int64_t timeout = step.find("callback_timeout_s") != nullptr ? deadline_ms(step, "callback_timeout_s") : 0;
  return [id = step.text("id"), app = step.text("app"), timeout](Run& run) {
    std::optional<std::string> answer = run.call(timeout == 0 ? "callApp" : "startAppCall", about(run, "app", app));
    if (timeout != 0) answer = run.await_signal("appCallback", timeout);
    if (!answer) {
      run.call("timeoutAppCallback", about(run, "app", app));
      throw Failure("CallbackTimeout");
    }
    if (timeout != 0 && Document(*answer).text("status") != "completed") throw Failure("AppCallbackFailed");
    run.context.set(id, *answer);
    return next;
  };
}

Step create_case(Definition& step, Engine& /*engine*/) {
  return [id = step.text("id"), sla = deadline_ms(step, "sla_s")](Run& run) {
    run.context.set(id, run.call("createCase", about(run, "step", id)));
    run.sla_timer = run.journal.issue({.type = EventType::timer_started, .duration_ms = sla});
    return next;
  };
}

Step manual_decision(Definition& step, Engine& /*engine*/) {
  return [id = step.text("id")](Run& run) {
    Event event = run.journal.await({.timer = run.sla_timer, .signal = "manualDecision"});
    if (event.type == EventType::timer_fired) {
      run.call("escalateCase", about(run, "step", id));
      event = run.journal.await({.signal = "manualDecision"});
    } else if (run.sla_timer != 0) {
      run.journal.issue({.type = EventType::timer_cancelled, .refers_to = run.sla_timer});
    }
    return record_decision(run, Document(event.payload).text("decision"), "manual");
  };
}

Step automated_decision(Definition& step, Engine& /*engine*/) {
  return [path = std::string(step.text("from")) + ".decision"](Run& run) {
    return record_decision(run, Document(run.context.json()).text(path), "automated");
  };
}

// Each batch is given the summary of those before it.
Step batches(Definition& step, Engine& /*engine*/) {
  const double size = step.number("size");
  if (size < 1 || size > 1e6) step.reject("size", "must be from 1 to 1,000,000");
  return [id = step.text("id"), name = step.text("activity"), count_path = step.text("count"),
          size = std::llround(size)](Run& run) {
    const std::int64_t count = Document(run.context.json()).integer(count_path);
    std::string summary = "null";
    for (std::int64_t first = 0; first < count; first += size) {
      summary = run.call(name, fmt::format(R"({{"first":{},"count":{},"summary":{}}})", first,
                                           std::min<std::int64_t>(size, count - first), summary));
    }
    run.context.set(id, summary);
    return next;
  };
}

}  // namespace

StepKinds standard_step_kinds() {
  return {{"activity", activity},
          {"automated_decision", automated_decision},
          {"batches", batches},
          {"branch", branch},
          {"call_app", call_app},
          {"create_case", create_case},
          {"evaluate_rules", evaluate_rules},
          {"manual_decision", manual_decision},
          {"patched", patched},
          {"wait_for_collection", wait_for_collection}};
}

}  // namespace workflow
