#include "platform/git.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "platform/process.hpp"
#include "platform/warnings.hpp"

namespace host {
namespace {

bool is_in_checkout(const std::string& directory) {
  std::error_code error;
  for (auto path = std::filesystem::canonical(directory, error); !path.empty(); path = path.parent_path()) {
    if (std::filesystem::exists(path / ".git", error)) return true;
    if (path == path.root_path()) break;
  }
  return false;
}

std::string resolve_commit(const std::string& directory, const std::string& revision) {
  const CommandOutput revision_output = capture_command(
      {"git", "-C", directory, "rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (revision_output.succeeded) return std::string(trim(revision_output.output));
  if (!is_in_checkout(directory)) return "";
  // With --quiet, git says nothing about a revision that does not exist.
  std::string reason(trim(revision_output.error_output));
  if (reason.empty() && !capture_command({"git", "--version"}).succeeded) reason = "git is not installed";
  if (!reason.empty()) emit_warning(fmt::format("the checkout's commits are unknown to this command: {}", reason));
  return "";
}

}  // namespace

Checkout describe_checkout(const std::string& directory) {
  Checkout checkout{resolve_commit(directory, "HEAD")};
  if (checkout.commit.empty()) return checkout;
  const CommandOutput status =
      capture_command({"git", "-C", directory, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"});
  if (!status.succeeded)
    emit_warning(
        fmt::format("the checkout counts as modified, because git status failed: {}", trim(status.error_output)));
  checkout.dirty = !status.succeeded || !status.output.empty();
  return checkout;
}

std::string resolve_revision(const std::string& revision) {
  return resolve_commit(".", revision);
}

bool is_commit_hash(const std::string& text) {
  constexpr std::size_t min_abbreviated_length = 7;
  return text.size() >= min_abbreviated_length && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace host
