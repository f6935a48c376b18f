#include "textio/json.hpp"

#include <nlohmann/json.hpp>

namespace textio {
namespace {

std::string serialize_scalar(const nlohmann::json& scalar) {
  return scalar.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string to_json_string(std::string_view text) {
  return serialize_scalar(text);
}

std::string to_json_number(double number) {
  return serialize_scalar(number);
}

std::string to_json_object(const JsonMembers& members) {
  std::string json = "{";
  for (const auto& [name, value] : members)
    json.append(json.size() == 1 ? "" : ",").append(to_json_string(name)).append(":").append(value);
  return json + "}";
}

std::string to_json_array(const std::vector<std::string>& items) {
  std::string json = "[";
  for (const std::string& item : items) json.append(json.size() == 1 ? "" : ",").append(item);
  return json + "]";
}

}  // namespace textio
