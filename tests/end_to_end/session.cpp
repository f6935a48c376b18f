#include "end_to_end/session.hpp"

#include <fstream>

namespace test {

const host::Value& JsonOutput::get_result(const std::string& scenario) const {
  for (const host::Value& each : json["results"].items) {
    if (each["scenario"].text == scenario) return each;
  }
  throw std::runtime_error("no result for " + scenario + " in " + out + err);
}

const host::Value& JsonOutput::get_change(const std::string& scenario, const std::string& metric) const {
  for (const host::Value& each : json["comparison"]["changes"].items) {
    if (each["scenario"].text == scenario && each["metric"].text == metric) return each;
  }
  throw std::runtime_error("no change in " + metric + " of " + scenario + " in " + out + err);
}

host::Names JsonOutput::list_warnings(const std::string& scenario) const {
  host::Names all;
  for (const host::Value& each : get_result(scenario)["warnings"].items) {
    if (sanitizer.empty() || !each.text.starts_with("built with a sanitizer")) all.push_back(each.text);
  }
  return all;
}

std::string Session::write_config(const std::string& plugin, const std::string& body) const {
  const std::string sampling = body.starts_with("sampling:") ? "" : "sampling: {min_rounds: 2, time: 10ms}\n";
  return write("config.yaml", "plugins: [\"" + get_fixture_path(plugin) + "\"]\n" + sampling + body + "\n");
}

ProcessResult Session::run_text(const Arguments& arguments, const Variables& variables) const {
  return run_bench_host(*this, arguments, variables);
}

JsonOutput Session::run_json(Arguments arguments, const Variables& variables) const {
  arguments.insert(arguments.end(), {"--format", "json"});
  JsonOutput answer{run_text(arguments, variables)};
  if (!answer.out.empty()) answer.json = host::parse_json(answer.out);
  return answer;
}

Program Session::start(Arguments arguments) const {
  arguments.insert(arguments.begin(), get_build_path("bin/bench-host"));
  return Program(arguments, {{"BENCH_HOST_DB", get_history_path()}, {"TMPDIR", path()}}, path());
}

std::string Session::compile(const std::string& name, const std::string& source, const Arguments& flags) const {
  Arguments command{"g++",
                    "-std=c++17",
                    "-O2",
                    "-shared",
                    "-fPIC",
                    "-I",
                    get_source_path("sdk/include"),
                    write(name + ".cpp", source),
                    "-o",
                    *this / (name + ".so")};
  if (!sanitizer.empty()) command.push_back("-fsanitize=" + std::string(sanitizer));  // As the worker is.
  command.insert(command.end(), flags.begin(), flags.end());
  const ProcessResult compiled = run(command, {}, path());
  if (compiled.status != 0) throw std::runtime_error(compiled.err);
  return *this / (name + ".so");
}

int Session::count_run_directories() const {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(path())) {
    count += entry.path().filename().string().starts_with("bench-") ? 1 : 0;
  }
  return count;
}

std::string get_fixture_path(const std::string& name) {
  return get_build_path("tests/lib/" + name + ".so");
}

host::Names read_lines(const std::string& path) {
  host::Names lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

}  // namespace test
