#include "http/relevance.hpp"

#include <algorithm>

namespace http {
namespace {

namespace measures = bench::retrieval;

void mark_scored_steps(const bench::Value& step_name, std::vector<Flow>& flows) {
  bool is_marked = false;
  for (Flow& flow : flows) {
    const auto step =
        step_name ? std::ranges::find(flow.steps, step_name.as<std::string>(), &Step::name) : flow.steps.end() - 1;
    if (flow.uses_case() && step != flow.steps.end()) is_marked = step->is_scored = true;
  }
  if (!is_marked) step_name.reject("is not the name of a step in a flow that uses a case");
}

}  // namespace

Relevance::Relevance(bench::Context& context, const std::vector<Case>& cases, std::vector<Flow>& flows)
    : setting_(context.param("relevance")), cases_(cases), queries_(cases.size()) {
  constexpr std::size_t default_cutoff_rank = 10;
  launch::reject_unknown_keys(setting_, {"ids", "judgments", "k", "step"});
  if (cases.empty()) setting_.reject("needs the parameter cases, which holds the queries");
  if (!setting_["ids"])
    setting_.reject("needs `ids`, the path of the results' ids in the response, such as hits[*].id");
  selector_ = split_json_path(setting_["ids"].as<std::string>());
  cutoff_rank_ = setting_["k"].value_or(default_cutoff_rank);
  if (cutoff_rank_ == 0) setting_["k"].reject("must be at least 1");
  mark_scored_steps(setting_["step"], flows);
  if (setting_["judgments"]) read_grades(context, setting_["judgments"]);
  if (list_unscored_cases().empty())
    setting_.reject("has nothing to check: it needs `judgments`, or a case with must_return");
}

void Relevance::read_grades(bench::Context& context, const bench::Value& judgments) {
  std::map<std::string, textio::Grades*> grades_by_id;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const Case& each = cases_[index];
    if (each.id.empty() || !grades_by_id.emplace(each.id, &queries_[index].grades).second) {
      const bench::Value file = context.param("cases");
      file.reject("cannot be used: " + file.path() + ":" + std::to_string(each.line_number) +
                  ": with judgments, each case needs an `_id` or `id` of its own");
    }
  }
  launch::attribute_errors(judgments, [&] {
    textio::read_judgments(judgments.path(), [&](const std::string& id) {
      const auto found = grades_by_id.find(id);
      return found != grades_by_id.end() ? found->second : nullptr;
    });
  });
  Fingerprint fingerprint;
  std::size_t judged_count = 0;
  for (Query& query : queries_) {
    for (const auto& entry : query.grades) judged_ids_.insert(entry.first);
    std::erase_if(query.grades, [](const auto& entry) { return entry.second <= 0; });
    for (const auto& [id, grade] : query.grades) fingerprint.add(id + "\t" + std::to_string(grade));
    fingerprint.add("");
    judged_count += query.grades.empty() ? 0 : 1;
  }
  if (judged_count == 0)
    judgments.reject("gives no case a relevant document; the first case has the id \"" + cases_.front().id + "\"");
  context.fact("judged_cases", judged_count);
  context.fact("judgments_digest", fingerprint.get_value());
}

// A result that lacks an id takes up its rank.
void Relevance::select_ids(const JsonNode* node, std::size_t depth, std::vector<std::string_view>& ids) {
  const bool is_selected = depth >= selector_.size();
  if (node == nullptr) {
    ids.emplace_back();
  } else if (is_selected ? node->kind == JsonNode::Kind::array : selector_[depth] == "*") {
    has_empty_list_ = has_empty_list_ || (node->is_container() && node->node_count == 1);
    for (const JsonNode* child : node->list_children()) select_ids(child, depth + 1, ids);
  } else if (!is_selected) {
    select_ids(node->find_child(selector_[depth]), depth + 1, ids);
  } else {
    const bool is_id = node->kind == JsonNode::Kind::string || node->kind == JsonNode::Kind::number;
    has_selector_matched_ = has_selector_matched_ || is_id;
    ids.push_back(is_id ? node->text : "");
  }
}

void Relevance::score_response(std::size_t case_index, const JsonNode& response) {
  std::vector<std::string_view> ids;
  select_ids(&response, 0, ids);
  has_unmatched_result_ = has_unmatched_result_ || (!ids.empty() && !has_selector_matched_);
  has_judged_result_ =
      has_judged_result_ || std::ranges::any_of(ids, [this](std::string_view id) { return judged_ids_.contains(id); });
  Query& query = queries_[case_index];
  const measures::Scores scores = measures::score(ids, query.grades, cutoff_rank_);
  const measures::Scores earlier = query.worst_scores.value_or(scores);
  query.worst_scores = {std::min(scores.recall, earlier.recall),
                        std::min(scores.reciprocal_rank, earlier.reciprocal_rank), std::min(scores.ndcg, earlier.ndcg)};
  if (cases_[case_index].required_ids.empty()) return;
  for (std::string& id : measures::missing(ids, cases_[case_index].required_ids, cutoff_rank_))
    query.missing_ids.insert(std::move(id));
}

std::vector<std::size_t> Relevance::list_unscored_cases() const {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    if (!queries_[index].worst_scores && !(queries_[index].grades.empty() && cases_[index].required_ids.empty()))
      indices.push_back(index);
  }
  return indices;
}

void Relevance::report_quality(bench::Context& context) const {
  // A selector that leads to empty lists alone may be right, and the service wrong.
  if (!has_selector_matched_ && (has_unmatched_result_ || !has_empty_list_))
    setting_["ids"].reject("matches no id in any response");
  if (!judged_ids_.empty()) {
    context.check(has_judged_result_, "some result is among the judgments",
                  has_selector_matched_
                      ? "no returned id is; the judgments have ids such as \"" + *judged_ids_.begin() + "\""
                      : "every response had an empty list of results");
  }
  measures::Quality quality;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const Query& query = queries_[index];
    const Case& each = cases_[index];
    std::vector<std::string> returned_ids;
    quality.add(query.worst_scores.value_or(measures::score(returned_ids, query.grades)), each.get_name());
    for (const std::string& id : each.required_ids) {
      if (query.worst_scores && !query.missing_ids.contains(id)) returned_ids.push_back(id);
    }
    quality.must_return(returned_ids, each.required_ids, each.get_name());
  }
  quality.report(context);
}

}  // namespace http
