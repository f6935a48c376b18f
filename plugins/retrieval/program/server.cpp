#include "retrieval/program/server.hpp"

#include "process/loopback_server.hpp"
#include "retrieval/program/answers.hpp"

namespace retrieval {
namespace {

constexpr std::size_t threads = 16;

constexpr const char* viewer =
#include "viewer.inc"
    ;

/// Each thread has its own connection. Searches by embedding share one, so that the index is in memory once.
class Connections {
 public:
  explicit Connections(const std::string& file) : file_(file), with_index_(file, sqlite::Access::read) {}

  std::string answer(const Question& question, const httplib::Request& request) {
    process::Options options;
    for (const auto& [name, value] : request.params) options.add(name, value);
    if (request.has_param("like")) {
      const std::lock_guard turn(mutex_);
      return question.answer(with_index_, options);
    }
    thread_local Store own(file_, sqlite::Access::read);
    return question.answer(own, options);
  }

 private:
  std::string file_;
  std::mutex mutex_;
  Store with_index_;
};

void reply(httplib::Response& response, int status, const std::string& json) {
  response.status = status;
  response.set_content(json, "application/json; charset=utf-8");
}

void add_routes(httplib::Server& server, Connections& connections) {
  server.Get("/", [](const httplib::Request&, httplib::Response& response) {
    response.set_content(viewer, "text/html; charset=utf-8");
  });
  for (const Question& question : questions) {
    server.Get("/api/" + std::string(question.name), [&](const httplib::Request& request, httplib::Response& response) {
      if (!process::is_addressed_to_loopback(request))
        return reply(response, 403, error_json("use 127.0.0.1 or localhost"));
      try {
        reply(response, 200, connections.answer(question, request));
      } catch (const NotFound& error) {
        reply(response, 404, error_json(error.what()));
      } catch (const std::invalid_argument& error) {
        reply(response, 400, error_json(error.what()));
      } catch (const std::exception& error) {
        reply(response, 500, error_json(error.what()));
      }
    });
  }
}

}  // namespace

void serve(const std::string& file, int port) {
  Connections connections(file);
  httplib::Server server;
  add_routes(server, connections);
  process::serve_on_loopback(server, port, threads);
}

}  // namespace retrieval
