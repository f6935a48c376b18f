#include "http/player.hpp"

#include <algorithm>
#include <utility>

namespace http {
namespace {

using std::chrono::nanoseconds;

std::string describe_step(const Step& step) {
  return step.name.empty() ? step.method + " " + step.target.pieces().front().text : step.name;
}

}  // namespace

Player::Player(PlayerContext& context, std::uint32_t index)
    : context_(context),
      index_(index),
      session_(context.pool,
               [this](const std::string& failure, Response& response) { handle_response(failure, response); }),
      captures_{{"user", {std::to_string(index), false}}} {}

void Player::play_flow(const Flow& flow, std::size_t case_index, std::int64_t due_ns, Handler handler) {
  handler_ = std::move(handler);
  record_ = {.flow = &flow, .case_index = case_index, .due_ns = due_ns, .spans = std::move(record_.spans)};
  record_.spans.clear();
  step_starts_ns_.clear();
  start_step(due_ns);
}

std::int64_t Player::get_flow_deadline_ns() const {
  const nanoseconds budget = record_.flow->budget;
  return budget.count() > 0 ? record_.due_ns + budget.count() : INT64_MAX;
}

void Player::start_step(std::int64_t start_ns) {
  if (step_starts_ns_.size() < record_.flow->steps.size()) {
    step_starts_ns_.push_back(start_ns);
    return send_request(start_ns);
  }
  if (!record_.flow->name.empty()) record_.spans.emplace_back(record_.flow->name.c_str(), start_ns - record_.due_ns);
  finish_flow("");
}

void Player::send_request(std::int64_t start_ns) {
  request_start_ns_ = start_ns;
  if (context_.outages != nullptr) sent_ns_ = read_clock_ns();
  try {
    session_.fetch_step(get_step(), captures_, start_ns + context_.client.get_timeout_ns());
  } catch (const std::invalid_argument& problem) {
    context_.client.schedule(
        0, [this, reason = std::string(problem.what())] { finish_flow("with its placeholders filled, it " + reason); });
  }
}

void Player::handle_response(const std::string& failure, const Response& response) {
  constexpr int too_many_requests = 429;
  const Step& step = get_step();
  if (!failure.empty() || !step.accepts_status(response.status)) {
    if (!context_.client.has_connected()) context_.scenario.error(failure);
    if (failure.empty() && response.status == too_many_requests) {
      context_.scenario.error(
          "was rate-limited: " + describe_step(step) +
          " got status 429, so this would measure the limit and not the service; lift it for the test");
    }
    record_.has_failed_request = true;
    record_.has_transport_failure = !failure.empty();
    return finish_flow(failure.empty() ? "status " + std::to_string(response.status) : failure);
  }
  const std::int64_t now_ns = read_clock_ns();
  ++record_.successful_request_count;
  record_.spans.emplace_back("request", now_ns - request_start_ns_);
  if (!step.reads_body()) return finish_step(now_ns);
  const JsonNode* body = context_.response_document.parse(response.body);
  body != nullptr ? handle_body(*body, now_ns) : finish_flow("the response is not JSON");
}

void Player::handle_body(const JsonNode& body, std::int64_t now_ns) {
  const Step& step = get_step();
  // Before the conditions, whose failure may quote one of these values.
  for (const auto& [name, capture] : step.captures) {
    if (const JsonNode* value = body.find_path(capture.names)) context_.redactor.add(make_captured(*value).text);
  }
  if (const std::string unmet = describe_unmet_condition(step.expected, body); !unmet.empty())
    return finish_flow(unmet);
  if (const std::string unmet = describe_unmet_condition(step.awaited, body); !unmet.empty()) {
    const std::int64_t next_poll_ns = now_ns + nanoseconds(step.poll_interval).count();
    if (next_poll_ns > get_flow_deadline_ns()) return finish_flow("out of time, and " + unmet);
    return context_.client.schedule(next_poll_ns, [this] { send_request(read_clock_ns()); });
  }
  for (const auto& [name, capture] : step.captures) {
    const JsonNode* value = body.find_path(capture.names);
    if (value == nullptr) return finish_flow("the response has no " + capture.path);
    captures_[name] = make_captured(*value);
  }
  if (step.is_scored) context_.relevance->score_response(record_.case_index, body);
  finish_step(now_ns);
}

void Player::finish_step(std::int64_t now_ns) {
  const Step& step = get_step();
  if (context_.outages != nullptr && step.shows_recovery) context_.outages->add_success(sent_ns_, now_ns);
  if (now_ns > get_flow_deadline_ns()) return finish_flow("the flow took longer than its `within`");
  if (!step.name.empty()) record_.spans.emplace_back(step.name.c_str(), now_ns - step_starts_ns_.back());
  for (const launch::SpanRange& span : record_.flow->spans) {
    if (span.last_step + 1 == step_starts_ns_.size())
      record_.spans.emplace_back(span.name.c_str(), now_ns - step_starts_ns_[span.first_step]);
  }
  if (step.pause.count() == 0) return start_step(now_ns);
  context_.client.schedule(now_ns + nanoseconds(step.pause).count(), [this] { start_step(read_clock_ns()); });
}

void Player::finish_flow(const std::string& failure) {
  if (!failure.empty()) record_.failure = describe_step(get_step()) + ": " + failure;
  session_.release_connections();
  std::exchange(handler_, nullptr)(*this);
}

// What the response has is not quoted unless it is short: it may be a token.
std::string Player::describe_unmet_condition(const std::vector<Condition>& conditions, const JsonNode& body) const {
  constexpr std::size_t max_quoted_bytes = 20;
  for (const Condition& condition : conditions) {
    const JsonNode* found = body.find_path(condition.names);
    if (found == nullptr) return "the response has no " + condition.path;
    const auto matches = [&](const Template& allowed) {
      const std::string text = allowed.fill(captures_);
      if (found->kind == JsonNode::Kind::string) return text == found->text;
      const JsonNode* expected = context_.expected_document.parse(text);
      return expected != nullptr && expected->equals(*found);
    };
    if (std::ranges::any_of(condition.allowed, matches)) continue;
    const std::string text = make_captured(*found).text;
    const bool is_quotable = text.size() <= max_quoted_bytes && !context_.redactor.has_overflowed();
    return condition.path + " is " + (is_quotable ? text : "not as expected");
  }
  return "";
}

}  // namespace http
