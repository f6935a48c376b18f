#include "process/child_process.hpp"
#include "process/options.hpp"
#include "replay/onboarding/api.hpp"

namespace {

constexpr const char* usage = R"(usage: onboarding-service serve --db FILE [--NAME VALUE]...

Serves the onboarding API on 127.0.0.1 and runs its worker. Prints its address. ADMIN_TOKEN is the admin's token.
  --port N (8766; 0 takes a free one)
  --slots N (8)            How many runs the worker advances at once
  --rate-limit N (600)     Requests a minute; 0 for no limit
  --definitions FILE       Workflow definitions in place of the seeded ones
)";

void serve(const std::string& command, process::Options& options) {
  if (command != "serve") throw std::invalid_argument("there is no command " + command);
  const std::string file = options.take_required("db");
  const auto slots = static_cast<std::size_t>(options.take_integer("slots", 1, 1000).value_or(8));
  const onboarding::ApiSettings settings{static_cast<int>(options.take_integer("port", 0, 65535).value_or(8766)),
                                         options.take_integer("rate-limit", 0, INT64_MAX).value_or(600),
                                         process::get_environment_variable("ADMIN_TOKEN")};
  const auto definitions = options.take_text("definitions");
  options.reject_unknown();

  const workflow::Catalog catalog =
      definitions ? workflow::Catalog(textio::read_text(*definitions), *definitions) : workflow::Catalog();
  onboarding::Store store(file);
  onboarding::Worker worker(store, catalog, slots);
  onboarding::serve(store, catalog, worker, settings);
}

}  // namespace

int main(int argc, char** argv) {
  return process::run_program({argv, static_cast<std::size_t>(argc)}, usage, serve);
}
