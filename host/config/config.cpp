#include "config/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "binary/libraries.hpp"
#include "config/variables.hpp"
#include "config/yaml.hpp"
#include "platform/file_roles.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_config_bytes = 1 << 20;
constexpr std::size_t max_entries = 10'000;

bool is_bare_name(const std::string& word) {
  return word.find_first_of("/.") == std::string::npos;
}

std::string get_bundled_path(const std::string& name) {
  return get_installed_path("plugins/" + name + ".so");
}

std::string resolve_path(const Value& value) {
  return (value.location.get_directory() / fs::path(read_text(value))).lexically_normal();
}

/// A path from the config, or the name of one of our own programs.
std::string resolve_declared_file(const Value& value, bool is_built) {
  for (const fs::path& path : {fs::path(resolve_path(value)), fs::path(get_programs_directory()) / read_text(value)}) {
    if (fs::exists(path)) return path.has_filename() ? path : path.parent_path();
  }
  if (is_built) reject(value, "must name a file or a directory");
  return resolve_path(value);
}

PluginSource read_plugin(const Value& item, bool is_built) {
  PluginSource source{.location = item.location};
  if (item.is_map()) {
    read_map(item, {"path", "env", "preload", "files"});
    if (item.find("path") == nullptr) reject(item, "needs \"path\" in each entry that is a map");
    for (const Value& variable : read_map(item["env"])) {
      if (!variable.is_scalar()) reject(variable, "must be text");
      source.launch.env.push_back({variable.key, variable});
    }
    source.launch.has_env_key = !item["env"].is_null();
    for (const Value& library : read_list(item["preload"])) {
      source.launch.preload.push_back(read_text(library).find('/') == std::string::npos ? library.text
                                                                                        : resolve_path(library));
    }
    for (const Value& file : read_list(item["files"])) source.files.push_back(resolve_declared_file(file, is_built));
  }
  const Value& location = item.is_map() ? item["path"] : item;
  const std::string text = read_text(location);
  source.path = is_bare_name(text) ? get_bundled_path(text) : resolve_path(location);
  if (is_bare_name(text) && !fs::exists(source.path)) {
    throw InputError(location.location,
                     fmt::format("there is no bundled plugin \"{}\", and a plugin of your own is named by "
                                 "its path{}",
                                 text, format_suggestion(text, list_bundled_plugins())));
  }
  return source;
}

/// A parameter that names an existing file may be a plugin's input, so no output may replace that file.
void protect_named_files(const Value& value) {
  std::error_code ignored_error;
  if (value.kind == Value::Kind::text) {
    const fs::path path = value.location.get_directory() / fs::path(value.text);
    if (fs::is_regular_file(path, ignored_error)) register_input(path);
  }
  for (const Value& item : value.items) protect_named_files(item);
}

void check_entry(const Value& entry) {
  read_map(entry, {"match", "name", "params", "sweep", "sampling", "load", "thresholds", "budgets", "require", "gate"});
  if (entry.find("match") == nullptr) throw InputError(entry.location, "an entry under scenarios needs \"match\"");
  (void)read_text(entry["match"]);
  if (const Value* name = entry.find("name");
      name != nullptr && read_text(*name).find_first_of("*?") != std::string::npos) {
    reject(*name, "must not hold * or ?");
  }
  read_map(entry["params"]);
  for (const Value& axis : read_map(entry["sweep"])) {
    if (!axis.is_list() || read_list(axis).empty()) reject(axis, "must be a list of the values to sweep over");
    if (entry["params"].find(axis.key) != nullptr) reject(axis, "is under both params and sweep");
  }
  for (const char* key : {"params", "sweep"}) protect_named_files(entry[key]);
  (void)read_sampling(entry["sampling"]);
  (void)read_load(entry["load"]);
}

/// Appends to lists, merges maps key by key, and replaces any other value.
void merge_config(Value& tree, const Value& overrides) {
  static const Names lists{"plugins", "include", "exclude", "scenarios", "accept"};
  for (const Value& member : overrides.items) {
    if (!contains(lists, member.key)) {
      tree.set(member.key, member.key == "name" ? member : with_members(tree[member.key], member));
      continue;
    }
    Value list = tree[member.key].is_null() ? Value::list() : tree[member.key];
    for (Value& item : read_list(member)) list.push(std::move(item));
    list.location = member.location;
    tree.set(member.key, std::move(list));
  }
}

class ConfigLoader {
 public:
  explicit ConfigLoader(Redactor& redactor) : variables(redactor), redactor_(redactor) {}

  Value tree = Value::map();
  Variables variables;

  void add_file(const std::string& path) {
    const std::string text = read_input(path, max_config_bytes);
    Value file = parse_yaml(text, path, [this](const std::string& scalar, const SourceLocation& location) {
      return variables.expand(scalar, location);
    });
    redactor_.learn(file);
    if (!file.is_map()) throw InputError({path, 1, 1}, "a config is a map that has at least `plugins: [...]`");
    // Keys that start with "x-" or "." conventionally hold YAML anchors.
    std::erase_if(file.items,
                  [](const Value& item) { return item.key.starts_with("x-") || item.key.starts_with('.'); });
    read_map(file, {"name", "extends", "plugins", "include", "exclude", "sampling", "thresholds", "scenarios", "accept",
                    "build"});

    loading_stack_.push_back(fs::weakly_canonical(path));
    for (const Value& parent : read_list(file["extends"])) {
      const std::string parent_path = (fs::path(path).parent_path() / read_text(parent)).lexically_normal();
      if (!fs::is_regular_file(parent_path)) reject(parent, "must name a config file");
      const std::string canonical_path = fs::weakly_canonical(parent_path);
      if (contains(loading_stack_, canonical_path)) reject(parent, "leads back to this file");
      if (!contains(loaded_paths_, canonical_path)) add_file(parent_path);
    }
    loaded_paths_.push_back(loading_stack_.back());
    loading_stack_.pop_back();

    std::erase_if(file.items, [](const Value& item) { return item.key == "extends"; });
    if (file.find("name") == nullptr) file.set("name", fs::path(path).stem().string());
    merge_config(tree, file);
  }

 private:
  Redactor& redactor_;
  Names loading_stack_;
  Names loaded_paths_;
};

/// The bundled config that `nightly` or `nightly.yaml` names, unless a file here or a bundled plugin has that name.
std::string resolve_bundled_config(const std::string& source) {
  if (fs::is_regular_file(source) || source.find('/') != std::string::npos || fs::exists(get_bundled_path(source)))
    return source;
  const std::string path = get_installed_path("configs/" + source + (is_bare_name(source) ? ".yaml" : ""));
  return fs::is_regular_file(path) ? fs::canonical(path).string() : source;
}

/// Parses bracketed `text` as YAML if it is valid; otherwise it stays text, such as the expression `[1] + [2]`.
Value read_setting(const std::string& text, const std::string& option) {
  if (text == "null") return {};
  if (!(text.starts_with('[') && text.ends_with(']')) && !(text.starts_with('{') && text.ends_with('}')))
    return Value::typed(text);
  try {
    return parse_yaml(text, option);
  } catch (const InputError&) {
    return text;
  }
}

bool is_plugin_source(const std::string& source) {
  if (!fs::exists(source) || fs::is_directory(source)) return is_bare_name(source) || source.ends_with(".so");
  return source.ends_with(".so") || (fs::is_regular_file(source) && is_elf(read_file(source, 4)));
}

}  // namespace

Names list_bundled_plugins() {
  Names names;
  std::error_code ignored_error;
  for (const auto& entry : fs::directory_iterator(get_installed_path("plugins"), ignored_error)) {
    if (entry.path().extension() == ".so") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Value with_members(Value base, const Value& changes) {
  for (const Value& member : read_map(changes)) base.set(member.key, member);
  return base;
}

Value redact_policy(Value value, const Redactor& redactor) {
  if (value.key == "require" || value.key == "reason") return redactor.tree(value);
  value.key = redactor.redact_identifier(value.key);
  value.text = redactor.redact_identifier(value.text);
  for (Value& item : value.items) item = redact_policy(std::move(item), redactor);
  return value;
}

Config load_config(const Names& sources, Redactor& redactor, bool is_built) {
  ConfigLoader loader(redactor);
  Names plugin_names;
  for (const std::string& argument : sources) {
    const std::string source = resolve_bundled_config(argument);
    if (is_plugin_source(source)) {
      merge_config(loader.tree, Value::map().set("plugins", source));
      plugin_names.push_back(fs::path(source).stem());
    } else {
      loader.add_file(source);
    }
  }

  Config config{.tree = std::move(loader.tree), .variables = loader.variables.get_used_variables()};
  const Value& tree = config.tree;
  config.name = tree.find("name") != nullptr ? read_text(tree["name"]) : join(plugin_names, "+");
  config.directory = sources.empty() ? fs::current_path() : fs::absolute(sources.front()).parent_path();
  config.build = read_build_settings(tree["build"]);
  for (const Value& item : read_list(tree["plugins"])) {
    PluginSource source = read_plugin(item, is_built);
    std::erase_if(config.plugins, [&](const PluginSource& earlier) { return earlier.path == source.path; });
    config.plugins.push_back(std::move(source));
  }
  for (const char* key : {"include", "exclude"}) {
    for (const Value& pattern : read_list(tree[key])) (void)read_text(pattern);
  }
  (void)read_sampling(tree["sampling"]);
  if (tree["scenarios"].items.size() > max_entries)
    reject(tree["scenarios"], fmt::format("exceeds the limit of {} entries", max_entries));
  for (const Value& entry : read_list(tree["scenarios"])) check_entry(entry);
  config.policy = read_policy(redact_policy(tree, redactor));
  return config;
}

Value read_settings(const Names& assignments, const std::string& option, Redactor& redactor) {
  Variables variables(redactor);
  const SourceLocation location{option};
  Value settings = Value::map();
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError(location, fmt::format("\"{}\" is not NAME=VALUE", assignment));
    const std::string text = variables.expand_secrets(assignment.substr(equals + 1), location);
    Value value = read_setting(text, option);
    value.location = location;
    value.key = assignment.substr(0, equals);
    redactor.learn(value);
    protect_named_files(value);
    if (value.is_list() || value.is_map()) value.text = text;
    settings.set(assignment.substr(0, equals), std::move(value));
  }
  return settings;
}

}  // namespace host
