// Any bytes, as a file of results: it is refused as bad input, or it can be summarised, and its export reads back
// whole.

#include "analysis/summary.hpp"
#include "harness.hpp"
#include "interchange/file.hpp"
#include "model/error.hpp"

using namespace host;

namespace {

std::string exported(const RunArchive& archive) {
  return export_run(archive.run, [&archive](const std::string& digest) { return archive.contents.at(digest); });
}

}  // namespace

void fuzz(std::string_view input) {
  RunArchive archive;
  try {
    archive = read_results(input, "input");
  } catch (const InputError&) {
    return;
  }
  for (const Result& result : archive.run.get_results()) (void)summarize_result(result);
  const std::string text = exported(archive);
  require(exported(read_results(text, "export")) == text);
}
