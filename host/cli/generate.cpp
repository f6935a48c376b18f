#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "platform/files.hpp"

namespace host::cli {
namespace {

/// Escapes `text` for roff, including at the start of a line.
std::string escape_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\'   ? "\\e"
               : c == '-'  ? "\\-"
               : c == '\'' ? "\\(aq"
               : c == '~'  ? "\\(ti"
               : c == '`'  ? "\\(ga"
                           : std::string(1, c);
  }
  return escaped;
}

std::string make_man_page() {
  std::string page = fmt::format(R"(.TH BENCH-HOST 1 "" "bench-host {}"
.SH NAME
bench-host \- measure scenario plugins, record the runs and compare them
.SH SYNOPSIS
.B bench-host
.I COMMAND
.RI [ OPTIONS ]
.SH COMMANDS
)",
                                 get_host_version());
  for (const Command& command : get_commands()) {
    page += fmt::format(".SS \"{}\"\n{}.\n", escape_roff(command.name + " " + command.operands),
                        escape_roff(command.summary));
    for (const Option& option : list_options(command)) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", escape_roff("--" + option.name),
                          escape_roff(option.value_name), escape_roff(option.help));
    }
    for (const auto& [arguments, description] : command.examples) {
      page += fmt::format(".PP\n.EX\n{}\n{}\n.EE\n", escape_roff("# " + description),
                          escape_roff("bench-host " + command.name + " " + arguments));
    }
  }
  return page + R"(.SH EXIT STATUS
0 passed; 1 the gate failed; 2 bad usage or input; 3 a scenario could not be measured, or the run could not be stored.
.SH SEE ALSO
The manual, in share/doc/bench-host/docs of the installation.
)";
}

std::string make_bash_completion() {
  Names names;
  std::string cases;
  for (const Command& command : get_commands()) {
    names.push_back(command.name);
    Names options;
    for (const Option& option : list_options(command)) options.push_back("--" + option.name);
    cases += fmt::format("      {}) words='{}' ;;\n", command.name, join(options, " "));
  }
  Names format_names;
  for (const Format& format : get_formats()) format_names.push_back(format.name);
  return fmt::format(R"sh(_bench_host() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{} --help --version'
  elif [[ ${{COMP_WORDS[COMP_CWORD - 1]}} == --format ]]; then
    words='{}'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _bench_host bench-host
)sh",
                     join(names, " "), join(format_names, " "), cases);
}

int execute_generate(const Invocation& invocation) {
  const std::string& kind = invocation.operands.front();
  const Names kinds{"man", "bash", "zsh", "schema"};
  if (!contains(kinds, kind))
    throw InputError(fmt::format("generate: unknown target \"{}\"{}", kind, format_suggestion(kind, kinds)));
  if (kind == "zsh") print_output("autoload -U +X bashcompinit && bashcompinit\n");
  print_output(kind == "man"      ? make_man_page()
               : kind == "schema" ? read_file(get_installed_path("config.schema.json"))
                                  : make_bash_completion());
  return 0;
}

}  // namespace

Command make_generate_command() {
  return {
      .name = "generate",
      .operands = "man|bash|zsh|schema",
      .min_operands = 1,
      .max_operands = 1,
      .summary = "Print the man page, a shell's completion or the config's JSON Schema",
      .examples = {{"schema > bench.schema.json", "For an editor"}, {"zsh >> ~/.zshrc", "Completion, after compinit"}},
      .action = execute_generate,
  };
}

}  // namespace host::cli
