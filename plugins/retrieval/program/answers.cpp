#include "retrieval/program/answers.hpp"

#include "textio/json.hpp"

namespace retrieval {
namespace {

using textio::to_json_array;
using textio::to_json_object;
using textio::to_json_string;

constexpr int max_page = 1000;

/// The entity's summary, after the members given.
std::string json_of(const Summary& entity, textio::JsonMembers members = {}) {
  members.insert(members.end(), {{"id", to_json_string(entity.id)},
                                 {"platform", to_json_string(entity.platform)},
                                 {"time", std::to_string(entity.time)},
                                 {"title", to_json_string(entity.title)},
                                 {"type", to_json_string(entity.type)}});
  return to_json_object(members);
}

int page_size(process::Options& options) {
  return static_cast<int>(options.take_integer("limit", 1, max_page).value_or(10));
}

}  // namespace

std::string answer_nodes(Store& store, process::Options& options) {
  const std::int64_t offset = options.take_integer("offset", 0, INT32_MAX).value_or(0);
  const int limit = page_size(options);
  options.reject_unknown();
  const std::int64_t total = store.size();
  std::vector<std::string> items;
  for (const Summary& entity : store.page(offset, limit)) items.push_back(json_of(entity));
  return to_json_object({{"items", to_json_array(items)},
                         {"more", offset + limit < total ? "true" : "false"},
                         {"total", std::to_string(total)}});
}

std::string answer_node(Store& store, process::Options& options) {
  const std::string id = options.take_required("id");
  options.reject_unknown();
  const Entity entity = store.get(id);
  std::vector<std::string> edges;
  for (const std::string& edge : entity.edges) edges.push_back(to_json_string(edge));
  return json_of(entity.summary, {{"edges", to_json_array(edges)}, {"text", to_json_string(entity.text)}});
}

std::string answer_search(Store& store, process::Options& options) {
  const auto text = options.take_text("query");
  const auto like = options.take_text("like");
  constexpr int max_rank = Query::max_limit - 1;  // One more hit shows whether there are more.
  const auto offset = static_cast<int>(options.take_integer("offset", 0, max_rank - 1).value_or(0));
  const int end = std::min(offset + page_size(options), max_rank);
  Query query{.text = text.value_or(""),
              .filter = {options.take_text("type"), options.take_text("platform"),
                         options.take_integer("since", 0, INT64_MAX), options.take_integer("until", 0, INT64_MAX)},
              .limit = end + 1};
  query.ef = static_cast<int>(options.take_integer("ef", 1, 100'000).value_or(query.ef));
  options.reject_unknown();
  if (!text && !like) throw std::invalid_argument(R"(a search needs the option "query", "like" or both)");
  if (like) query.embedding = store.get(*like).embedding;

  const std::vector<Hit> hits = store.search(query);
  const auto found = static_cast<int>(hits.size());
  std::vector<std::string> items;
  for (int i = offset; i < std::min(end, found); ++i) {
    items.push_back(json_of(hits[i].summary, {{"score", textio::to_json_number(hits[i].score)}}));
  }
  return to_json_object({{"items", to_json_array(items)},
                         {"more", found > end && end < max_rank ? "true" : "false"},
                         {"truncated", found > max_rank ? "true" : "false"}});
}

std::string answer_traverse(Store& store, process::Options& options) {
  const std::string id = options.take_required("id");
  const auto depth = static_cast<int>(options.take_integer("depth", 1, 100).value_or(1));
  options.reject_unknown();
  std::vector<std::string> items;
  for (const Reached& one : store.traverse(id, depth))
    items.push_back(to_json_object({{"depth", std::to_string(one.depth)}, {"id", to_json_string(one.id)}}));
  return to_json_object({{"items", to_json_array(items)}});
}

std::string error_json(const std::string& message) {
  return to_json_object({{"error", to_json_string(message)}});
}

}  // namespace retrieval
