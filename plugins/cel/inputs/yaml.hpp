#pragma once

#include <string>
#include <vector>

#include "rules/value/json.hpp"

namespace cel {

/// Returns the documents of a YAML file, with the lines at which they start. Only `true`, `false`, `null` and ordinary
/// numbers get a type: `NO`, `on` and `0123` are strings. Throws rules::InvalidInput.
[[nodiscard]] std::vector<rules::Documents::Line> read_yaml_file(const std::string& path, rules::Documents& documents);

}  // namespace cel
