#include "builder/repository.hpp"

#include <fmt/format.h>

#include <sstream>

#include "model/error.hpp"
#include "platform/git.hpp"
#include "platform/process.hpp"

namespace host {
namespace {

std::string explain_shallow_clone(const std::filesystem::path& root) {
  return trim(run_git(root, {"rev-parse", "--is-shallow-repository"})) == "true"
             ? "; this is a shallow clone, so run `git fetch --unshallow`, or raise the checkout's fetch-depth"
             : "";
}

Revision find_revision(const std::filesystem::path& root, const std::string& name) {
  std::string commit = resolve_revision(name);
  if (commit.empty())
    throw InputError(fmt::format("unknown revision \"{}\" in {}{}", name, root.string(), explain_shallow_clone(root)));
  return {name, std::move(commit)};
}

}  // namespace

std::string run_git(const std::filesystem::path& repository, const Names& arguments,
                    const std::map<std::string, std::string>& variables) {
  // These settings would write to the repository, or leave files out.
  Names command{"git", "-C", repository, "--no-optional-locks"};
  for (const char* setting : {"core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false",
                              "core.hooksPath=/dev/null", "submodule.recurse=false"})
    command.insert(command.end(), {"-c", setting});
  command.insert(command.end(), arguments.begin(), arguments.end());
  CommandOutput output = capture_command(command, variables);
  if (output.succeeded) return std::move(output.output);
  throw InputError(
      fmt::format("`git {}` failed in {}: {}", join(arguments, " "), repository.string(), trim(output.error_output)));
}

Names split_git_records(const std::string& output) {
  Names records;
  std::istringstream stream(output);
  for (std::string record; std::getline(stream, record, '\0');) records.push_back(record);
  return records;
}

std::filesystem::path find_repository_root() {
  const CommandOutput output = capture_command({"git", "rev-parse", "--show-toplevel"});
  if (output.succeeded) return output.output.substr(0, output.output.size() - 1);
  throw InputError(fmt::format("diff must run in a git repository: {}",
                               output.error_output.empty() ? "git is not installed" : trim(output.error_output)));
}

RevisionPair resolve_revisions(const std::filesystem::path& root, const Names& operands) {
  if (operands.size() == 2) return {find_revision(root, operands[0]), find_revision(root, operands[1])};
  const Revision head = find_revision(root, "HEAD");
  const Revision working_tree{"the working tree", head.commit, true};
  if (operands.empty()) return {head, working_tree};
  Revision base = find_revision(root, operands[0]);
  const CommandOutput output = capture_command({"git", "merge-base", base.commit, head.commit});
  if (!output.succeeded)
    throw InputError(fmt::format("{} and HEAD have no merge base{}", base.description, explain_shallow_clone(root)));
  if (trim(output.output) != base.commit)
    base = {"the merge base with " + base.description, std::string(trim(output.output))};
  return {base, working_tree};
}

}  // namespace host
