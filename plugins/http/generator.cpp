#include "http/generator.hpp"

#include <cmath>
#include <numbers>

namespace http {
namespace {

std::discrete_distribution<std::size_t> make_flow_choice(const std::vector<Flow>& flows) {
  std::vector<double> weights;
  for (const Flow& flow : flows) weights.push_back(flow.weight);
  return {weights.begin(), weights.end()};
}

/// Spreads the rounds' first cases evenly over the file, which one round may not get through.
std::size_t select_first_case(std::uint64_t round, std::size_t case_count) {
  return static_cast<std::size_t>(std::fmod(static_cast<double>(round) * std::numbers::phi, 1) *
                                  static_cast<double>(case_count));
}

}  // namespace

Generator::Generator(bench::AsyncLoad& load, PlayerContext& context, const std::vector<Flow>& flows,
                     const std::vector<Case>& cases)
    : load_(load),
      context_(context),
      flows_(flows),
      cases_(cases),
      has_rate_(load.plan().has_rate != 0),
      random_(load.round()),
      flow_choice_(make_flow_choice(flows)),
      next_case_number_(select_first_case(load.round(), cases.size())),
      unique_(std::uint64_t{std::random_device()()} << 30 ^ std::random_device()()) {
  for (std::uint32_t index = 0; index < load.plan().users; ++index) players_.emplace_back(context, index);
}

void Generator::run_load(Player::Handler handler) {
  flow_handler_ = std::move(handler);
  active_player_count_ = players_.size();
  // The users of a closed loop start during the first half of the warm-up, because a server's backlog of connections
  // may not take them all at once.
  const std::int64_t start_ns = read_clock_ns();
  const std::int64_t spacing_ns = has_rate_ ? 0 : load_.plan().warmup_ns / 2 / std::ssize(players_);
  for (Player& player : players_)
    context_.client.schedule(start_ns + player.get_index() * spacing_ns, [this, &player] { claim_flow(player); });
  context_.client.run();
}

void Generator::claim_flow(Player& player) {
  if (has_rate_) {
    idle_players_.push_back(&player);
    return dispatch_due_flows();
  }
  const auto due_ns = load_.next_operation(player.get_index());
  due_ns ? start_flow(player, *due_ns) : retire_player();
}

// Only one player waits for a start at a time, so that the others stay free for whichever start is next.
void Generator::dispatch_due_flows() {
  while (!has_pending_start_ && !idle_players_.empty()) {
    Player& player = *idle_players_.front();
    idle_players_.pop_front();
    const auto due_ns = load_.next_operation(player.get_index());
    if (!due_ns) {
      retire_player();
    } else if (*due_ns <= read_clock_ns()) {
      start_flow(player, *due_ns);
    } else {
      has_pending_start_ = true;
      context_.client.schedule(*due_ns, [this, &player, due_ns] {
        has_pending_start_ = false;
        start_flow(player, *due_ns);
        dispatch_due_flows();
      });
    }
  }
}

void Generator::set_variables(Player& player, const Task& task) {
  if (task.flow->variables.empty()) return;
  Captures& captures = player.get_captures();
  captures["unique"] = {std::to_string(++unique_)};
  if (!task.flow->uses_case()) return;
  for (const auto& [name, value] : cases_[task.case_index].fields) captures[name] = value;
}

void Generator::start_flow(Player& player, std::int64_t due_ns) {
  const Flow& flow = flows_[flows_.size() == 1 ? 0 : flow_choice_(random_)];
  const Task task{&flow, flow.uses_case() ? next_case_number_++ % cases_.size() : 0};
  set_variables(player, task);
  peak_flow_count_ = std::max(peak_flow_count_, ++running_flow_count_);
  player.play_flow(flow, task.case_index, due_ns, [this](Player& finished) { finish_flow(finished); });
}

void Generator::finish_flow(Player& player) {
  // Retrying a closed port at once would take the CPU from a service that is starting.
  constexpr std::int64_t retry_delay_ns = 2'000'000;
  --running_flow_count_;
  const FlowRecord& record = player.get_record();
  load_.end_operation(player.get_index(), record.failure.empty());
  flow_handler_(player);
  if (has_rate_ || !record.has_transport_failure) return claim_flow(player);
  context_.client.schedule(read_clock_ns() + retry_delay_ns, [this, &player] { claim_flow(player); });
}

void Generator::retire_player() {
  if (--active_player_count_ == 0) context_.client.stop();
}

void Generator::run_untimed(const std::function<std::optional<Task>(Player&)>& prepare,
                            const std::function<void(const FlowRecord&)>& handler) {
  constexpr std::size_t max_concurrency = 16;
  auto next_player = players_.begin();
  std::function<void(Player*)> play_next = [&](Player* player) {
    std::optional<Task> task = player != nullptr ? prepare(*player) : std::nullopt;
    while (!task && next_player != players_.end()) task = prepare(*(player = &*next_player++));
    if (!task) return retire_player();
    player->play_flow(*task->flow, task->case_index, read_clock_ns(), [&](Player& finished) {
      handler(finished.get_record());
      play_next(&finished);
    });
  };
  active_player_count_ = std::clamp<std::size_t>(peak_flow_count_, 1, max_concurrency);
  for (std::size_t lane = 0; lane < active_player_count_; ++lane)
    context_.client.schedule(0, [&] { play_next(nullptr); });
  context_.client.run();
}

}  // namespace http
