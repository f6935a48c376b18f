#include "validation/json_error.hpp"

#include <simdjson.h>

#include <nlohmann/json.hpp>

namespace validation {
namespace {

static_assert(default_max_json_depth == simdjson::DEFAULT_MAX_DEPTH);

/// Discards every value and keeps the first error. simdjson reports no position, so this parses the text again.
struct SyntaxErrorHandler final : nlohmann::json::json_sax_t {
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool key(string_t& /*name*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view text = error.what();
    const std::size_t start = text.find("] ") + 2;
    message = text.substr(start, text.find("; last read") - start);
    return false;
  }

  std::string message;
};

}  // namespace

std::string describe_json_error(std::string_view json, int simdjson_error, std::size_t max_depth) {
  const auto code = static_cast<simdjson::error_code>(simdjson_error);
  if (code == simdjson::DEPTH_ERROR)
    return "it is nested deeper than the limit of " + std::to_string(max_depth) + " levels";
  if (code == simdjson::MEMALLOC) return "there is not enough memory to read it";
  SyntaxErrorHandler handler;
  if (nlohmann::json::sax_parse(json, &handler)) {
    return code == simdjson::NUMBER_ERROR     ? "a whole number does not fit in 64 bits"
           : code == simdjson::INCORRECT_TYPE ? "it is not a JSON object"
                                              : simdjson::error_message(code);
  }
  constexpr std::string_view first_line = "line 1, ";
  const std::size_t index = handler.message.find(first_line);
  if (index != std::string::npos && json.find('\n') == std::string_view::npos)
    handler.message.erase(index, first_line.size());
  return handler.message;
}

}  // namespace validation
