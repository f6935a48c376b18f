#pragma once
// Converts the parts of a document that have a type which JSON cannot express.

#include <string>
#include <string_view>

#include "cel/language/program.hpp"

namespace cel {

class TypedPath {
 public:
  /// `path` is dotted. A list's step is an index or `*`; without one, the rest applies to each item. `*` also stands
  /// for each value of a map. Throws rules::InvalidInput for an unknown `type`.
  TypedPath(std::string_view path, std::string_view type);

  /// Returns a copy of `document`, in `arena`, in which the values at the path are converted. Null stays null. Throws
  /// rules::InvalidInput if a value cannot be converted.
  [[nodiscard]] Value convert(Value document, rules::Arena& arena) { return convert_at(document, path_, arena); }

  /// Returns true if any document so far had a value at the path.
  [[nodiscard]] bool has_matched() const { return has_matched_; }

 private:
  Value convert_at(Value value, std::string_view rest, rules::Arena& arena);
  Value convert_scalar(Value value, rules::Arena& arena);

  std::string path_;
  Program conversion_;
  rules::Scratch scratch_;
  bool has_matched_ = false;
};

}  // namespace cel
