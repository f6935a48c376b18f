#include <filesystem>
#include <functional>
#include <iostream>

#include "http_client/connection.hpp"
#include "process/child_process.hpp"
#include "replay/workflow/catalog.hpp"

namespace {

constexpr const char* usage = R"(usage: workflow-replay [--definitions FILE] [--commands] FILE... [--from-api RUN_ID]...

Replays histories in Temporal's JSON format, and prints "ok NAME" or "FAIL NAME: ERROR" for each.
  --from-api RUN_ID    Fetch this run's history from API_URL, with the admin's API_TOKEN
  --definitions FILE   Use these workflow definitions in place of the seeded ones
  --commands           Also list the commands that each history records
Exit status: 0 if all replay, 1 if one does not, 2 for bad usage.
)";

struct Source {
  std::string name;
  std::function<std::string()> read;
};

struct Request {
  std::vector<Source> sources;
  std::string definitions;
  bool lists_commands = false;
};

Source from_api(const std::string& run) {
  const std::string token = process::get_environment_variable("API_TOKEN");
  if (token.empty() || process::get_environment_variable("API_URL").empty())
    throw std::invalid_argument("--from-api needs API_URL and API_TOKEN");
  http::Url url;
  try {
    url = http::parse_url(process::get_environment_variable("API_URL"));
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(std::string("API_URL ") + problem.what());
  }
  const std::string target = url.target.substr(0, url.target.find_last_not_of('/') + 1) + "/workflow-runs/" +
                             http::percent_encode(run) + "/history";
  return {run, [=] {
            const http::Client client(std::chrono::seconds(60));
            http::Response response =
                http::Connection(client, url.origin)
                    .exchange({"GET", url.origin, target, {{"Authorization", "Bearer " + token}}});
            if (response.status != 200)
              throw std::runtime_error("the API answered with status " + std::to_string(response.status));
            return std::move(response.body);
          }};
}

Request read_arguments(const std::vector<std::string>& arguments) {
  Request request;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const bool has_value = i + 1 < arguments.size();
    if (argument == "--from-api" && has_value) {
      request.sources.push_back(from_api(arguments[++i]));
    } else if (argument == "--definitions" && has_value) {
      request.definitions = arguments[++i];
    } else if (argument == "--commands") {
      request.lists_commands = true;
    } else if (argument.starts_with('-')) {
      throw std::invalid_argument(argument + " is no option, or lacks its value");
    } else {
      const std::filesystem::path path = argument;
      request.sources.push_back({path.extension() == ".json" ? path.stem() : path.filename(),
                                 [argument] { return workflow::read_history_text(argument); }});
    }
  }
  if (request.sources.empty()) throw std::invalid_argument("name at least one history");
  return request;
}

bool replays(const workflow::Catalog& catalog, const Source& source, bool lists_commands) {
  workflow::History history;
  std::string failure;
  try {
    history = workflow::parse_history(source.read());
    catalog.run(history);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  std::cout << (failure.empty() ? "ok " + source.name : "FAIL " + source.name + ": " + failure) << '\n';
  for (const workflow::Event& event : history) {
    if (lists_commands && event.is_command()) std::cout << "  " << workflow::describe(event) << '\n';
  }
  return failure.empty();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"--help"}) return (std::cout << usage) ? 0 : 1;
  const Request request = read_arguments(arguments);
  const workflow::Catalog catalog =
      request.definitions.empty() ? workflow::Catalog()
                                  : workflow::Catalog(textio::read_text(request.definitions), request.definitions);
  bool all = true;
  for (const Source& source : request.sources) all = replays(catalog, source, request.lists_commands) && all;
  return all ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "workflow-replay: " << error.what() << '\n';
  if (dynamic_cast<const textio::InvalidInput*>(&error) == nullptr) std::cerr << '\n' << usage;
  return 2;
}
