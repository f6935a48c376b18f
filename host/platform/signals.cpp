#include "platform/signals.hpp"

#include <csignal>
#include <initializer_list>

#include "model/error.hpp"

namespace host {
namespace {

volatile std::sig_atomic_t received_signal = 0;

}  // namespace

void defer_signals() {
  struct sigaction action{};
  action.sa_handler = [](int number) { received_signal = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction previous_action{};
    sigaction(number, nullptr, &previous_action);
    if (number != SIGHUP || previous_action.sa_handler != SIG_IGN)
      sigaction(number, &action, nullptr);  // nohup still works
  }
  // A closed stderr or a file size limit must not end a run before it is stored.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

void check_signals() {
  if (received_signal != 0) throw Interrupted(received_signal);
}

}  // namespace host
