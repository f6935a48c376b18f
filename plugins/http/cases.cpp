#include "http/cases.hpp"

#include "http/json_document.hpp"

namespace http {
namespace {

std::string read_id(const JsonNode& node, const std::string& description) {
  if ((node.kind != JsonNode::Kind::string && node.kind != JsonNode::Kind::number) || node.text.empty())
    throw std::invalid_argument(description + " must be a number, or a string that is not empty");
  return std::string(node.text);
}

Case read_case(const JsonNode& object, const std::set<std::string>& placeholders) {
  Case parsed;
  for (const std::string& placeholder : placeholders) {
    const std::string key = placeholder.substr(case_prefix.size());
    const JsonNode* field = object.find_child(key);
    if (field == nullptr) field = object.find_path(split_json_path(key));
    if (field == nullptr)
      throw std::invalid_argument("the case has no \"" + key + "\", which {{" + placeholder + "}} needs");
    parsed.fields[placeholder] = make_captured(*field);
  }
  for (const char* key : {"id", "_id"}) {
    if (const JsonNode* id = object.find_child(key)) parsed.id = read_id(*id, key);
  }
  if (const JsonNode* required = object.find_child("must_return")) {
    for (const JsonNode* id :
         required->kind == JsonNode::Kind::array ? required->list_children() : std::vector{required})
      parsed.required_ids.push_back(read_id(*id, "an id under must_return"));
  }
  return parsed;
}

std::set<std::string> list_case_placeholders(const std::vector<Flow>& flows) {
  std::set<std::string> names;
  for (const Flow& flow : flows) {
    names.insert(flow.variables.begin(), flow.variables.end());
    if (flow.audit) names.insert(flow.audit->variables.begin(), flow.audit->variables.end());
  }
  std::erase_if(names, [](const std::string& name) { return !name.starts_with(case_prefix); });
  return names;
}

}  // namespace

std::vector<Case> read_cases(bench::Context& context, const std::vector<Flow>& flows) {
  constexpr std::size_t max_file_mib = 64;
  const bench::Value setting = context.param("cases");
  if (!setting) return {};
  const std::set<std::string> placeholders = list_case_placeholders(flows);
  if (placeholders.empty()) setting.reject("is not used: no step has a placeholder such as {{case.text}}");

  std::vector<Case> cases;
  JsonDocument document;
  Fingerprint fingerprint;
  const auto read_line = [&](std::string_view line, std::size_t line_number) {
    const JsonNode* object = document.parse(line);
    if (object == nullptr || object->kind != JsonNode::Kind::object)
      throw std::invalid_argument("the line is not a JSON object; the file must have one on each line");
    const std::string json = object->to_json();
    context.hide_credentials(json);
    fingerprint.add(json);
    cases.emplace_back(read_case(*object, placeholders)).line_number = line_number;
  };
  launch::attribute_errors(setting, [&] { textio::for_each_line(setting.path(), read_line, max_file_mib); });
  if (cases.empty()) setting.reject("names a file that has no cases");
  context.fact("cases_digest", fingerprint.get_value());
  return cases;
}

}  // namespace http
