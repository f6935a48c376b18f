#include "browser/chromium.hpp"

#include <simdjson.h>
#include <unistd.h>

#include <algorithm>

#include "process/process_tree.hpp"
#include "textio/json.hpp"

namespace browser {
namespace {

process::Command make_browser_command(const std::string& program, const std::string& scratch) {
  // The protocol runs on descriptors 3 and 4. Chromium keeps a socket in TMPDIR, whose path must be short.
  process::Command command{
      {"/bin/sh", "-c", R"(unset LD_AUDIT; export TMPDIR=. HOME="$PWD"; exec "$@" 3<&0 4>&1 </dev/null >/dev/null)",
       "sh", program, "--headless", "--remote-debugging-pipe", "--user-data-dir=" + scratch + "/profile",
       "--window-size=1280,800", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--disable-quic",
       "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
       "--disable-default-apps", "--disable-breakpad", "--no-pings",
       // The browser's own pages would otherwise load during the steps, for a second of CPU time.
       "--no-startup-window", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"},
      scratch};
  if (geteuid() == 0) command.arguments.emplace_back("--no-sandbox");  // As root it does not start otherwise.
  return command;
}

constexpr std::chrono::seconds startup_timeout{30};

/// Returns an empty string if there is no string at `pointer`.
std::string_view get_string(simdjson::dom::element message, std::string_view pointer) {
  std::string_view text;
  return message.at_pointer(pointer).get(text) == simdjson::SUCCESS ? text : "";
}

}  // namespace

std::uint64_t Chromium::read_peak_memory_bytes() const {
  std::uint64_t peak_bytes = 0;
  for (const pid_t pid : process::list_process_tree(child_.get_pid()))
    peak_bytes = std::max(peak_bytes, process::read_peak_memory_bytes(pid));
  return peak_bytes;
}

Chromium::Chromium(const std::string& program, const std::string& directory)
    : child_(make_browser_command(program, directory)), deadline_(Clock::now() + startup_timeout) {
  version_ = call("Browser.getVersion", "{}", "/product");
  frame_id_ = call("Target.createTarget", R"({"url":"about:blank"})", "/targetId");
  session_id_ = call("Target.attachToTarget", R"({"flatten":true,"targetId":")" + frame_id_ + "\"}", "/sessionId");
  call("Page.enable");
  call("Network.enable", R"({"maxTotalBufferSize":0,"maxResourceBufferSize":0})");
  evaluate("new Promise(requestAnimationFrame)");
}

long Chromium::send_command(const std::string& method, const std::string& parameters) {
  textio::JsonMembers members{
      {"id", std::to_string(++last_id_)}, {"method", textio::to_json_string(method)}, {"params", parameters}};
  if (!session_id_.empty()) members.emplace_back("sessionId", textio::to_json_string(session_id_));
  child_.write_line(textio::to_json_object(members), '\0');
  return last_id_;
}

std::string Chromium::read_message() {
  const auto remaining = std::chrono::ceil<std::chrono::microseconds>(deadline_ - Clock::now());
  child_.set_read_timeout(remaining);
  auto message = remaining.count() > 0 ? child_.read_line('\0') : std::nullopt;
  if (message) return std::move(*message);
  if (remaining.count() <= 0 || child_.has_read_timed_out()) throw StepFailure("it did not finish within the timeout");
  const int status = child_.wait();
  throw std::runtime_error("the browser exited with status " + std::to_string(status) + ": " +
                           child_.read_error_tail());
}

void Chromium::handle_event(const std::string& message) {
  constexpr std::int64_t min_error_status = 400;
  simdjson::dom::parser parser;
  simdjson::dom::element event;
  if (parser.parse(message).get(event) != simdjson::SUCCESS) return;
  const std::string_view method = get_string(event, "/method");
  if (method == "Page.javascriptDialogOpening") {
    send_command(
        "Page.handleJavaScriptDialog",
        R"({"accept":true,"promptText":)" + textio::to_json_string(get_string(event, "/params/defaultPrompt")) + "}");
  }
  if (method == "Inspector.targetCrashed") throw StepFailure("the page crashed");
  if (get_string(event, "/params/frameId") != frame_id_ && get_string(event, "/params/frame/id") != frame_id_) return;

  if (std::int64_t status = 0;
      method == "Network.responseReceived" && get_string(event, "/params/type") == "Document" &&
      event.at_pointer("/params/response/status").get(status) == simdjson::SUCCESS && status >= min_error_status) {
    throw StepFailure(std::string(get_string(event, "/params/response/url")) + " answered with status " +
                      std::to_string(status));
  }
  if (const std::string_view url = get_string(event, "/params/frame/unreachableUrl"); !url.empty())
    throw StepFailure("cannot open " + std::string(url));
  if (method == "Page.frameRequestedNavigation" && get_string(event, "/params/disposition") == "currentTab")
    is_navigating_ = true;
  if (method == "Page.frameNavigated" || method == "Page.navigatedWithinDocument" ||
      method == "Page.frameStoppedLoading")
    is_navigating_ = false;
}

Chromium::Answer Chromium::try_call(const std::string& method, const std::string& parameters,
                                    const std::string& pointer) {
  const long command_id = send_command(method, parameters);
  simdjson::dom::parser parser;
  for (;;) {
    const std::string text = read_message();
    simdjson::dom::element message;
    if (std::int64_t id = 0; parser.parse(text).get(message) != simdjson::SUCCESS ||
                             message["id"].get(id) != simdjson::SUCCESS || id != command_id) {
      handle_event(text);
      continue;
    }
    if (const auto error = get_string(message, "/error/message"); !error.empty()) return {std::string(error)};
    if (const auto exception = get_string(message, "/result/exceptionDetails/exception/description");
        !exception.empty())
      throw std::invalid_argument("fails in the page: " + std::string(exception.substr(0, exception.find('\n'))));
    simdjson::dom::element value;
    if (message.at_pointer("/result" + pointer).get(value) != simdjson::SUCCESS) return {};
    return {"", value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value)};
  }
}

std::string Chromium::call(const std::string& method, const std::string& parameters, const std::string& pointer) {
  Answer answer = try_call(method, parameters, pointer);
  if (!answer.error.empty()) throw std::runtime_error("the browser refused " + method + ": " + answer.error);
  return std::move(answer.value);
}

Chromium::Answer Chromium::evaluate(const std::string& expression) {
  return try_call("Runtime.evaluate",
                  R"({"awaitPromise":true,"expression":)" + textio::to_json_string(expression) + "}", "/result/value");
}

void Chromium::navigate(const std::string& method, const std::string& parameters) {
  is_navigating_ = true;
  const std::string problem = call(method, parameters, "/errorText");
  if (!problem.empty()) throw StepFailure("cannot open the page: " + problem);
  wait_for_navigation();
}

void Chromium::wait_for_navigation() {
  while (is_navigating_) handle_event(read_message());
}

}  // namespace browser
