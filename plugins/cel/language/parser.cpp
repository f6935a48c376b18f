#include <fmt/format.h>

#include <array>

#include "cel/language/functions.hpp"
#include "cel/language/lexer.hpp"

namespace cel {
namespace {

struct Infix {
  int precedence = 0;  ///< 0 for a symbol that is no infix operator.
  Form form = Form::call;
  Builtin builtin = Builtin::other;
};

constexpr auto infixes = [] {
  std::array<Infix, 128> table{};
  const auto set = [&](Symbol at, Infix infix) { table[static_cast<std::size_t>(at)] = infix; };
  set(Symbol::logical_or, {1, Form::logical_or});
  set(Symbol::logical_and, {2, Form::logical_and});
  set(Symbol::equal, {3, Form::call, Builtin::equal});
  set(Symbol::not_equal, {3, Form::call, Builtin::not_equal});
  set(symbol('<'), {3, Form::call, Builtin::less});
  set(Symbol::at_most, {3, Form::call, Builtin::at_most});
  set(symbol('>'), {3, Form::call, Builtin::greater});
  set(Symbol::at_least, {3, Form::call, Builtin::at_least});
  set(Symbol::in, {3, Form::call, Builtin::in});
  set(symbol('+'), {4, Form::call, Builtin::add});
  set(symbol('-'), {4, Form::call, Builtin::subtract});
  set(symbol('*'), {5, Form::call, Builtin::multiply});
  set(symbol('/'), {5, Form::call, Builtin::divide});
  set(symbol('%'), {5, Form::call, Builtin::modulo});
  return table;
}();

bool is_reserved(std::string_view name) {
  return is_any_of(name, "as", "break", "const", "continue", "else", "for", "function", "if", "import", "let", "loop",
                   "package", "namespace", "return", "var", "void", "while");
}

struct Macro {
  std::string_view name;
  Form form;
  std::uint32_t variable_count;
  bool may_filter = false;  ///< A test may precede the last argument.
};

constexpr Macro macros[] = {
    {"all", Form::all, 1},
    {"all", Form::all, 2},
    {"exists", Form::exists, 1},
    {"exists", Form::exists, 2},
    {"exists_one", Form::exists_one, 1},
    {"exists_one", Form::exists_one, 2},
    {"existsOne", Form::exists_one, 1},
    {"existsOne", Form::exists_one, 2},
    {"filter", Form::filter, 1},
    {"map", Form::transform, 1, true},
    {"transformList", Form::transform, 2, true},
    {"transformMap", Form::transform_map, 2, true},
    {"transformMapEntry", Form::transform_entries, 2, true},
    {"sortBy", Form::sort_by, 1},
    {"optMap", Form::optional_map, 1},
    {"optFlatMap", Form::optional_flat_map, 1},
};

/// Returns null where a method call is not a macro.
const Macro* find_macro(const Expr& call, std::uint32_t argument_count) {
  static constexpr Macro bind{"bind", Form::bind, 1};
  if (argument_count < 2) return nullptr;
  const std::string_view name = call.value.text();
  for (const Macro& macro : macros) {
    if (macro.name.size() != name.size()) continue;
    const bool has_filter = macro.may_filter && argument_count == macro.variable_count + 2;
    if ((argument_count == macro.variable_count + 1 || has_filter) && macro.name == name) return &macro;
  }
  const bool is_in_cel_namespace = call.first->form == Form::name && is_any_of(call.first->value.text(), "cel");
  return is_in_cel_namespace && argument_count == 3 && name == bind.name ? &bind : nullptr;
}

/// Every recursion passes a bracket or first makes a node, so the limits bound the stack too.
class Parser {
 public:
  Parser(std::string_view source, const Limits& limits, rules::Arena& tree, rules::Arena& constants)
      : lexer_(source, constants), limits_(limits), tree_(tree) {}

  Expr& whole() {
    Expr* root = expression();
    if (token().symbol != Symbol::end) unexpected("an operator or the end");
    return *root;
  }

 private:
  [[nodiscard]] const Token& token() const { return lexer_.token(); }
  [[nodiscard]] bool at(char letter) const { return token().symbol == symbol(letter); }

  bool accept(char letter) {
    if (!at(letter)) return false;
    lexer_.advance();
    return true;
  }

  void expect(char letter) {
    if (!accept(letter)) unexpected(fmt::format("'{}'", letter));
  }

  [[noreturn]] void unexpected(std::string_view expected) const {
    const std::string found = token().symbol == Symbol::end ? "the end" : describe(Value::string(lexer_.text()));
    throw Fault{token().location, fmt::format("expected {}, but found {}", expected, found)};
  }

  [[noreturn]] void over_limit(std::size_t limit, std::string_view what) const {
    throw Fault{token().location, fmt::format("the expression has more than {} {}", limit, what)};
  }

  Expr* make(Form form, SourceLocation location, Value value = {}, Expr* first = nullptr) {
    if (++nodes_ > limits_.nodes) over_limit(limits_.nodes, "syntax nodes");
    return tree_.make<Expr>(form, location, value, first);
  }

  /// A node for the current token, which it consumes.
  Expr* take(Form form, Expr* first = nullptr, Builtin builtin = Builtin::other) {
    Expr* expr = make(form, token().location, token().value, first);
    if (builtin != Builtin::other) expr->function = &function(builtin);
    lexer_.advance();
    return expr;
  }

  Expr* nested() {
    if (++depth_ > limits_.depth) over_limit(limits_.depth, "levels of nesting");
    Expr* inner = expression();
    --depth_;
    return inner;
  }

  Expr* expression() {
    Expr* condition = binary(1);
    if (!at('?')) return condition;
    Expr* choice = take(Form::conditional, condition);
    condition->next = binary(1);
    expect(':');
    condition->next->next = expression();
    return choice;
  }

  Expr* binary(int lowest_precedence) {
    Expr* left = unary();
    for (;;) {
      const Infix& infix = infixes[static_cast<std::size_t>(token().symbol)];
      if (infix.precedence < lowest_precedence) return left;
      Expr* both = take(infix.form, left, infix.builtin);
      left->next = binary(infix.precedence + 1);
      left = both;
    }
  }

  Expr* unary() {
    if (!at('!') && !at('-')) return members(primary());
    const bool is_minus = at('-');
    Expr* call = take(Form::call, nullptr, is_minus ? Builtin::negate : Builtin::logical_not);
    if (is_minus &&
        (token().symbol == Symbol::integer || (token().symbol == Symbol::literal && token().value.is(Kind::real)))) {
      *call = {Form::literal, call->location,
               token().symbol == Symbol::integer ? integer(true) : Value::real(-token().value.as_real())};
      lexer_.advance();
      return members(call);
    }
    call->first = unary();
    return call;
  }

  [[nodiscard]] Value integer(bool is_negative) const {
    const std::uint64_t magnitude = token().value.as_uint();
    if (magnitude > (std::uint64_t{1} << 63) - (is_negative ? 0 : 1)) {
      throw Fault{token().location, "the number does not fit in an int"};
    }
    return Value::integer(static_cast<std::int64_t>(is_negative ? 0 - magnitude : magnitude));
  }

  Expr* members(Expr* operand) {
    for (;;) {
      if (accept('.')) {
        const bool is_optional = accept('?');
        const bool is_plain = token().symbol == Symbol::name;
        if (!is_plain && token().symbol != Symbol::quoted_name) unexpected("a field name");
        operand = take(is_optional ? Form::optional_select : Form::select, operand);
        if (is_plain && !is_optional && accept('(')) method(*operand);
      } else if (at('[')) {
        operand = take(Form::call, operand, Builtin::index);
        if (accept('?')) operand->function = find_function("[?]", false);
        operand->first->next = nested();
        expect(']');
      } else if (at('{') && (operand->form == Form::name || operand->form == Form::select)) {
        throw Fault{token().location, "protobuf messages are not supported; use a map"};
      } else {
        return operand;
      }
    }
  }

  /// Reads up to the closing parenthesis, and returns how many there were.
  std::uint32_t arguments(Expr** tail) {
    std::uint32_t count = 0;
    if (accept(')')) return count;
    do {
      *tail = nested();
      tail = &(*tail)->next;
      ++count;
    } while (accept(','));
    expect(')');
    return count;
  }

  void method(Expr& call) {
    call.has_receiver = true;
    const Macro* macro = find_macro(call, arguments(&call.first->next));
    call.form = macro != nullptr ? macro->form : Form::call;
    if (macro == nullptr) return;
    call.has_two_variables = macro->variable_count == 2;
    Expr* previous = call.has_two_variables ? call.first->next : call.first;
    const Expr& element = *previous->next;
    for (const Expr* name : {static_cast<const Expr*>(call.first->next), &element}) {
      if (name->form == Form::name && !name->is_rooted) continue;
      throw Fault{name->location, fmt::format("the {} argument of {} must be a simple name",
                                              name == call.first->next ? "first" : "second", macro->name)};
    }
    if (call.has_two_variables && previous->value.text() == element.value.text())
      throw Fault{element.location, fmt::format("the two variables of {} must have different names", macro->name)};
    call.value = element.value;
    (macro->form == Form::bind ? call.first : previous->next) = element.next;
  }

  Expr* primary() {
    if (token().symbol == Symbol::name || at('.')) return name_or_call();
    if (token().symbol == Symbol::literal) return take(Form::literal);
    if (token().symbol == Symbol::integer) {
      const Value number = integer(false);
      Expr* literal = take(Form::literal);
      literal->value = number;
      return literal;
    }
    if (at('[')) return collection(Form::list, ']');
    if (at('{')) return collection(Form::map, '}');
    if (!accept('(')) unexpected("a value");
    Expr* inner = nested();
    expect(')');
    return inner;
  }

  Expr* name_or_call() {
    const bool is_rooted = accept('.');
    if (token().symbol != Symbol::name) unexpected("a name");
    const std::string_view name = token().value.text();
    if (is_reserved(name)) throw Fault{token().location, fmt::format("'{}' is a reserved word", name)};
    Expr* expr = take(Form::name);
    expr->is_rooted = is_rooted;
    if (!accept('(')) return expr;
    expr->form = Form::call;
    if (arguments(&expr->first) != 1 || !is_any_of(name, "has")) return expr;
    if (expr->first->form != Form::select) throw Fault{expr->first->location, "has() needs a field, as in has(a.b)"};
    expr->first->form = Form::has;
    return expr->first;
  }

  Expr* collection(Form form, char closing) {
    Expr* whole = take(form);
    Expr** tail = &whole->first;
    const auto append = [&] {
      Expr* child = *tail = nested();
      tail = &child->next;
      return child;
    };
    if (!accept(',')) {  // The grammar allows a comma with nothing before it.
      for (std::size_t count = 1; !at(closing); ++count) {
        if (count > limits_.list_elements) over_limit(limits_.list_elements, "elements in one list or map");
        const bool is_optional = accept('?');
        Expr* child = append();
        if (form == Form::map) {
          expect(':');
          child = append();
        } else if (child->form == Form::literal) {
          --nodes_;
        }
        child->is_optional_entry = is_optional;
        if (!accept(',')) break;
      }
    }
    expect(closing);
    return whole;
  }

  Lexer lexer_;
  const Limits& limits_;
  rules::Arena& tree_;
  std::size_t nodes_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Expr& parse(std::string_view source, const Limits& limits, rules::Arena& tree, rules::Arena& constants) {
  return Parser(source, limits, tree, constants).whole();
}

}  // namespace cel
