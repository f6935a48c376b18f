#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <charconv>
#include <cmath>

#include "replay/workflow/history.hpp"
#include "textio/files.hpp"
#include "textio/json.hpp"
#include "validation/json_error.hpp"

namespace workflow {
namespace {

namespace dom = simdjson::dom;
namespace base64 = boost::beast::detail::base64;
using Node = simdjson::simdjson_result<dom::element>;

constexpr auto type_names = std::to_array<std::string_view>(
    {"", "WorkflowExecutionStarted", "WorkflowTaskScheduled", "WorkflowTaskStarted", "WorkflowTaskCompleted",
     "ActivityTaskStarted", "ActivityTaskCompleted", "ActivityTaskFailed", "ActivityTaskTimedOut", "TimerFired",
     "WorkflowExecutionSignaled", "ActivityTaskScheduled", "TimerStarted", "TimerCanceled", "MarkerRecorded",
     "WorkflowExecutionCompleted", "WorkflowExecutionFailed", ""});

// Commands that other workflows issue, and ours never do.
constexpr auto other_commands = std::to_array<std::string_view>(
    {"ActivityTaskCancelRequested", "StartChildWorkflowExecutionInitiated", "SignalExternalWorkflowExecutionInitiated",
     "RequestCancelExternalWorkflowExecutionInitiated", "UpsertWorkflowSearchAttributes", "WorkflowPropertiesModified",
     "WorkflowExecutionCanceled", "WorkflowExecutionContinuedAsNew", "WorkflowExecutionUpdateAccepted",
     "WorkflowExecutionUpdateCompleted", "NexusOperationScheduled", "NexusOperationCancelRequested"});

std::string_view text_of(Node node) {
  std::string_view text;
  return std::move(node).get(text) == simdjson::SUCCESS ? text : "";
}

/// Protobuf's JSON writes a 64-bit number as a string, and allows a number.
std::int64_t id_of(Node node) {
  std::int64_t id = 0;
  const std::string_view digits = text_of(node);
  if (std::move(node).get(id) != simdjson::SUCCESS) std::from_chars(digits.begin(), digits.end(), id);
  return id;
}

std::string payload_of(Node payloads) {
  const std::string_view encoded = text_of(payloads["payloads"].at(0)["data"]);
  std::string decoded(base64::decoded_size(encoded.size()) + 3, '\0');
  decoded.resize(base64::decode(decoded.data(), encoded.data(), encoded.size()).first);
  return decoded;
}

std::int64_t duration_ms_of(Node node) {
  constexpr double longest_s = 315'576'000'000;  // Protobuf's limit.
  const std::string_view text = text_of(node);
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc{} || std::string_view(end, text.end()) != "s" || !(std::abs(seconds) <= longest_s)) {
    throw ReplayError("a timer has no duration such as \"3600s\"");
  }
  return std::llround(seconds * 1000);
}

/// EVENT_TYPE_TIMER_FIRED becomes TimerFired.
std::string type_name_of(std::string_view spelling) {
  constexpr std::string_view prefix = "EVENT_TYPE_";
  if (!spelling.starts_with(prefix)) return std::string(spelling);
  std::string name;
  for (std::size_t at = prefix.size(); at < spelling.size(); ++at) {
    if (spelling[at] != '_') name += spelling[at - 1] == '_' ? spelling[at] : static_cast<char>(spelling[at] | 0x20);
  }
  return name;
}

std::string marker_name_of(Node attributes) {
  std::string name(text_of(attributes["markerName"]));
  if (name != "core_patch") return name;
  dom::parser parser;
  return "patch " + std::string(text_of(parser.parse(payload_of(attributes["details"]["patch-data"]))["id"]));
}

Event read_event(dom::element node) {
  std::string type = type_name_of(text_of(node["eventType"]));
  if (type.empty()) throw ReplayError("it has no eventType");
  const auto* known = std::ranges::find(type_names, type);
  if (known == type_names.end()) {
    return {
        std::ranges::find(other_commands, type) != other_commands.end() ? EventType::other_command : EventType::other,
        type};
  }
  Event event{static_cast<EventType>(known - type_names.begin())};
  type.front() |= 0x20;
  const Node attributes = node[type + "EventAttributes"];
  event.refers_to = id_of(attributes[type.starts_with("timer") ? "startedEventId" : "scheduledEventId"]);
  event.payload = payload_of(attributes[type.ends_with("Completed") ? "result" : "input"]);
  switch (event.type) {
    case EventType::started: event.name = text_of(attributes["workflowType"]["name"]); break;
    case EventType::activity_scheduled: event.name = text_of(attributes["activityType"]["name"]); break;
    case EventType::signalled: event.name = text_of(attributes["signalName"]); break;
    case EventType::marker: event.name = marker_name_of(attributes); break;
    case EventType::timer_started: event.duration_ms = duration_ms_of(attributes["startToFireTimeout"]); break;
    case EventType::failed: event.name = text_of(attributes["failure"]["applicationFailureInfo"]["type"]); break;
    default: break;
  }
  return event;
}

}  // namespace

std::string_view name_of(EventType type) {
  return type_names.at(static_cast<std::size_t>(type));
}

std::string describe(const Event& command) {
  if (command.type == EventType::other_command) return command.name;
  if (command.type == EventType::timer_started) return fmt::format("TimerStarted {} ms", command.duration_ms);
  if (command.type == EventType::timer_cancelled) return fmt::format("TimerCanceled of event {}", command.refers_to);
  return fmt::format("{}{}{}", name_of(command.type), command.name.empty() ? "" : " ", command.name);
}

History parse_history(std::string_view json) {
  thread_local dom::parser parser;
  dom::element root;
  if (const auto error = parser.parse(json.data(), json.size()).get(root)) {
    throw ReplayError(validation::describe_json_error(json, error));
  }
  dom::array events;
  if (root["events"].get(events) != simdjson::SUCCESS && root["history"]["events"].get(events) != simdjson::SUCCESS) {
    throw ReplayError("it has no list of \"events\"");
  }
  for (const char* key : {"nextPageToken", "next_page_token"}) {
    if (std::string_view token; root[key].get(token) == simdjson::SUCCESS && !token.empty())
      throw ReplayError(fmt::format("it has a {}, so it is one page of a longer history; export every page", key));
  }
  History history;
  history.reserve(events.size());
  for (const dom::element node : events) {
    const std::size_t number = history.size() + 1;
    try {
      history.push_back(read_event(node));
      if (const auto id = id_of(node["eventId"]); id != std::ssize(history))
        throw ReplayError(fmt::format("its eventId is {}; events are missing or out of order", id));
    } catch (const ReplayError& error) {
      throw ReplayError(fmt::format("event {}: {}", number, error.what()));
    }
  }
  if (history.empty() || history.front().type != EventType::started)
    throw ReplayError("it does not begin with WorkflowExecutionStarted");
  return history;
}

std::string read_history_text(const std::string& path) {
  constexpr std::size_t limit_mib = 512;
  return textio::read_text(path, limit_mib);
}

}  // namespace workflow
