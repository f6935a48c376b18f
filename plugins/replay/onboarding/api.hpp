#pragma once

#include <string>

#include "replay/onboarding/worker.hpp"

namespace onboarding {

struct ApiSettings {
  int port = 0;
  std::int64_t requests_per_minute = 0;  ///< 0 for no limit.
  std::string admin_token;               ///< Empty: nobody is an admin.
};

/// Serves on loopback until the process ends. docs/workflows.md lists the routes.
void serve(Store& store, const workflow::Catalog& catalog, Worker& worker, const ApiSettings& settings);

}  // namespace onboarding
