#include "cel/language/compiler.hpp"

#include <algorithm>

#include "cel/language/operators.hpp"

namespace cel {
namespace {

bool is_constant(const Node* node) {
  return node->run == run::constant;
}

bool is_literal(const Expr& expr, Kind kind) {
  return expr.form == Form::literal && expr.value.is(kind);
}

class Compiler {
 public:
  Compiler(const Environment& environment, rules::Arena& arena, Plan& plan)
      : environment_(environment), arena_(arena), plan_(plan) {}

  const Node* compile(const Expr& expr) {
    ++nodes_;
    Node& node = *::new (arena_.allocate<Node>(1)) Node;
    node.location = expr.location;
    node.slot = expr.slot;
    node.is_optional_entry = expr.is_optional_entry;
    switch (expr.form) {
      case Form::name:  // The checker leaves none.
      case Form::literal: become_constant(node, expr.value); break;
      case Form::variable:
      case Form::local:
      case Form::optional_select:
      case Form::select: fields(node, expr); break;
      case Form::has:
        node.key = arena_.make<rules::Key>(expr.value.text());
        with_operands(node, run::has, expr);
        break;
      case Form::list:
      case Form::map: collection(node, expr); break;
      case Form::call: call(node, expr); break;
      case Form::logical_and: with_operands(node, run::logical_and, expr); break;
      case Form::logical_or: with_operands(node, run::logical_or, expr); break;
      case Form::conditional: with_operands(node, run::conditional, expr); break;
      case Form::bind: compile_macro(node, run::bind, expr); break;
      case Form::optional_map: compile_macro(node, run::optional_map, expr); break;
      case Form::optional_flat_map: compile_macro(node, run::optional_flat_map, expr); break;
      default: compile_macro(node, run::select_comprehension(expr.form, expr.has_two_variables), expr); break;
    }
    return &node;
  }

 private:
  static void become_constant(Node& node, Value value) {
    node.run = run::constant;
    node.constant = value;
  }

  /// For a node whose operands are all constant. One that fails stays as it is, to fail at run time.
  void fold(Node& node) {
    const Setting setting;
    Frame frame(nullptr, arena_, setting);
    if (const Value value = node(frame); !value.is(Kind::error)) become_constant(node, value);
  }

  void with_operands(Node& node, Node::Run* run, const Expr& expr) {
    node.run = run;
    const Expr* second = expr.first->next;
    node.a = compile(*expr.first);
    if (second != nullptr) node.b = compile(*second);
    if (second != nullptr && second->next != nullptr) node.c = compile(*second->next);
  }

  /// One node for all of `a.b.c`, or for the steps from the first `.?` on.
  void fields(Node& node, const Expr& expr) {
    const Expr* base = &expr;
    const Expr* optional_base = nullptr;
    for (; base->form == Form::select || base->form == Form::optional_select; base = base->first) {
      if (base->form == Form::optional_select) optional_base = base->first;
    }
    if (optional_base != nullptr) base = optional_base;
    for (const Expr* field = &expr; field != base; field = field->first) ++node.count;
    Step* step = arena_.allocate<Step>(node.count) + node.count;
    for (const Expr* field = &expr; field != base; field = field->first) {
      *--step = {rules::Key(field->value.text()), field->location};
    }
    node.steps = step;
    node.slot = base->slot;
    if (base->form == Form::variable) plan_.used_variables |= get_variable_bit(base->slot);
    if (optional_base == nullptr && (base->form == Form::variable || base->form == Form::local)) {
      node.run = base->form == Form::variable ? run::variable : run::local;
    } else {
      node.run = optional_base != nullptr ? run::optional_select : run::select;
      node.a = compile(*base);
    }
  }

  std::span<const Node*> compile_items(Node& node, const Expr& expr) {
    node.count = expr.child_count();
    const std::span items(arena_.allocate<const Node*>(node.count), node.count);
    const Expr* child = expr.first;
    for (const Node*& item : items) item = compile(*std::exchange(child, child->next));
    node.items = items.data();
    return items;
  }

  void collection(Node& node, const Expr& expr) {
    const std::span items = compile_items(node, expr);
    if (std::ranges::any_of(items, &Node::is_optional_entry)) {
      node.run = expr.form == Form::list ? run::list_with_optionals : run::map_with_optionals;
      return;
    }
    node.run = expr.form == Form::list ? run::list : run::map;
    if (std::ranges::all_of(items, is_constant)) return fold(node);
    if (expr.form == Form::map) index_keys(node);
  }

  void index_keys(Node& map) {
    const std::span keys(arena_.allocate<Value>(map.count / 2), map.count / 2);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (!is_constant(map.items[2 * i]) || !is_map_key(map.items[2 * i]->constant)) return;
      keys[i] = map.items[2 * i]->constant;
    }
    map.keys = &rules::KeyIndex::build(keys, arena_);
    if (map.keys->repeated() == nullptr) map.run = run::map_of_known_keys;
  }

  void compile_macro(Node& node, Node::Run* run, const Expr& expr) {
    const std::uint32_t nodes_before = nodes_;
    with_operands(node, run, expr);
    if (makes_elements(expr.form) && node.c == nullptr) std::swap(node.b, node.c);
    node.count = nodes_ - nodes_before;
    plan_.locals = std::max(plan_.locals, expr.slot + 1);
  }

  void call(Node& node, const Expr& expr) {
    node.function = expr.function;
    const Builtin builtin = expr.function->builtin;
    const Trait trait = expr.function->trait;
    if (trait == Trait::selects_optional || trait == Trait::selects_value) {
      if (expr.first->next != nullptr) return with_operands(node, run::optional_or, expr);
    } else if (expr.function->span_body != nullptr) {
      node.run = run::call_with_span;
      compile_items(node, expr);
      return;
    }
    if (expr.first->next != nullptr && call_with_literal(node, builtin, *expr.first, *expr.first->next)) return;

    with_operands(node, builtin == Builtin::logical_not ? run::logical_not : run::call, expr);
    if (builtin <= Builtin::not_equal) node.run = run::binary(builtin, false);
    if ((builtin == Builtin::timestamp || builtin == Builtin::duration || trait == Trait::parses_text) &&
        node.b == nullptr && is_constant(node.a))
      fold(node);
    if (builtin == Builtin::in && is_constant(node.b) && node.b->constant.is(Kind::list)) {
      const auto items = node.b->constant.items();
      if (!std::ranges::all_of(items, [](Value item) { return item.is(Kind::string); })) return;
      node.keys = &rules::KeyIndex::build(items, arena_);
      node.run = run::in_keys;
    }
  }

  /// Compiles a call that can be prepared because one of its two arguments is a literal; false for any other.
  bool call_with_literal(Node& node, Builtin builtin, const Expr& a, const Expr& b) {
    const Expr* operand = &a;
    const bool is_equality = builtin == Builtin::equal || builtin == Builtin::not_equal;
    if (is_equality && is_literal(b, Kind::string) && b.value.size() <= rules::Key::inline_size) {
      node.run = run::compare_text;
      node.key = arena_.make<rules::Key>(b.value.text());
    } else if (builtin <= Builtin::not_equal && b.form == Form::literal) {
      node.run = run::binary(builtin, true);
    } else if (builtin == Builtin::matches && is_literal(b, Kind::string)) {
      node.run = run::matches;
      node.regex = plan_.regexes.emplace_front(Regex::of(b.value.text(), true)).get();
    } else if (builtin == Builtin::has_path && is_literal(b, Kind::string)) {
      const auto path = rules::Path::parse(b.value.text(), arena_);
      if (!path) return false;
      node.run = run::has_path;
      node.path = arena_.make<rules::Path>(*path);
    } else if (builtin == Builtin::in_list && is_literal(a, Kind::string)) {
      const rules::List* list = find_list(environment_.lists, a.value.text());
      if (list == nullptr && environment_.check) throw Fault{a.location, no_such_list(environment_.lists, a.value)};
      if (list == nullptr) return false;
      node.run = run::in_named_list;
      node.list = list;
      operand = &b;
    } else {
      return false;
    }
    node.constant = b.value;
    node.a = compile(*operand);
    return true;
  }

  const Environment& environment_;
  rules::Arena& arena_;
  Plan& plan_;
  std::uint32_t nodes_ = 0;
};

}  // namespace

Plan compile(const Expr& root, const Environment& environment, rules::Arena& arena) {
  Plan plan;
  plan.root = Compiler(environment, arena, plan).compile(root);
  return plan;
}

}  // namespace cel
