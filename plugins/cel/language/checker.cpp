#include <fmt/format.h>

#include <array>
#include <optional>

#include "cel/language/functions.hpp"
#include "cel/language/syntax.hpp"

namespace cel {
namespace {

constexpr auto plain_types = [] {
  std::array<Type, static_cast<std::size_t>(dyn) + 1> types{};
  for (std::size_t i = 0; i < types.size(); ++i) types[i].kind = static_cast<Kind>(i);
  return types;
}();

const Type& plain(Kind kind) {
  return plain_types[static_cast<std::size_t>(kind)];
}

const Type& or_dyn(const Type* type) {
  return type != nullptr ? *type : plain(dyn);
}

std::string spelling(const Type& type) {
  if (type.kind == Kind::list) return fmt::format("list({})", spelling(or_dyn(type.element)));
  if (type.kind == Kind::optional) return fmt::format("optional({})", spelling(or_dyn(type.element)));
  if (type.kind == Kind::map)
    return fmt::format("map({}, {})", spelling(or_dyn(type.key)), spelling(or_dyn(type.element)));
  return std::string(type.kind == dyn ? "dyn" : name_of(type.kind));
}

bool may_be(const Type& type, Kind kind) {
  return type.kind == kind || type.kind == dyn || kind == dyn;
}

/// Whether one value could have both types.
bool agree(const Type& a, const Type& b) {
  const auto is_nullable = [](const Type& type) { return type.kind == Kind::timestamp || type.kind == Kind::duration; };
  if (a.kind == dyn || b.kind == dyn) return true;
  if (a.kind != b.kind) return (a.kind == Kind::null && is_nullable(b)) || (b.kind == Kind::null && is_nullable(a));
  return agree(or_dyn(a.element), or_dyn(b.element)) && agree(or_dyn(a.key), or_dyn(b.key));
}

/// Selecting from an optional selects from its content.
const Type& strip_optionals(const Type& type) {
  const Type* content = &type;
  while (content->kind == Kind::optional) content = &or_dyn(content->element);
  return *content;
}

/// The name at the root of `expr`, if `expr` is the qualified name `dotted`.
const Expr* root_if_spells(const Expr& expr, std::string_view dotted) {
  if (expr.form == Form::name) return expr.value.text() == dotted ? &expr : nullptr;
  if (expr.form != Form::select || dotted.size() <= expr.value.size()) return nullptr;
  const std::size_t dot = dotted.size() - expr.value.size() - 1;
  if (dotted[dot] != '.' || !dotted.ends_with(expr.value.text())) return nullptr;
  return root_if_spells(*expr.first, dotted.substr(0, dot));
}

bool is_namespace(std::string_view name) {
  return name == "base64" || name == "ip" || name == "lists" || name == "math" || name == "optional" ||
         name == "sets" || name == "strings";
}

class Checker {
 public:
  Checker(const Environment& environment, rules::Arena& tree, rules::Arena& constants)
      : environment_(environment), tree_(tree), constants_(constants) {}

  const Type& type_of(Expr& expr) {
    switch (expr.form) {
      case Form::literal: return plain(expr.value.kind());
      case Form::name: return name(expr);
      case Form::select:
      case Form::optional_select:
      case Form::has: return field(expr);
      case Form::list:
      case Form::map: return collection(expr);
      case Form::call: return call(expr);
      case Form::logical_and:
      case Form::logical_or: condition(*expr.first); return condition(*expr.first->next);
      case Form::conditional: return conditional(expr);
      case Form::bind:
      case Form::optional_map:
      case Form::optional_flat_map: return check_binding(expr);
      default: return comprehension(expr);
    }
  }

 private:
  struct Local {
    std::string_view name;
    const Type* type;
    std::uint32_t slot;
    const Local* outer;
  };

  /// A fault that evaluation would meet by itself.
  const Type& mistyped(const Expr& expr, std::string message) const {
    if (environment_.check) throw Fault{expr.location, std::move(message)};
    return plain(dyn);
  }

  /// A fault that leaves nothing to evaluate.
  const Type& unresolved(Expr& expr, const std::string& message) {
    expr.form = Form::literal;
    expr.value = Value::error(constants_.c_string(message), expr.location);
    return mistyped(expr, message);
  }

  /// The most exact type that covers both.
  const Type& join(const Type& a, const Type& b) {
    if (a.kind != b.kind || !agree(a, b)) return plain(dyn);
    if (a.kind != Kind::list && a.kind != Kind::map && a.kind != Kind::optional) return plain(a.kind);
    return *tree_.make<Type>(a.kind, &join(or_dyn(a.element), or_dyn(b.element)), &join(or_dyn(a.key), or_dyn(b.key)));
  }

  [[nodiscard]] const Local* local(const Expr& name) const {
    const Local* found = name.is_rooted ? nullptr : locals_;
    while (found != nullptr && found->name != name.value.text()) found = found->outer;
    return found;
  }

  /// Resolves a name, or a chain of fields that spells one, to a variable or a type. Null if it is neither.
  const Type* global(Expr& expr) {
    const auto spells = [&](std::string_view dotted) {
      const Expr* root = root_if_spells(expr, dotted);
      return root != nullptr && local(*root) == nullptr;
    };
    for (std::uint32_t slot = 0; slot < environment_.variables.size(); ++slot) {
      if (!spells(environment_.variables[slot].name)) continue;
      expr.form = Form::variable;
      expr.slot = slot;
      return &environment_.variables[slot].type;
    }
    const std::string_view last = expr.value.text();
    if (expr.form == Form::select && last != "Timestamp" && last != "Duration" && last != "IP" && last != "CIDR")
      return nullptr;
    for (const Type& type : plain_types) {
      if (type.kind >= Kind::error || !spells(name_of(type.kind))) continue;
      expr.form = Form::literal;
      expr.value = Value::type(type.kind);
      return &plain(Kind::type);
    }
    return nullptr;
  }

  const Type& name(Expr& expr) {
    if (const Local* found = local(expr)) {
      expr.form = Form::local;
      expr.slot = found->slot;
      return *found->type;
    }
    if (const Type* type = global(expr)) return *type;
    std::string known;
    for (const Variable& variable : environment_.variables)
      known += (known.empty() ? "; declared: " : ", ") + variable.name;
    return unresolved(expr, fmt::format("undeclared reference to '{}'{}", expr.value.text(), known));
  }

  const Type& field(Expr& expr) {
    if (const Type* type = expr.form == Form::select ? global(expr) : nullptr) return *type;
    const Type& operand = type_of(*expr.first);
    const Type& map = strip_optionals(operand);
    if (!may_be(map, Kind::map)) return mistyped(expr, fmt::format("type {} has no fields", spelling(operand)));
    if (expr.form == Form::has) return plain(Kind::boolean);
    const bool is_optional = expr.form == Form::optional_select || operand.kind == Kind::optional;
    return is_optional ? make_type(Kind::optional, or_dyn(map.element)) : or_dyn(map.element);
  }

  const Type& make_type(Kind kind, const Type& element) { return *tree_.make<Type>(kind, &element); }

  /// Returns the type of what `expr` holds, which must be of the kind `container`.
  const Type& check_content(Expr& expr, Kind container) {
    const Type& type = type_of(expr);
    if (may_be(type, container)) return or_dyn(type.element);
    return mistyped(expr, fmt::format("expected {}, but found {}", name_of(container), spelling(type)));
  }

  const Type& collection(Expr& expr) {
    Type& type = *tree_.make<Type>(expr.form == Form::map ? Kind::map : Kind::list);
    bool is_key = expr.form == Form::map;
    for (Expr* child = expr.first; child != nullptr; child = child->next) {
      const Type*& part = is_key ? type.key : type.element;
      // A key's kind is enough. Its whole type would let `{x: x}` double the size of a type at each use.
      const Type& found = is_key                     ? plain(type_of(*child).kind)
                          : child->is_optional_entry ? check_content(*child, Kind::optional)
                                                     : type_of(*child);
      part = part != nullptr ? &join(*part, found) : &found;
      is_key = expr.form == Form::map && !is_key;
    }
    return type;
  }

  const Type& condition(Expr& expr) {
    const Type& type = type_of(expr);
    if (!may_be(type, Kind::boolean)) mistyped(expr, fmt::format("expected a bool, but found {}", spelling(type)));
    return plain(Kind::boolean);
  }

  const Type& conditional(Expr& expr) {
    condition(*expr.first);
    const Type& a = type_of(*expr.first->next);
    const Type& b = type_of(*expr.first->next->next);
    if (agree(a, b)) return join(a, b);
    return mistyped(expr, fmt::format("the branches have different types: {} and {}", spelling(a), spelling(b)));
  }

  [[nodiscard]] Local declare_local(Value name, const Type& type) const {
    return {name.text(), &type, locals_ != nullptr ? locals_->slot + 1 : 0, locals_};
  }

  const Type& check_binding(Expr& expr) {
    const Local bound = declare_local(
        expr.value, expr.form == Form::bind ? type_of(*expr.first) : check_content(*expr.first, Kind::optional));
    expr.slot = bound.slot;
    locals_ = &bound;
    Expr& body = *expr.first->next;
    const Type& result = expr.form == Form::optional_flat_map ? check_content(body, Kind::optional) : type_of(body);
    locals_ = bound.outer;
    return expr.form == Form::bind ? result : make_type(Kind::optional, result);
  }

  const Type& comprehension(Expr& expr) {
    const Type& range = type_of(*expr.first);
    if (!may_be(range, Kind::list) && range.kind != Kind::map) {
      mistyped(expr, fmt::format("expected a list or a map to range over, but found {}", spelling(range)));
    }
    const Type& key_type = range.kind == Kind::list ? plain(Kind::integer) : or_dyn(range.key);
    const Local key = declare_local(expr.first->next->value, key_type);
    if (expr.has_two_variables) {
      locals_ = &key;
      expr.first->next = expr.first->next->next;
    }
    const Local element = declare_local(
        expr.value, range.kind == Kind::map && !expr.has_two_variables ? key_type : or_dyn(range.element));
    expr.slot = element.slot;
    locals_ = &element;
    const Type* last = nullptr;
    for (Expr* body = expr.first->next; body != nullptr; body = body->next) {
      last = makes_elements(expr.form) && body->next == nullptr ? &type_of(*body) : &condition(*body);
    }
    locals_ = key.outer;
    switch (expr.form) {
      case Form::filter:
      case Form::sort_by: return make_type(Kind::list, *element.type);
      case Form::transform: return make_type(Kind::list, *last);
      case Form::transform_map: return *tree_.make<Type>(Kind::map, last, &key_type);
      case Form::transform_entries:
        if (may_be(*last, Kind::map)) return last->kind == dyn ? plain(Kind::map) : *last;
        return mistyped(expr, fmt::format("expected a map of entries, but found {}", spelling(*last)));
      default: return plain(Kind::boolean);
    }
  }

  /// Resolves a call such as `math.abs(x)`, whose receiver is part of the function's name.
  void resolve_qualified_call(Expr& expr) {
    const std::string name = fmt::format("{}.{}", expr.first->value.text(), expr.value.text());
    if (name == "optional.none" && expr.first->next == nullptr) {
      expr.form = Form::literal;
      expr.value = Value::optional(nullptr);
    } else if (const Function* function = find_function(name, false)) {
      expr.function = function;
      expr.first = expr.first->next;
      expr.has_receiver = false;
    }
  }

  /// Turns `f(a, b, c)` into `f(f(a, b), c)`.
  void fold_arguments(Expr& expr) {
    for (std::uint32_t count = expr.child_count(); count > 2; --count) {
      Expr* pair =
          tree_.make<Expr>(Form::call, expr.location, expr.value, expr.first, expr.first->next->next, expr.function);
      expr.first->next->next = nullptr;
      expr.first = pair;
    }
  }

  /// Returns the reason if the call has no function.
  std::optional<std::string> resolve_function(Expr& expr) {
    const std::string_view name = expr.value.text();
    if (expr.function == nullptr) expr.function = find_function(name, expr.has_receiver);
    if (expr.function == nullptr) return fmt::format("undeclared function '{}'", name);
    if (expr.function->style == (expr.has_receiver ? Style::global : Style::method))
      return fmt::format("no such overload: write {}{}(...)", expr.has_receiver ? "" : "value.", name);
    if (expr.function->trait == Trait::folds_arguments) fold_arguments(expr);
    const std::uint32_t count = expr.child_count();
    if (count >= 1 && count <= (expr.function->span_body != nullptr ? max_argument_count : 2)) return std::nullopt;
    return fmt::format("no such overload: '{}' with {} arguments", expr.function->name, count - expr.has_receiver);
  }

  using ArgumentTypes = std::array<const Type*, max_argument_count>;

  const Type& call(Expr& expr) {
    if (expr.function == nullptr) {
      if (expr.has_receiver && expr.first->form == Form::name && is_namespace(expr.first->value.text()))
        resolve_qualified_call(expr);
      if (expr.form == Form::literal) return plain(expr.value.kind());
      if (const auto problem = resolve_function(expr)) return unresolved(expr, *problem);
    }
    ArgumentTypes types{&plain(no_argument), &plain(no_argument), &plain(no_argument), &plain(no_argument)};
    std::size_t count = 0;
    for (Expr* argument = expr.first; argument != nullptr; argument = argument->next)
      types[count++] = &type_of(*argument);
    if (const Type* result = result_of(*expr.function, types)) return *result;
    std::string others;
    for (std::size_t i = 1; i < count; ++i) others += (i > 1 ? ", " : "") + spelling(*types[i]);
    return mistyped(expr, no_such_overload(*expr.function, spelling(*types[0]), others));
  }

  const Type* compute_index_type(const Function& function, const Type& operand, const Type& index) {
    const Type& collection = strip_optionals(operand);
    if (!(collection.kind == Kind::list ? may_be(index, Kind::integer) : agree(or_dyn(collection.key), index)))
      return nullptr;
    const bool is_optional = function.trait == Trait::indexes || operand.kind == Kind::optional;
    return is_optional ? &make_type(Kind::optional, or_dyn(collection.element)) : &or_dyn(collection.element);
  }

  /// Returns the plain type that covers the results of all overloads that fit; null if none does.
  static const Type* find_result_kind(const Function& function, const ArgumentTypes& types) {
    const auto fits = [&](std::size_t index, Kind kind) {
      const Type& type = *types[index];
      return type.kind == kind || (kind != no_argument && type.kind != no_argument && may_be(type, kind));
    };
    const Type* result = nullptr;
    for (const Overload& overload : function.overloads) {
      if (result != nullptr && result->kind == overload.result) continue;
      if (!fits(0, overload.a) || !fits(1, overload.b) || !fits(2, overload.c) || !fits(3, overload.d)) continue;
      if (result != nullptr) return &plain(dyn);
      result = &plain(overload.result);
    }
    return result;
  }

  /// Null where no overload fits.
  const Type* result_of(const Function& function, const ArgumentTypes& types) {
    const Type& a = *types[0];
    const Type& b = *types[1];
    const Type* result = find_result_kind(function, types);
    if (result == nullptr) return nullptr;

    // What the kinds alone do not say: the overloads with type parameters.
    const auto given = [](bool is_valid, const Type& type) { return is_valid ? &type : nullptr; };
    switch (function.builtin) {
      case Builtin::equal:
      case Builtin::not_equal: return given(agree(a, b), *result);
      case Builtin::in: return given(agree(a, or_dyn(b.kind == Kind::map ? b.key : b.element)), *result);
      case Builtin::index: return compute_index_type(function, a, b);
      case Builtin::add: return a.kind == Kind::list && b.kind == Kind::list ? given(agree(a, b), join(a, b)) : result;
      default: break;
    }
    const Type& element = or_dyn(a.element);
    switch (function.trait) {
      case Trait::keeps_type: return a.kind == dyn ? result : &a;
      case Trait::returns_strings: return &make_type(Kind::list, plain(Kind::string));
      case Trait::returns_ints: return &make_type(Kind::list, plain(Kind::integer));
      case Trait::returns_element: return &element;
      case Trait::wraps_argument: return &make_type(Kind::optional, a);
      case Trait::wraps_element: return &make_type(Kind::optional, element);
      case Trait::selects_optional:
        return given(agree(a, b), make_type(Kind::optional, join(element, or_dyn(b.element))));
      case Trait::selects_value: return given(agree(element, b), join(element, b));
      case Trait::indexes: return compute_index_type(function, a, b);
      default: return result;
    }
  }

  const Environment& environment_;
  rules::Arena& tree_;
  rules::Arena& constants_;
  const Local* locals_ = nullptr;
};

}  // namespace

Kind check(Expr& root, const Environment& environment, rules::Arena& tree, rules::Arena& constants) {
  return Checker(environment, tree, constants).type_of(root).kind;
}

}  // namespace cel
