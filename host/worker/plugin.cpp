#include "worker/plugin.hpp"

#include <cxxabi.h>
#include <link.h>

#define BOOST_DLL_USE_STD_FS
#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <stdexcept>

#include "protocol/child_variables.hpp"

namespace host::worker {
namespace {

std::string to_string_or_empty(const char* text) {
  return text != nullptr ? text : "";
}

std::string get_name_prefix() {
  return to_string_or_empty(std::getenv(protocol::name_prefix_variable));
}

/// Copies the members that exist in both the plugin's and the host's version of the table.
template <class Table>
Table copy_common_prefix(const Table& plugin_table) {
  Table table{};
  std::memcpy(&table, &plugin_table, std::min<std::size_t>(plugin_table.size, sizeof table));
  return table;
}

std::string explain_load_failure(const std::string& message) {
  const auto extract_between = [&](std::string_view prefix, std::string_view terminators) {
    const std::size_t position = message.find(prefix);
    const std::string suffix = position == std::string::npos ? "" : message.substr(position + prefix.size());
    return suffix.substr(0, suffix.find_first_of(terminators));
  };
  if (std::string symbol = extract_between("undefined symbol: ", ",)"); !symbol.empty()) {
    if (char* demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)) {
      if (symbol.starts_with("_Z")) symbol = demangled;
      std::free(demangled);
    }
    return "has an unresolved symbol: " + symbol + "; link the plugin with the library that defines it";
  }
  const std::string cause = extract_between("(dlerror: ", ")");
  return "cannot be loaded: " + (cause.empty() ? message : cause);
}

const bench_plugin& open_plugin(const std::string& path, const bench_host& api) {
  namespace dll = boost::dll;
  static dll::shared_library& library = *new dll::shared_library;  // Never unloaded: its threads may outlive main.
  try {
    if (!path.empty()) library.load(path, dll::load_mode::rtld_now | dll::load_mode::rtld_local);
  } catch (const std::exception& error) {
    throw std::runtime_error(explain_load_failure(error.what()));
  }
  const auto entry = reinterpret_cast<decltype(&bench_plugin_entry)>(
      dlsym(path.empty() ? RTLD_DEFAULT : library.native(), "bench_plugin_entry"));
  if (entry == nullptr) {
    throw std::runtime_error(
        "is a shared library but not a plugin: it does not export bench_plugin_entry, which "
        "including <bench/bench.hpp> provides");
  }
  const bench_plugin* plugin = entry(&api);
  if (plugin == nullptr) throw std::runtime_error("returned nothing from bench_plugin_entry");
  if (plugin->abi_version < 1 || plugin->abi_version > BENCH_ABI_VERSION) {
    throw std::runtime_error("was built for ABI version " + std::to_string(plugin->abi_version) +
                             ", and this bench-host knows up to version " + std::to_string(BENCH_ABI_VERSION) +
                             "; upgrade bench-host, or rebuild the plugin with its SDK");
  }
  return *plugin;
}

}  // namespace

const char* skip_name_prefix(const std::string& name) {
  return name.c_str() + std::min(get_name_prefix().size(), name.size());
}

Plugin read_plugin(const bench_plugin& table, const std::string& only_name) {
  Plugin loaded;
  protocol::Catalog& catalog = loaded.catalog;
  try {
    const bench_plugin plugin = copy_common_prefix(table);
    if (plugin.error != nullptr)
      throw std::runtime_error("could not register its scenarios: " + to_string_or_empty(plugin.error));
    catalog.compiler = to_string_or_empty(plugin.compiler);
    catalog.flags = to_string_or_empty(plugin.flags);
    const std::string prefix = get_name_prefix();
    const std::string_view own_name = skip_name_prefix(only_name);
    for (std::size_t i = 0; i < plugin.scenario_count; ++i) {
      if (!only_name.empty() && (plugin.scenarios[i]->name == nullptr || plugin.scenarios[i]->name != own_name))
        continue;
      const bench_scenario& scenario = loaded.scenarios.emplace_back(copy_common_prefix(*plugin.scenarios[i]));
      if (to_string_or_empty(scenario.name).empty() || scenario.run == nullptr ||
          scenario.shape > BENCH_SHAPE_ASYNC_LOAD) {
        throw std::runtime_error("has a scenario with no name, no function or an unknown shape");
      }
      const Shape shape = scenario.shape == BENCH_SHAPE_ASYNC_LOAD ? Shape::load : static_cast<Shape>(scenario.shape);
      catalog.scenarios.push_back({prefix + scenario.name, to_string_or_empty(scenario.description), shape,
                                   scenario.build_traits, scenario.iterations});
    }
  } catch (const std::exception& error) {
    catalog.error = error.what();
  }
  const auto append_library_name = [](dl_phdr_info* object, std::size_t, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(object->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(append_library_name, &catalog.loaded_libraries);
  return loaded;
}

Plugin load_plugin(const std::string& path, const bench_host& api, const std::string& only_name) {
  try {
    return read_plugin(open_plugin(path, api), only_name);
  } catch (const std::exception& error) {
    return {{.error = error.what()}};
  }
}

}  // namespace host::worker
