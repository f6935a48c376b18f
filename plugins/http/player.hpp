#pragma once

#include <functional>
#include <string>
#include <vector>

#include "http/capture_redactor.hpp"
#include "http/outage_log.hpp"
#include "http/relevance.hpp"
#include "http/session.hpp"

namespace http {

/// What all users of a process share. They run on one thread.
struct PlayerContext {
  bench::Context& scenario;
  Client client;
  ConnectionPool pool{client};
  JsonDocument response_document;
  JsonDocument expected_document;
  CaptureRedactor redactor{};
  Relevance* relevance = nullptr;
  OutageLog* outages = nullptr;
};

/// One execution of a flow.
struct FlowRecord {
  const Flow* flow = nullptr;
  std::size_t case_index = 0;
  std::int64_t due_ns = 0;
  std::uint64_t successful_request_count = 0;
  bool has_failed_request = false;  ///< It ended at a request with no response, or with an unexpected status.
  bool has_transport_failure = false;
  std::string failure;                                      ///< Empty if it succeeded.
  std::vector<std::pair<const char*, std::int64_t>> spans;  ///< The name and duration of each part that succeeded.
};

/// One user, which plays one flow at a time on the event loop.
class Player {
 public:
  using Handler = std::function<void(Player&)>;

  Player(PlayerContext& context, std::uint32_t index);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  /// The flow takes its placeholders from `get_captures()`. Its first request is timed from `due_ns`, which may have
  /// passed. The loop calls `handler` when it has ended.
  void play_flow(const Flow& flow, std::size_t case_index, std::int64_t due_ns, Handler handler);

  [[nodiscard]] std::uint32_t get_index() const { return index_; }
  [[nodiscard]] Captures& get_captures() { return captures_; }
  [[nodiscard]] const FlowRecord& get_record() const { return record_; }

 private:
  [[nodiscard]] const Step& get_step() const { return record_.flow->steps[step_starts_ns_.size() - 1]; }
  [[nodiscard]] std::int64_t get_flow_deadline_ns() const;
  void start_step(std::int64_t start_ns);
  void send_request(std::int64_t start_ns);
  void handle_response(const std::string& failure, const Response& response);
  void handle_body(const JsonNode& body, std::int64_t now_ns);
  void finish_step(std::int64_t now_ns);
  void finish_flow(const std::string& failure);
  [[nodiscard]] std::string describe_unmet_condition(const std::vector<Condition>& conditions,
                                                     const JsonNode& body) const;

  PlayerContext& context_;
  std::uint32_t index_;
  Session session_;
  Captures captures_;
  Handler handler_;
  FlowRecord record_;
  std::vector<std::int64_t> step_starts_ns_;
  std::int64_t request_start_ns_ = 0;
  std::int64_t sent_ns_ = 0;
};

}  // namespace http
