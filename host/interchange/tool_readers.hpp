#pragma once
// The readers of other tools' files. Each returns std::nullopt for another tool's file, and throws std::range_error for
// an invalid file of its own tool. The run is named after the tool, and holds only what the file says.

#include <optional>
#include <string>
#include <string_view>

#include "model/run.hpp"

namespace host {

[[nodiscard]] std::optional<Run> read_catch2(std::string_view xml);
[[nodiscard]] std::optional<Run> read_go(std::string_view text);
[[nodiscard]] std::optional<Run> read_hyperfine(const Value& document);
[[nodiscard]] std::optional<Run> read_jmh(const Value& document);
[[nodiscard]] std::optional<Run> read_k6(const Value& document);
[[nodiscard]] std::optional<Run> read_pytest_benchmark(const Value& document);
[[nodiscard]] std::optional<Run> read_vitest(const Value& document);

/// The text within the lines of `go test -json`.
[[nodiscard]] std::string extract_go_output(std::string_view lines);

}  // namespace host
