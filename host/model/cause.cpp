#include "model/cause.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace host {
namespace {

constexpr std::array<std::string_view, 3> resource_names{"kernel", "blocking", "allocation"};

Names read_text_list(const Value& list) {
  Names texts;
  for (const Value& item : list.get_list()) texts.push_back(item.get_text());
  return texts;
}

}  // namespace

std::string_view get_resource_name(ResourceCost::Kind kind) {
  return resource_names.at(static_cast<std::size_t>(kind));
}

Value serialize_function_cost(const FunctionCost& function) {
  return Value::map()
      .set("name", function.name)
      .set("location", Value::or_null(function.location))
      .set("base", function.base_ns)
      .set("new", function.new_ns)
      .set("code_changed", function.is_code_changed);
}

Value serialize_cause_summary(const Cause& cause) {
  Value functions = Value::list();
  for (const FunctionCost& function : cause.functions) functions.push(serialize_function_cost(function));
  Value resources = Value::list();
  for (const ResourceCost& resource : cause.resources) {
    resources.push(Value::map()
                       .set("name", get_resource_name(resource.kind))
                       .set("base", resource.base_ns)
                       .set("new", resource.new_ns));
  }
  return Value::map()
      .set("functions", std::move(functions))
      .set("resources", std::move(resources))
      .set("limitation", Value::or_null(cause.limitation))
      .set("notes", cause.notes);
}

Value serialize_cause(const Cause& cause) {
  Value stacks = Value::list();
  for (const StackCost& stack : cause.stacks) {
    stacks.push(Value::map().set("frames", stack.frames).set("base", stack.base_ns).set("new", stack.new_ns));
  }
  return serialize_cause_summary(cause)
      .set("stacks", std::move(stacks))
      .set("assembly", Value::map()
                           .set("function", cause.assembly.function)
                           .set("lines", cause.assembly.lines)
                           .set("container", Value::or_null(cause.assembly.container)));
}

Cause read_cause(const Value& tree) {
  Cause cause{.limitation = tree["limitation"].get_text_or_empty(), .notes = read_text_list(tree.at("notes"))};
  for (const Value& function : tree.at("functions").get_list()) {
    const Value& is_changed = function["code_changed"];
    cause.functions.push_back({function.at("name").get_text(), function["location"].get_text_or_empty(),
                               function.at("base").get_number(), function.at("new").get_number(),
                               is_changed.is_null() ? std::nullopt : std::optional(is_changed.get_bool())});
  }
  for (const Value& resource : tree.at("resources").get_list()) {
    const auto* name = std::ranges::find(resource_names, resource.at("name").get_text());
    if (name == resource_names.end())
      throw std::range_error("a cause has the unknown resource " + resource["name"].text);
    cause.resources.push_back({static_cast<ResourceCost::Kind>(name - resource_names.begin()),
                               resource.at("base").get_number(), resource.at("new").get_number()});
  }
  for (const Value& stack : tree.at("stacks").get_list()) {
    cause.stacks.push_back(
        {read_text_list(stack.at("frames")), stack.at("base").get_number(), stack.at("new").get_number()});
  }
  const Value& assembly = tree.at("assembly");
  cause.assembly = {assembly.at("function").get_text(), read_text_list(assembly.at("lines")),
                    assembly["container"].get_text_or_empty()};
  return cause;
}

}  // namespace host
