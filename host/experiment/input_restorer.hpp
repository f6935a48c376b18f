#pragma once
// Gives a build that is measured again its own input files, and refuses to measure it where that is impossible.

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "experiment/baseline_directory.hpp"
#include "experiment/input_scanner.hpp"

namespace host {

struct RecordedInputs {
  RunHeader run;
  std::optional<std::vector<InputFile>> inputs;  ///< Absent if the run does not say what the job used.
};

/// Where a variant's own inputs are to be found; monostate if they are today's.
using InputOrigin = std::variant<std::monostate, RecordedInputs, DirectoryBaseline>;

/// Its functions throw an InputError if an input differs from the variant's own and cannot be replaced.
class InputRestorer {
 public:
  explicit InputRestorer(InputScanner& scanner) : scanner_(scanner) {}

  /// Returns `job` with each parameter that names a changed file pointing to the variant's own copy.
  /// `result` must stay at its address.
  [[nodiscard]] Job add_result(Result& result, Job job, const Snapshot& snapshot, InputOrigin origin);
  /// Checks the files that the last round used, and makes the result's parameters read as they were written.
  /// Ignores a result that was not added.
  void check_round(const Result& result);

  /// Returns a sentence for each input that was replaced, or that both sides share unverified.
  [[nodiscard]] const Names& get_notes() const { return notes_; }

 private:
  struct RestoredVariant {
    std::string label;
    const Snapshot* snapshot = nullptr;
    InputOrigin origin;
    Result* result = nullptr;
    std::map<std::string, std::string> original_texts;  ///< By the path that replaced each.
    Names named_paths;                                  ///< The inputs that its job names, after those replacements.
  };

  void restore_variant_inputs(RestoredVariant& variant, Job& job);
  /// Each returns the path of the variant's own copy, or "" if the live file serves.
  std::string find_own_copy(const RestoredVariant& variant, const InputReference& reference);
  std::string find_recorded_copy(const RestoredVariant& variant, const InputReference& reference,
                                 const RecordedInputs& recorded);
  std::string find_directory_copy(const RestoredVariant& variant, const InputReference& reference,
                                  const DirectoryBaseline& directory);
  void add_note(std::string note);

  InputScanner& scanner_;
  std::map<const Result*, RestoredVariant> variants_;
  Names notes_;
};

}  // namespace host
