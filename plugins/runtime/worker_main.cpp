#include <cstdio>
#include <stdexcept>

#include "process/options.hpp"
#include "runtime/sessions/job.hpp"

namespace {

constexpr const char* usage = R"(usage: runtime-worker COMMAND [--NAME VALUE]...

work    Claims sessions and runs their jobs. Prints each step with its time on the monotonic clock, in nanoseconds.
          --sqlite FILE | --schema NAME   the store; a schema is on the server in TEST_POSTGRES_URL
          --name NAME --directory DIR     the worker's name; a directory for workspaces and checkpoints
          --sessions N --capacity N       how many sessions in all (1), and at once (1)
          --lease-ms N --heartbeat-ms N   1000 and 200
          --engine COMMAND --image IMAGE --scope NAME   runs jobs in containers with this label
          --pause-after STEP              waits there, renewing its lease, for a line on standard input
drop-schema         --schema NAME
remove-containers   --engine COMMAND --scope NAME
)";

std::string postgres_url() {
  std::string url = process::get_environment_variable("TEST_POSTGRES_URL");
  if (url.empty()) throw std::invalid_argument("--schema needs a server in TEST_POSTGRES_URL");
  return url;
}

void announce(const std::string& step) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  std::puts((step + " " + std::to_string(now.count())).c_str());
  std::fflush(stdout);
}

void work(process::Options& options) {
  const auto schema = options.take_text("schema");
  const auto address =
      schema ? runtime::StoreAddress{*schema, postgres_url()} : runtime::StoreAddress{options.take_required("sqlite")};
  const auto milliseconds = [&](const char* name, int fallback) {
    return std::chrono::milliseconds(options.take_integer(name, 1, 3'600'000).value_or(fallback));
  };
  const runtime::WorkerSettings settings{
      .name = options.take_required("name"),
      .capacity = static_cast<int>(options.take_integer("capacity", 1, 256).value_or(1)),
      .sessions = options.take_integer("sessions", 1, INT64_MAX).value_or(1),
      .lease = milliseconds("lease-ms", 1000),
      .heartbeat = milliseconds("heartbeat-ms", 200)};
  const std::string directory = options.take_required("directory");
  runtime::ExecutionHost host{directory};
  if (const auto engine = options.take_text("engine")) {
    host = {directory, *engine, options.take_required("image"), options.take_required("scope")};
  }
  const auto reached = [pause_after = options.take_text("pause-after")](const std::string& step) {
    announce(step);
    if (step != pause_after) return;
    for (int c = 0; c != '\n' && c != EOF;) c = std::getchar();
  };
  options.reject_unknown();

  runtime::Worker worker(address, settings, runtime::Job{host, directory, settings.name, reached}, announce);
  announce("ready");
  worker.start();
  worker.wait();
}

void dispatch(const std::string& command, process::Options& options) {
  if (command == "work") {
    work(options);
  } else if (command == "drop-schema") {
    const std::string schema = options.take_required("schema");
    options.reject_unknown();
    runtime::drop_postgres_store(postgres_url(), schema);
  } else if (command == "remove-containers") {
    const runtime::ExecutionHost host{.engine = options.take_required("engine"),
                                      .scope = options.take_required("scope")};
    options.reject_unknown();
    host.remove_containers();
  } else {
    throw std::invalid_argument("unknown command \"" + command + '"');
  }
}

}  // namespace

int main(int count, char** arguments) {
  return process::run_program({arguments, arguments + count}, usage, dispatch);
}
