#pragma once

#include <bench/shapes.hpp>
#include <deque>
#include <functional>
#include <random>
#include <vector>

#include "http/player.hpp"

namespace http {

/// Starts each user's flows when they are due, on one event loop.
class Generator {
 public:
  struct Task {
    const Flow* flow = nullptr;
    std::size_t case_index = 0;
  };

  Generator(bench::AsyncLoad& load, PlayerContext& context, const std::vector<Flow>& flows,
            const std::vector<Case>& cases);

  /// Runs the load, which has been started, to its end. `handler` gets each player whose flow has ended.
  void run_load(Player::Handler handler);

  /// Plays the tasks that `prepare` gives each player until it has none, a few players at a time and with no schedule.
  void run_untimed(const std::function<std::optional<Task>(Player&)>& prepare,
                   const std::function<void(const FlowRecord&)>& handler);

  /// Gives `player` the values that `task` needs: its case's fields, and a new `{{unique}}`.
  void set_variables(Player& player, const Task& task);

 private:
  void claim_flow(Player& player);
  void dispatch_due_flows();
  void start_flow(Player& player, std::int64_t due_ns);
  void finish_flow(Player& player);
  void retire_player();

  bench::AsyncLoad& load_;
  PlayerContext& context_;
  const std::vector<Flow>& flows_;
  const std::vector<Case>& cases_;
  const bool has_rate_;
  std::deque<Player> players_;
  std::deque<Player*> idle_players_;  // At a fixed rate.
  bool has_pending_start_ = false;
  std::size_t active_player_count_ = 0;
  std::size_t running_flow_count_ = 0;
  std::size_t peak_flow_count_ = 0;
  Player::Handler flow_handler_;
  std::mt19937_64 random_;
  std::discrete_distribution<std::size_t> flow_choice_;
  std::size_t next_case_number_;
  std::uint64_t unique_;
};

}  // namespace http
