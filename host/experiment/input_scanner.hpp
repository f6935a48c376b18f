#pragma once
// Finds the files outside its snapshot that a job depends on.

#include <map>
#include <string>
#include <vector>

#include "measure/snapshot.hpp"
#include "model/redactor.hpp"
#include "platform/file_tree.hpp"

namespace host {

/// Text that may be the path of an input.
struct InputReference {
  InputFile input;         ///< With no digest, and with secrets hidden.
  std::string path;        ///< Absolute; it need not exist.
  Param* param = nullptr;  ///< For Source::parameter: the parameter, and the value in it that is the text.
  Value* value = nullptr;
  bool is_tracked = false;  ///< It exists, and is a file or directory that counts as an input.
};

class InputScanner {
 public:
  /// A directory that contains one of `excluded_paths`, such as the history, is never an input.
  InputScanner(Names excluded_paths, const Redactor& redactor);

  /// Returns every value and word of the job's parameters and of its plugin's `env`. They point into `job`.
  [[nodiscard]] std::vector<InputReference> list_named(Job& job, const Build& build) const;
  /// Takes the dependencies that the result's last processes reported, and adds the user's libraries that they link.
  /// Leaves out the data in `named_paths`, the inputs that its job names.
  [[nodiscard]] std::vector<InputReference> take_used(Result& result, const Names& named_paths);

  /// Returns the content of `path`; unless it is code, as it was when first asked for.
  [[nodiscard]] const FileTree& get_tree(const std::string& path);
  /// Returns true if `path` is not code and was modified after this object was made.
  [[nodiscard]] bool is_output(const std::string& path) const;

 private:
  void add_value(Param& param, Value& value, const Build& build, std::vector<InputReference>& references) const;
  void add_words(const std::string& setting, const std::string& text, const std::string& directory, const Build& build,
                 std::vector<InputReference>& references) const;
  [[nodiscard]] InputReference make_reference(InputFile input, const std::string& directory, const Build& build,
                                              bool accepts_directory) const;

  Names excluded_paths_;
  const Redactor& redactor_;
  std::int64_t started_ms_;
  std::map<std::pair<std::string, std::int64_t>, FileTree> trees_;
  std::map<std::string, Names> libraries_;
};

/// Returns the paths of those of `references` that are tracked.
[[nodiscard]] Names list_tracked_paths(const std::vector<InputReference>& references);

/// Returns the directory of a build that holds the archived copy of an input.
[[nodiscard]] std::string get_input_directory(const std::string& digest);

/// Returns the last component of `path`, which may end with a slash.
[[nodiscard]] std::string get_base_name(const std::string& path);

/// Returns true if both describe the same use of a path.
[[nodiscard]] bool is_same_input(const InputFile& first, const InputFile& second);

}  // namespace host
