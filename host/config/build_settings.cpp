#include "config/config.hpp"

namespace host {
namespace {

Names read_texts(const Value& value) {
  Names texts;
  for (const Value& item : read_list(value)) texts.push_back(read_text(item));
  return texts;
}

TargetSettings read_target_settings(const Value& value, std::string name) {
  TargetSettings target{std::move(name)};
  if (const Value* arguments = value.find("args"))
    target.arguments = arguments->is_list() ? join(read_texts(*arguments), "\n") + "\n" : read_text(*arguments);
  if (const Value* directory = value.find("working_directory")) target.working_directory = read_text(*directory);
  return target;
}

}  // namespace

BuildSettings read_build_settings(const Value& value) {
  read_map(value, {"source_directory", "cmake_args", "targets", "args", "working_directory", "run", "outputs"});
  BuildSettings settings{.cmake_arguments = read_texts(value["cmake_args"]),
                         .target_defaults = read_target_settings(value, ""),
                         .outputs = read_texts(value["outputs"])};
  if (const Value* directory = value.find("source_directory")) settings.source_directory = read_text(*directory);
  if (const Value* command = value.find("run")) settings.command = read_text(*command);
  if (settings.command.empty() != settings.outputs.empty()) reject(value, "needs both `run` and `outputs`, or neither");
  for (const Value& target : read_list(value["targets"])) {
    if (target.is_map()) read_map(target, {"name", "args", "working_directory"});
    if (target.is_map() && target.find("name") == nullptr) reject(target, "needs \"name\" in each entry that is a map");
    settings.targets.push_back(read_target_settings(target, read_text(target.is_map() ? target["name"] : target)));
  }
  return settings;
}

}  // namespace host
