#pragma once

#include <string>
#include <vector>

#include "analysis/trend.hpp"
#include "report/report.hpp"

namespace host {

/// One page that needs no other file and no network. The scripts under html/ draw it from the data that it holds.
/// `filters` selects the results that it shows; its headline remains that of the whole evaluation.
[[nodiscard]] std::string render_html(const Evaluation& evaluation, const std::vector<Trends>& trends,
                                      const Names& filters = {}, const PageOptions& options = {});

}  // namespace host
