#include "builder/project_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "platform/files.hpp"
#include "sample/observation.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

/// Returns the options that may hide benchmarks, the likeliest first.
Names list_benchmark_options(const fs::path& build_directory, const Names& user_arguments) {
  const Names benchmark_patterns{"*bench",        "*benches",        "*benchs",      "*benchmark", "*benchmarks",
                                 "*benchmarking", "*bench*_enable*", "*bench*tests", "*perf*tests"};
  const Names parent_patterns{"*build_testing", "*_tests", "*_test", "*_testing", "*developer_mode"};
  const Names excluded_patterns{"benchmark_*", "cmake_*",  "g?est_*",    "gmock_*",    "*disable*", "*skip*",
                                "*no_*",       "*system*", "*download*", "*external*", "*install*"};
  const Names disabled = list_disabled_options(build_directory);
  Names options;
  for (const Names& patterns : {benchmark_patterns, parent_patterns}) {
    const auto first = std::ssize(options);
    std::ranges::copy_if(disabled, std::back_inserter(options), [&](const std::string& name) {
      const auto sets_option = [&](const std::string& argument) {
        return any_glob_matches({"-D" + name + "=*", "-D" + name + ":*"}, argument);
      };
      return any_glob_matches(patterns, to_lower_case(name)) &&
             !any_glob_matches(excluded_patterns, to_lower_case(name)) &&
             std::ranges::none_of(user_arguments, sets_option);
    });
    std::ranges::stable_sort(options.begin() + first, options.end(), {}, [](const std::string& name) {
      return std::pair(!any_glob_matches({"*build*", "*enable*"}, to_lower_case(name)), name.size());
    });
  }
  return options;
}

std::string compute_scripts_digest(const fs::path& source_directory) {
  std::map<fs::path, std::string> scripts;
  for (const auto& entry : fs::recursive_directory_iterator(source_directory)) {
    if ((entry.path().filename() == "CMakeLists.txt" || entry.path().extension() == ".cmake") &&
        entry.is_regular_file())
      scripts[entry.path()] = read_file(entry.path());
  }
  std::string text;
  for (const auto& [path, content] : scripts) text += path.string() + '\0' + content + '\0';
  return compute_sha256_hex(text);
}

class CMakeBuild {
 public:
  CMakeBuild(const BuildContext& context, const BuildSettings& settings, const Names& required_stems)
      : context_(context),
        settings_(settings),
        required_stems_(required_stems),
        source_((context.slot / "source" / settings.source_directory).lexically_normal()),
        build_(context.slot / "build") {}

  std::vector<BuildTarget> build(bool has_new_sources) {
    if (!fs::exists(source_ / "CMakeLists.txt"))
      throw BuildError(
          "it has no CMakeLists.txt; name its directory with --source-directory, or give a config a `build` command");
    // Cached values outlive the arguments that set them. Only Ninja repairs what a killed compiler left.
    const fs::path stamp = build_ / "bench-host-settings";
    const fs::path building_marker = build_ / "bench-host-building";
    const bool is_reusable = fs::exists(stamp) && read_file(stamp) == describe_settings() &&
                             (!fs::exists(building_marker) || fs::exists(build_ / "build.ninja"));
    if (!is_reusable) fs::remove_all(build_);
    // A cached option would hide a change in its default. Objects whose commands stay the same are still reused.
    const fs::path scripts_stamp = build_ / "bench-host-scripts";
    const std::string scripts_digest = compute_scripts_digest(context_.slot / "source");
    const bool has_new_scripts = !fs::exists(scripts_stamp) || read_file(scripts_stamp) != scripts_digest;
    if (has_new_scripts) fs::remove(build_ / "CMakeCache.txt");
    if (has_new_scripts || has_new_sources) configure({});
    write_file(scripts_stamp, scripts_digest);
    std::vector<BuildTarget> targets = select_targets();
    if (targets.empty()) targets = enable_benchmarks();
    write_file(stamp, describe_settings());

    Names command{"cmake", "--build", build_, "--target"};
    for (const BuildTarget& target : targets) command.push_back(target.name);
    if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr)
      command.insert(command.end(), {"--parallel", std::to_string(std::thread::hardware_concurrency())});
    write_file(building_marker, "");
    run_build_command(context_, command, build_);
    fs::remove(building_marker);
    return select_targets();  // CTest lists a command only once its program exists.
  }

 private:
  [[nodiscard]] std::string describe_settings() const {
    Names parts = settings_.cmake_arguments;
    parts.insert(parts.end(), {source_, get_installed_path("")});
    for (const char* name :
         {"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_BUILD_TYPE", "CMAKE_TOOLCHAIN_FILE"}) {
      const char* value = std::getenv(name);
      parts.emplace_back(value != nullptr ? value : "");
    }
    return compute_sha256_hex(join(parts, "\n"));
  }

  void configure(const Names& extra_arguments) {
    const std::string shim = get_installed_path("google");
    Names command{"cmake",
                  "-S",
                  source_,
                  "-B",
                  build_,
                  "-Wno-dev",
                  "--no-warn-unused-cli",
                  "-DBENCHMARK_ENABLE_TESTING=OFF",
                  "-DCMAKE_PROJECT_INCLUDE=" + shim + "/launchers.cmake",
                  "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=" + shim + "/provider.cmake"};
    if (std::getenv("CMAKE_BUILD_TYPE") == nullptr) command.emplace_back("-DCMAKE_BUILD_TYPE=Release");
    for (const Names& arguments : {settings_.cmake_arguments, extra_arguments})
      command.insert(command.end(), arguments.begin(), arguments.end());
    std::map<std::string, std::string> variables;
    if (capture_command({"ninja", "--version"}).succeeded) variables["CMAKE_GENERATOR"] = "Ninja";
    fs::remove(build_ / "bench-host-settings");
    request_cmake_replies(build_);
    run_build_command(context_, command, context_.slot, variables);
  }

  [[nodiscard]] std::vector<BuildTarget> select_targets() const {
    std::vector<BuildTarget> targets = read_cmake_targets(build_);
    const bool is_discovering = settings_.targets.empty() && required_stems_.empty();
    std::erase_if(targets, [&](BuildTarget& target) {
      if (!is_discovering) target.is_benchmark = find_named(settings_.targets, target.name) != nullptr;
      return !target.is_benchmark && !contains(required_stems_, target.path.stem().string());
    });
    return targets;
  }

  /// Turns options on, one after another, until a benchmark appears. Returns the selected targets.
  std::vector<BuildTarget> enable_benchmarks() {
    constexpr std::size_t max_option_count = 4;
    Names enabled;
    while (enabled.size() < max_option_count) {
      Names options = list_benchmark_options(build_, settings_.cmake_arguments);
      std::erase_if(options, [&](const std::string& option) { return contains(enabled, option); });
      if (options.empty()) break;
      enabled.push_back(options.front());
      try {
        configure({"-D" + enabled.back() + "=ON"});
      } catch (const BuildError& error) {
        throw BuildError(fmt::format("its benchmarks may be behind the option {}, but with that on, {}", enabled.back(),
                                     error.what()));
      }
      if (auto targets = select_targets(); !targets.empty()) return targets;
    }
    Names requested = required_stems_;
    for (const TargetSettings& target : settings_.targets) requested.push_back(target.name);
    Names options = list_disabled_options(build_);
    std::erase_if(options, [](const std::string& name) {
      return !any_glob_matches({"*bench*", "*perf*"}, to_lower_case(name)) || name.starts_with("BENCHMARK_");
    });
    throw BuildError(fmt::format(
        "it has no {}{}{}",
        requested.empty() ? "benchmark target: no program uses Google Benchmark, and no library is a plugin"
                          : "target " + join(requested, " or "),
        enabled.empty() ? "" : ", even with " + join(enabled) + " on",
        options.empty()
            ? ""
            : fmt::format("; these options are off, and --cmake-arg=-DNAME=ON sets one: {}", join(options))));
  }

  const BuildContext& context_;
  const BuildSettings& settings_;
  const Names& required_stems_;
  fs::path source_;
  fs::path build_;
};

}  // namespace

std::vector<BuildTarget> build_with_cmake(const BuildContext& context, const BuildSettings& settings,
                                          const Names& required_stems, bool has_new_sources) {
  return CMakeBuild(context, settings, required_stems).build(has_new_sources);
}

std::vector<BuildTarget> build_with_command(const BuildContext& context, const BuildSettings& settings) {
  const fs::path source = context.slot / "source" / settings.source_directory;
  const fs::path compilers = context.slot / "compilers";
  fs::remove_all(compilers);
  fs::create_directory(compilers);
  for (const char* name : {"cc", "c++", "gcc", "g++", "clang", "clang++"}) {
    if (capture_command({name, "--version"}).succeeded)
      fs::create_symlink(get_installed_path("bench-cc"), compilers / name);
  }
  const char* path = std::getenv("PATH");
  // The command builds among the sources, and may leave a truncated file if it is killed.
  const auto restore_manifest = [&] { fs::rename(context.slot / "manifest-pending", context.slot / "manifest"); };
  fs::rename(context.slot / "manifest", context.slot / "manifest-pending");
  try {
    run_build_command(
        context, {"sh", "-c", settings.command}, source,
        {{"PATH", prepend_to_search_path(compilers, "PATH")}, {"BENCH_COMPILER_PATH", path != nullptr ? path : ""}});
  } catch (const BuildError&) {
    restore_manifest();
    throw;
  }
  restore_manifest();
  std::vector<BuildTarget> targets;
  for (const fs::path output : settings.outputs) {
    if (fs::is_regular_file(source / output)) targets.push_back({{output.stem()}, source / output, true});
  }
  if (targets.empty()) throw BuildError("its build command made none of these outputs: " + join(settings.outputs));
  return targets;
}

}  // namespace host
