#pragma once
// Configs whose scenarios run against service.py.

#include "end_to_end/session.hpp"

namespace test {

struct ServiceEntry {
  std::string name;
  std::string params;  ///< The members of a YAML flow map.
  std::string load = "rate: 100/s, users: 2, duration: 100ms";
  std::string environment;  ///< Members of the service's `env`.
  std::string other_keys;   ///< Members of the entry.
};

/// Each entry is one line, from line 4.
inline std::string write_service_config(const Session& session, const std::vector<ServiceEntry>& entries) {
  std::string text = "plugins: [http]\nsampling: {min_rounds: 1, warmup: 0}\nscenarios:\n";
  for (const ServiceEntry& entry : entries) {
    text += "- {match: http, name: " + entry.name + ", load: {" + entry.load + "}, params: {url: 'http://" +
            (entry.environment == "MODE: ipv6" ? "[::1]" : "127.0.0.1") +
            ":{{port}}', service: {run: [/usr/bin/python3, -S, '" + get_source_path("tests/plugins/http/service.py") +
            "'], env: {JOURNAL: '{{scratch}}/journal', " + entry.environment + "}}, " + entry.params + "}, " +
            entry.other_keys + "}\n";
  }
  return session.write("config.yaml", text);
}

}  // namespace test
