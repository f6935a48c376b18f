/* usage: planted_server PORT DELAY_MS CAPACITY_PER_S STARTUP_MS
 * An HTTP server on loopback with known properties. It listens after STARTUP_MS, admits requests in order at no more
 * than CAPACITY_PER_S, and answers each DELAY_MS after that. A request must arrive in one segment. */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { queue_capacity = 1 << 16, max_event_count = 64 };

static double read_clock_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void watch_socket(int poller, int descriptor) {
  struct epoll_event event = {EPOLLIN, {.fd = descriptor}};
  epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event);
}

int main(int argc, char** argv) {
  static const char response[] = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
  static struct {
    int descriptor;
    double due_s;
  } queue[queue_capacity];
  if (argc != 5) return 2;
  const double delay_s = atof(argv[2]) / 1e3;
  const double period_s = 1 / atof(argv[3]);
  prctl(PR_SET_TIMERSLACK, 1);
  usleep((useconds_t)(atof(argv[4]) * 1e3));

  const struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons((uint16_t)atoi(argv[1])), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int enabled = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
  if (bind(listener, (const struct sockaddr*)&address, sizeof address) != 0 || listen(listener, SOMAXCONN) != 0) {
    perror("planted_server");
    return 1;
  }
  struct pollfd poller = {epoll_create1(0), POLLIN, 0};
  watch_socket(poller.fd, listener);

  double admitted_s = 0;
  for (unsigned head = 0, tail = 0;;) {
    for (; head != tail && queue[head % queue_capacity].due_s <= read_clock_s(); ++head)
      send(queue[head % queue_capacity].descriptor, response, sizeof response - 1, MSG_NOSIGNAL);
    const double wait_s = head != tail ? queue[head % queue_capacity].due_s - read_clock_s() : 1;
    const struct timespec timeout = {0, wait_s < 0 ? 0 : wait_s > 0.5 ? 500000000 : (long)(wait_s * 1e9)};
    if (ppoll(&poller, 1, &timeout, NULL) <= 0) continue;
    struct epoll_event events[max_event_count];
    for (int index = 0, count = epoll_wait(poller.fd, events, max_event_count, 0); index < count; ++index) {
      char request[4096];
      const int descriptor = events[index].data.fd;
      if (descriptor == listener) {
        watch_socket(poller.fd, accept(listener, NULL, NULL));
      } else if (read(descriptor, request, sizeof request) <= 0) {
        close(descriptor);
      } else {
        const double now_s = read_clock_s();
        admitted_s = now_s > admitted_s + period_s ? now_s : admitted_s + period_s;
        queue[tail % queue_capacity].descriptor = descriptor;
        queue[tail++ % queue_capacity].due_s = admitted_s + delay_s;
      }
    }
  }
}
