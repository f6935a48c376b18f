#include "replay/onboarding/api.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <random>

#include "process/loopback_server.hpp"
#include "process/options.hpp"
#include "textio/json.hpp"

namespace onboarding {
namespace {

using httplib::Request;
using textio::to_json_string;

struct Reply {
  int status = 200;
  std::string body;
};

/// Ends a request with this status.
struct Refusal : std::runtime_error {
  Refusal(int code, const std::string& reason) : runtime_error(reason), status(code) {}
  int status;
};

std::string new_token() {
  thread_local std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

void require_token(const Request& request, const std::string& token) {
  const std::string given = request.get_header_value("Authorization");
  const std::string expected = "Bearer " + token;
  if (token.empty() || given.size() != expected.size() ||
      CRYPTO_memcmp(given.data(), expected.data(), given.size()) != 0) {
    throw Refusal(401, "this needs another token");
  }
}

const std::string& object_in(const Request& request) {
  if (!workflow::Document(request.body).root().is(rules::Kind::map)) {
    throw Refusal(400, "the body must be a JSON object");
  }
  return request.body;
}

class Api {
 public:
  Api(Store& store, const workflow::Catalog& catalog, Worker& worker, const ApiSettings& settings)
      : store_(store), catalog_(catalog), worker_(worker), settings_(settings) {}

  Reply add_subject(const Request& request) {
    return {201, fmt::format(R"({{"id":{}}})", store_.add_subject(object_in(request)))};
  }

  Reply start_run(const Request& request) {
    const workflow::Document body(object_in(request));
    if (!catalog_.has_workflow(body.text("workflow"))) throw Refusal(400, "workflow names no workflow");
    const auto run = store_.start_run(body.text("workflow"), body.integer("subjectId"), new_token());
    if (!run) throw Refusal(400, "subjectId names no subject");
    worker_.wake();
    return {201, fmt::format(R"({{"id":{}}})", *run)};
  }

  Reply show_run(const Request& request) {
    const RunState state = state_of(request);
    const auto or_null = [](const std::string& text) { return text.empty() ? "null" : to_json_string(text); };
    return {200, fmt::format(R"({{"status":"{}","outcome":{},"submissionToken":{}}})", state.status,
                             or_null(state.outcome), or_null(state.status == "waiting_collection" ? state.token : ""))};
  }

  Reply submit(const Request& request) {
    require_token(request, state_of(request).token);
    if (!store_.submit(run_of(request), object_in(request)))
      throw Refusal(409, "the run is not waiting for a submission");
    worker_.wake();
    return {202, "{}"};
  }

  Reply show_history(const Request& request) {
    require_token(request, settings_.admin_token);
    state_of(request);
    return {200, workflow::to_json(store_.history_of(run_of(request)))};
  }

  [[nodiscard]] std::string gauges() const {
    const std::size_t used = worker_.slots_used();
    return fmt::format(
        "# TYPE workflow_runs_active gauge\nworkflow_runs_active {}\n# TYPE worker_task_slots_used "
        "gauge\nworker_task_slots_used {}\n"
        "# TYPE worker_task_slots_available gauge\nworker_task_slots_available {}\n",
        store_.active_runs(), used, worker_.slots() - used);
  }

  httplib::Server::Handler handler(Reply (Api::*route)(const Request&)) {
    return [this, route](const Request& request, httplib::Response& response) {
      const auto refusal = [](int status, const char* reason) {
        return Reply{status, fmt::format(R"({{"error":{}}})", to_json_string(reason))};
      };
      Reply reply;
      try {
        admit(request);
        reply = (this->*route)(request);
      } catch (const Refusal& refused) {
        reply = refusal(refused.status, refused.what());
      } catch (const rules::InvalidInput& error) {
        reply = refusal(400, error.what());
      } catch (const std::exception& error) {
        reply = refusal(500, error.what());
      }
      response.status = reply.status;
      response.set_content(reply.body, "application/json");
    };
  }

 private:
  static std::int64_t run_of(const Request& request) {
    return process::parse_integer("run", request.matches[1].str(), 0, INT64_MAX);
  }

  RunState state_of(const Request& request) {
    const auto state = store_.state_of(run_of(request));
    if (!state) throw Refusal(404, "there is no such run");
    return *state;
  }

  void admit(const Request& request) {
    constexpr std::int64_t minute_ms = 60'000;
    if (!process::is_addressed_to_loopback(request)) throw Refusal(403, "use 127.0.0.1 or localhost");
    if (settings_.requests_per_minute == 0) return;
    const std::lock_guard lock(mutex_);
    if (now_ms() - window_start_ms_ >= minute_ms) {
      window_start_ms_ = now_ms();
      requests_in_window_ = 0;
    }
    if (++requests_in_window_ > settings_.requests_per_minute)
      throw Refusal(429, "too many requests; --rate-limit 0 lifts the limit");
  }

  Store& store_;
  const workflow::Catalog& catalog_;
  Worker& worker_;
  const ApiSettings& settings_;
  std::mutex mutex_;
  std::int64_t window_start_ms_ = 0;
  std::int64_t requests_in_window_ = 0;
};

}  // namespace

void serve(Store& store, const workflow::Catalog& catalog, Worker& worker, const ApiSettings& settings) {
  constexpr std::size_t most_connections = 256;
  Api api(store, catalog, worker, settings);
  httplib::Server server;
  server.set_payload_max_length(1 << 20);
  server.Post("/subjects", api.handler(&Api::add_subject));
  server.Post("/workflow-runs", api.handler(&Api::start_run));
  server.Get(R"(/workflow-runs/(\d{1,18}))", api.handler(&Api::show_run));
  server.Post(R"(/workflow-runs/(\d{1,18})/submission)", api.handler(&Api::submit));
  server.Get(R"(/workflow-runs/(\d{1,18})/history)", api.handler(&Api::show_history));
  server.Get("/metrics", [&api](const Request&, httplib::Response& response) {
    response.set_content(api.gauges(), "text/plain; version=0.0.4");
  });
  process::serve_on_loopback(server, settings.port, most_connections);
}

}  // namespace onboarding
