#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "rules/engine/list.hpp"
#include "rules/value/value.hpp"

namespace cel {

using rules::Kind;
using rules::Value;

/// In a static type: any kind, known only at run time.
constexpr Kind dyn = static_cast<Kind>(static_cast<int>(Kind::error) + 1);

/// A static type. A list has an element type, and a map a key type too; null stands for `dyn`.
struct Type {
  Kind kind = dyn;
  const Type* element = nullptr;
  const Type* key = nullptr;
};

struct Variable {
  /// May hold dots. Where several names fit `a.b.c`, the longest wins.
  std::string name;
  Type type;
};

struct Limits {
  std::size_t source_bytes = 100'000;
  /// A plain literal in a list is counted by `list_elements` instead.
  std::size_t nodes = 500;
  /// Of brackets of all kinds.
  std::size_t depth = 32;
  std::size_t list_elements = 1'000;
  std::chrono::milliseconds time{50};
};

/// What an expression may refer to, and how much it may cost.
struct Environment {
  std::vector<Variable> variables;
  /// What `inList` looks in. It must outlive the programs.
  const rules::Lists* lists = nullptr;
  Limits limits;
  /// When false, a wrong type or an unknown name is an error at run time, which `&&` and `||` can absorb.
  bool check = true;
};

}  // namespace cel
