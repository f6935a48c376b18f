#pragma once
// A compiled expression is a tree of nodes, each of which holds the function that evaluates it.

#include "cel/language/functions.hpp"
#include "cel/language/syntax.hpp"
#include "rules/value/path.hpp"

namespace cel {

class Regex;

struct Step {
  rules::Key key;
  SourceLocation location;
};

struct Node {
  using Run = Value(const Node&, Frame&);

  Run* run;
  SourceLocation location;
  std::uint32_t slot;
  std::uint32_t count = 0;  ///< Of `steps` or `items`; in a comprehension, the nodes evaluated for each element.
  bool is_optional_entry = false;
  const Function* function = nullptr;
  const Node* a = nullptr;
  const Node* b = nullptr;
  const Node* c = nullptr;
  Value constant;
  const rules::KeyIndex* keys = nullptr;
  union {
    const Step* steps = nullptr;
    const Node* const* items;
    const rules::Key* key;
    const rules::Path* path;
    const rules::List* list;
    const Regex* regex;
  };

  Value operator()(Frame& frame) const { return run(*this, frame); }
};

/// What a node can do, with the members that it reads.
namespace run {

Node::Run constant;           ///< constant
Node::Run variable;           ///< slot, then steps
Node::Run local;              ///< slot, then steps
Node::Run select;             ///< a, then steps
Node::Run has;                ///< a, key
Node::Run list;               ///< items
Node::Run map;                ///< items, as key, value, key, value...
Node::Run map_of_known_keys;  ///< keys, and items as above
Node::Run logical_and;        ///< a, b
Node::Run logical_or;         ///< a, b
Node::Run conditional;        ///< a ? b : c
Node::Run call;               ///< function, a, and b unless it is null
Node::Run call_with_span;     ///< function, and its arguments in items
Node::Run bind;               ///< slot, its value a, the result b
Node::Run logical_not;        ///< function, a
Node::Run compare_text;       ///< function (== or !=), a, and a short string in key
Node::Run in_keys;            ///< a, keys
Node::Run has_path;           ///< a, path
Node::Run in_named_list;      ///< a, list
Node::Run matches;            ///< function, a, regex, and its pattern in constant

// In extensions/optionals.cpp.
Node::Run optional_select;      ///< a, then steps, any of which may be absent
Node::Run optional_or;          ///< function (`or` or `orValue`), a, b
Node::Run optional_map;         ///< slot, the optional a, the new content b
Node::Run optional_flat_map;    ///< slot, the optional a, the new optional b
Node::Run list_with_optionals;  ///< items
Node::Run map_with_optionals;   ///< items, as key, value, key, value...

/// Returns the optional field of `start` that `steps` lead to. There must be at least one.
Value follow_optional(Value start, std::span<const Step> steps, Frame& frame);

/// A comprehension: slot, count, the range a, the test b, and the new element c. Either of b and c may be null.
Node::Run* select_comprehension(Form form, bool has_two_variables);

/// A call with a fast path for numbers: function, a, and b or constant. `op` is arithmetic or a comparison.
Node::Run* binary(Builtin op, bool right_is_constant);

}  // namespace run

}  // namespace cel
