#include "browser/steps.hpp"

#include <map>

#include "launch/settings.hpp"
#include "textio/json.hpp"

namespace browser {
namespace {

using textio::to_json_string;
using Clock = std::chrono::steady_clock;

struct Key {
  int code;
  std::string text;
};

const std::map<std::string, Key> keys{{"Enter", {13, "\r"}},  {"Tab", {9, ""}},         {"Escape", {27, ""}},
                                      {"Backspace", {8, ""}}, {"PageUp", {33, ""}},     {"PageDown", {34, ""}},
                                      {"End", {35, ""}},      {"Home", {36, ""}},       {"ArrowLeft", {37, ""}},
                                      {"ArrowUp", {38, ""}},  {"ArrowRight", {39, ""}}, {"ArrowDown", {40, ""}}};

/// The time for which an answer from the page is awaited after the step's timeout, so that it can name the cause.
constexpr std::chrono::milliseconds diagnosis_time{500};

// Looks before each frame, and answers after the frame that shows the match has been drawn. A target of a click is
// answered at once, as the parameters of a mouse event, unless another element would receive that event.
constexpr std::string_view watch_script = R"js(
(({selector, text, count, timeout, point}) => new Promise(resolve => {
  const matches = () => [...document.querySelectorAll(selector)].filter(element => element.getClientRects().length > 0 &&
      getComputedStyle(element).visibility === 'visible' && element.textContent.includes(text) && !(point && element.disabled));
  let obstacle = '';
  const findPoint = target => {
    obstacle = 'it is outside the window';
    for (const block of ['nearest', 'center']) {
      target.scrollIntoView({block, behavior: 'instant'});
      for (const box of target.getClientRects()) {
        const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
        const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
        const hit = document.elementFromPoint(x, y);
        if (target.contains(hit) || hit?.closest('label')?.control === target) return `"x":${x},"y":${y}`;
        if (hit) obstacle = `<${hit.localName}${hit.id ? ` id="${hit.id}"` : ''}> would receive the click`;
      }
    }
  };
  const look = () => {
    const found = matches();
    obstacle = '';
    if (count === null ? found.length === 0 : found.length !== count) return requestAnimationFrame(look);
    if (!point) return setTimeout(() => resolve('ok'));
    const coordinates = found.length > 0 && findPoint(found[0]);
    coordinates ? resolve('ok' + coordinates) : requestAnimationFrame(look);
  };
  matches();
  setTimeout(() => resolve(obstacle ? `cannot be clicked: ${obstacle}` : `did not show in time: ${matches().length} visible elements match`), timeout);
  point ? look() : requestAnimationFrame(look);
})))js";

constexpr const char* await_load_script = R"js(new Promise(resolve =>
  document.readyState === 'complete' ? resolve() : addEventListener('load', () => resolve())))js";

constexpr const char* has_editable_focus_script = R"js((element => {
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return Boolean(element?.matches(':read-write, iframe') || element?.editContext);
})(document.activeElement))js";

/// Returns the script's answer after "ok". A page that navigates loses the script, so it is asked again.
std::string watch_selector(const bench::Value& step, const bench::Value& selector, bool point,
                           const StepContext& context, Clock::time_point deadline) {
  const std::string settings = "{selector:" + to_json_string(launch::expand_setting(selector, context.values)) +
                               ",text:" + to_json_string(step["text"].value_or("")) +
                               ",count:" + (step["count"] ? std::to_string(step["count"].as<unsigned>()) : "null") +
                               ",point:" + (point ? "true" : "false");
  for (;;) {
    const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    const std::string script =
        std::string(watch_script) + "(" + settings + ",timeout:" + std::to_string(remaining.count()) + "})";
    const Chromium::Answer answer =
        launch::attribute_errors(selector, [&] { return context.chromium.evaluate(script); });
    if (answer.value.starts_with("ok")) return answer.value.substr(2);
    if (answer.error.empty()) throw StepFailure(selector.as<std::string>() + " " + answer.value);
  }
}

void click_element(const bench::Value& step, const bench::Value& selector, const StepContext& context,
                   Clock::time_point deadline) {
  const std::string coordinates = watch_selector(step, selector, true, context, deadline);
  for (const std::string type : {"mousePressed", "mouseReleased"}) {
    context.chromium.call("Input.dispatchMouseEvent",
                          R"({"button":"left","clickCount":1,"type":")" + type + "\"," + coordinates + "}");
  }
}

void press_key(const std::string& name, Chromium& chromium) {
  const Key& key = keys.at(name);
  for (const std::string type : {"keyDown", "keyUp"}) {
    chromium.call("Input.dispatchKeyEvent", "{\"type\":" + to_json_string(type) + ",\"key\":" + to_json_string(name) +
                                                ",\"code\":" + to_json_string(name) +
                                                ",\"text\":" + to_json_string(key.text) +
                                                ",\"windowsVirtualKeyCode\":" + std::to_string(key.code) + "}");
  }
}

/// Follows the page through the navigations that it starts while it loads.
void wait_for_load(Chromium& chromium) {
  while (!chromium.evaluate(await_load_script).error.empty()) chromium.wait_for_navigation();
}

void open_page(const bench::Value& address, const StepContext& context) {
  std::string url = launch::expand_setting(address, context.values);
  if (url.starts_with('/')) {
    if (context.base_url.empty()) address.reject("is a path, so the parameter url must be set");
    url.insert(0, context.base_url.substr(0, context.base_url.find_last_not_of('/') + 1));
  }
  context.chromium.navigate("Page.navigate", "{\"url\":" + to_json_string(url) + "}");
  wait_for_load(context.chromium);
}

void move_in_history(const std::string& direction, Chromium& chromium) {
  if (direction == "reload") {
    chromium.navigate("Page.reload", "{}");
  } else {
    const int index =
        std::stoi(chromium.call("Page.getNavigationHistory", "{}", "/currentIndex")) + (direction == "back" ? -1 : 1);
    // Entry 0 is the blank page that the browser started with.
    const std::string id =
        index < 1 ? "" : chromium.call("Page.getNavigationHistory", "{}", "/entries/" + std::to_string(index) + "/id");
    if (id.empty()) throw StepFailure("the history has no page to go " + direction + " to");
    chromium.navigate("Page.navigateToHistoryEntry", "{\"entryId\":" + id + "}");
  }
  wait_for_load(chromium);
}

void type_text(const bench::Value& step, const StepContext& context, Clock::time_point deadline) {
  if (step["into"]) click_element(step, step["into"], context, deadline);
  if (context.chromium.evaluate(has_editable_focus_script).value != "true")
    throw StepFailure("the element that has the focus takes no text");
  context.chromium.call("Input.insertText",
                        "{\"text\":" + to_json_string(launch::expand_setting(step["type"], context.values)) + "}");
}

}  // namespace

void check_step(const bench::Value& step) {
  launch::reject_unknown_keys(step,
                              {"open", "go", "click", "type", "into", "press", "wait_for", "text", "count", "span"});
  int actions = 0;
  for (const char* action : {"open", "go", "click", "type", "press", "wait_for"}) actions += step[action] ? 1 : 0;
  if (actions != 1) step.reject("needs exactly one of open, go, click, type, press and wait_for in each step");
  if (const std::string direction = step["go"].value_or("back");
      direction != "back" && direction != "forward" && direction != "reload")
    step["go"].reject("must be back, forward or reload");
  if (!step["press"] || keys.contains(step["press"].as<std::string>())) return;
  std::string names;
  for (const auto& key : keys) names += " " + key.first;
  step["press"].reject("must be one of" + names);
}

void perform_step(const bench::Value& step, const StepContext& context) {
  const auto deadline = Clock::now() + context.timeout;
  context.chromium.set_deadline(deadline + diagnosis_time);
  if (step["open"]) {
    open_page(step["open"], context);
  } else if (step["go"]) {
    move_in_history(step["go"].as<std::string>(), context.chromium);
  } else if (step["click"]) {
    click_element(step, step["click"], context, deadline);
  } else if (step["wait_for"]) {
    watch_selector(step, step["wait_for"], false, context, deadline);
  } else if (step["press"]) {
    press_key(step["press"].as<std::string>(), context.chromium);
  } else {
    type_text(step, context, deadline);
  }
  if (Clock::now() > deadline) throw StepFailure("it did not finish within the timeout");
}

void check_last_navigation(const StepContext& context) {
  context.chromium.set_deadline(Clock::now() + context.timeout);
  context.chromium.evaluate("new Promise(resolve => setTimeout(resolve))");
  context.chromium.wait_for_navigation();
}

}  // namespace browser
