#include "http/session.hpp"

namespace http {

void Session::fetch_step(const Step& step, const Captures& captures, std::int64_t deadline_ns) {
  step_ = &step;
  request_ = step.constant ? &*step.constant : &own_request_.emplace(step.request(captures));
  deadline_ns_ = deadline_ns;
  redirect_count_ = 0;
  send_request();
}

void Session::release_connections() {
  for (Connection* connection : connections_) pool_.release_connection(*connection);
  connections_.clear();
}

void Session::send_request() {
  const Origin& origin = request_->origin;
  const auto held = std::ranges::find_if(
      connections_, [&](const Connection* each) { return each->get_origin().is_same_server(origin); });
  Connection* connection =
      held != connections_.end() ? *held : connections_.emplace_back(&pool_.acquire_connection(origin));
  connection->send(*request_, {deadline_ns_, step_->reads_body(), cookies_.format_header(origin, request_->target)},
                   [this](const std::string& failure, Response& response) { handle_response(failure, response); });
}

void Session::handle_response(const std::string& failure, Response& response) {
  constexpr int max_redirect_count = 10;
  if (!failure.empty()) return handler_(failure, response);
  for (const std::string& header : response.set_cookies)
    cookies_.store_cookie(request_->origin, request_->target, header);
  if (!is_redirect(response) || step_->accepts_status(response.status)) return handler_(failure, response);
  if (++redirect_count_ > max_redirect_count) return handler_("more than 10 redirects", response);
  try {
    own_request_ = make_redirected_request(*request_, response);
  } catch (const std::invalid_argument& problem) {
    return handler_(std::string("a redirect's Location ") + problem.what(), response);
  }
  request_ = &*own_request_;
  send_request();
}

}  // namespace http
