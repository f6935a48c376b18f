#include <fmt/chrono.h>

#include <boost/beast/core/detail/base64.hpp>

#include "replay/workflow/history.hpp"
#include "textio/json.hpp"

namespace workflow {
namespace {

using textio::to_json_object;
using textio::to_json_string;

std::string to_base64(std::string_view bytes) {
  namespace coding = boost::beast::detail::base64;
  std::string encoded(coding::encoded_size(bytes.size()), '\0');
  coding::encode(encoded.data(), bytes.data(), bytes.size());
  return encoded;
}

std::string payloads(std::string_view json) {
  return fmt::format(R"({{"payloads":[{{"metadata":{{"encoding":"{}"}},"data":"{}"}}]}})", to_base64("json/plain"),
                     to_base64(json));
}

/// Protobuf's JSON writes a 64-bit number as a string.
std::string id_json(std::int64_t id) {
  return to_json_string(std::to_string(id));
}

textio::JsonMembers own_attributes(const Event& event, std::int64_t id) {
  const std::string name = to_json_string(event.name);
  const std::string earlier = id_json(event.refers_to);
  switch (event.type) {
    case EventType::started: return {{"workflowType", to_json_object({{"name", name}})}};
    case EventType::signalled: return {{"signalName", name}};
    case EventType::activity_scheduled:
      return {{"activityId", id_json(id)}, {"activityType", to_json_object({{"name", name}})}};
    case EventType::timer_started:
      return {{"timerId", id_json(id)},
              {"startToFireTimeout", fmt::format(R"("{}s")", static_cast<double>(event.duration_ms) / 1000)}};
    case EventType::timer_fired:
    case EventType::timer_cancelled: return {{"timerId", earlier}, {"startedEventId", earlier}};
    case EventType::marker: {
      const std::string patch = to_json_object(
          {{"id", to_json_string(event.name.substr(event.name.find(' ') + 1))}, {"deprecated", "false"}});
      return {{"markerName", to_json_string("core_patch")},
              {"details", to_json_object({{"patch-data", payloads(patch)}})}};
    }
    case EventType::failed:
      return {{"failure",
               to_json_object({{"message", name}, {"applicationFailureInfo", to_json_object({{"type", name}})}})}};
    default: break;
  }
  if (event.refers_to == 0) return {};
  if (event.refers_to + 1 == id || !name_of(event.type).ends_with("Completed")) return {{"scheduledEventId", earlier}};
  return {{"scheduledEventId", earlier}, {"startedEventId", id_json(id - 1)}};
}

std::string attributes_of(const Event& event, std::int64_t id, std::int64_t last_task) {
  textio::JsonMembers attributes = own_attributes(event, id);
  if (!event.payload.empty())
    attributes.emplace_back(name_of(event.type).ends_with("Completed") ? "result" : "input", payloads(event.payload));
  if (event.is_command()) attributes.emplace_back("workflowTaskCompletedEventId", id_json(last_task));
  return to_json_object(attributes);
}

}  // namespace

// An event a line, so that a new recording's difference can be read.
std::string to_json(const History& history) {
  std::string text = "{\"events\": [";
  std::int64_t id = 0;
  std::int64_t last_task = 0;
  for (const Event& event : history) {
    if (++id; event.type == EventType::task_completed) last_task = id;
    std::string name(name_of(event.type));
    std::string spelling = "EVENT_TYPE";
    for (const char letter : name)
      spelling.append(letter < 'a' ? "_" : "").push_back(static_cast<char>(letter & ~0x20));
    name.at(0) |= 0x20;
    const std::string time = fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(event.time_ms / 1000), event.time_ms % 1000);
    text +=
        (id == 1 ? "\n" : ",\n") + to_json_object({{"eventId", id_json(id)},
                                                   {"eventTime", to_json_string(time)},
                                                   {"eventType", to_json_string(spelling)},
                                                   {name + "EventAttributes", attributes_of(event, id, last_task)}});
  }
  return text + "\n]}\n";
}

}  // namespace workflow
