#pragma once
// Evaluates expressions on one document, for tests that state the results as text.

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// The result as text, `error: ...` from evaluation, or `refused: ...` from compilation.
std::string outcome(std::string_view source, bool checks = true,
                    std::chrono::milliseconds timeout = std::chrono::minutes(1));

/// Each row is an expression and its outcome; of a failure, the start of its outcome.
void check_outcomes(const std::vector<std::pair<std::string, std::string>>& rows);

}  // namespace test
