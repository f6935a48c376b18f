#pragma once
// The questions that the command line and the HTTP routes share.

#include <array>

#include "process/options.hpp"
#include "retrieval/store/store.hpp"

namespace retrieval {

// Each reads its options, refuses any others, and returns JSON.
std::string answer_nodes(Store& store, process::Options& options);
std::string answer_node(Store& store, process::Options& options);
std::string answer_search(Store& store, process::Options& options);
std::string answer_traverse(Store& store, process::Options& options);

struct Question {
  std::string_view name;
  std::string (*answer)(Store&, process::Options&);
};

inline constexpr std::array<Question, 4> questions{
    {{"nodes", answer_nodes}, {"node", answer_node}, {"search", answer_search}, {"traverse", answer_traverse}}};

std::string error_json(const std::string& message);

}  // namespace retrieval
