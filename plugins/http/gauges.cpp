#include "http/gauges.hpp"

#include <algorithm>
#include <charconv>
#include <condition_variable>
#include <mutex>

namespace http {
namespace {

struct Series {
  std::string_view name;
  std::vector<std::string_view> labels;  ///< Each as name="value".
  std::string_view rest;
};

Series read_series(std::string_view line) {
  Series series{line.substr(0, line.find_first_of("{ \t"))};
  std::size_t at = series.name.size();
  bool quoted = false;
  for (std::size_t start = at + 1; line.substr(series.name.size()).starts_with('{') && ++at < line.size();) {
    if (line[at] == '\\') {
      ++at;
    } else if (line[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && (line[at] == ',' || line[at] == '}')) {
      start = std::min(line.find_first_not_of(' ', start), at);
      if (start < at) series.labels.push_back(line.substr(start, at - start));
      start = at + 1;
      if (line[at] == '}') break;
    }
  }
  series.rest = line.substr(std::min(line.find_first_not_of("} \t+", at), line.size()));
  return series;
}

}  // namespace

std::optional<double> gauge_value(std::string_view exposition, std::string_view selector) {
  const Series expected = read_series(selector);
  std::optional<double> sum;
  for (std::size_t at = 0, end = 0; at < exposition.size(); at = end + 1) {
    end = std::min(exposition.find('\n', at), exposition.size());
    if (!exposition.substr(at).starts_with(expected.name)) continue;
    const Series series = read_series(exposition.substr(at, end - at));
    const auto has = [&series](std::string_view label) {
      return std::ranges::find(series.labels, label) != series.labels.end();
    };
    double value = 0;
    if (series.name == expected.name && std::ranges::all_of(expected.labels, has) &&
        std::from_chars(series.rest.begin(), series.rest.end(), value).ec == std::errc{}) {
      sum = sum.value_or(0) + value;
    }
  }
  return sum;
}

Gauges::Gauges(const ClientOptions& options, const Url& url, const Headers& headers,
               const std::vector<std::string>& selectors, std::chrono::milliseconds interval)
    : client_(options),
      connection_(client_, url.origin),
      request_("GET", url.origin, encode_target(url.target), headers) {
  const Response first = connection_.exchange(request_);
  for (const std::string& selector : selectors) {
    const auto value = gauge_value(first.body, selector);
    if (!value)
      throw std::invalid_argument("names " + selector + ", which " + url.target + " (status " +
                                  std::to_string(first.status) + ") does not have");
    gauges_.push_back({selector, *value, *value, value});
  }
  sampler_ = std::jthread([this, interval](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, interval, [&stop] { return stop.stop_requested(); })) sample();
  });
}

void Gauges::sample() {
  std::string exposition;
  try {
    exposition = connection_.exchange(request_).body;
  } catch (const TransportError&) {
    exposition.clear();  // A service under load may miss a sample; then the value is unknown.
  }
  for (Gauge& gauge : gauges_) {
    gauge.last = gauge_value(exposition, gauge.selector);
    gauge.peak = std::max(gauge.peak, gauge.last.value_or(gauge.peak));
  }
}

void Gauges::report(bench::Context& context) {
  sampler_ = {};
  sample();
  for (const Gauge& gauge : gauges_) {
    context.metric(gauge.selector + ".before", gauge.before, "", bench::lower_is_better, bench::info);
    context.metric(gauge.selector + ".peak", gauge.peak);
    if (gauge.last) context.metric(gauge.selector + ".after", *gauge.last, "", bench::lower_is_better, bench::info);
  }
}

}  // namespace http
