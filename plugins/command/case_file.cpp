#include "command/case_file.hpp"

#include <simdjson.h>

#include <set>

#include "textio/json.hpp"
#include "validation/json_error.hpp"

namespace command {
namespace {

namespace dom = simdjson::dom;

constexpr std::uint64_t fnv_prime = 0x100000001b3;
constexpr std::size_t max_case_file_mib = 64;
constexpr std::size_t max_case_bytes = 100'000;  // Linux allows a variable or an argument 128 KiB.

dom::object parse_case(dom::parser& parser, std::string_view line) {
  if (line.size() > max_case_bytes)
    throw std::invalid_argument("the case is larger than the limit of 100,000 bytes; put its data in the workspace");
  dom::object object;
  if (const auto error = parser.parse(line.data(), line.size()).get(object))
    throw std::invalid_argument(validation::describe_json_error(line, error));
  std::set<std::string_view> keys;
  for (const auto field : object) {
    if (!keys.insert(field.key).second)
      throw std::invalid_argument("the case has the key " + textio::to_json_string(field.key) + " twice");
  }
  return object;
}

}  // namespace

CaseFile::CaseFile(std::string path) : path_(std::move(path)) {
  dom::parser parser;
  const auto visit_line = [&](std::string_view line, std::size_t /*number*/) {
    for (const char c : simdjson::minify(parse_case(parser, line)))
      digest_ = (digest_ ^ static_cast<unsigned char>(c)) * fnv_prime;
    ++size_;
  };
  textio::for_each_line(path_, visit_line, max_case_file_mib);
  if (size_ == 0) throw textio::InvalidInput(path_ + " has no cases");
}

Case CaseFile::read_case(std::size_t index) const {
  Case found;
  std::size_t position = 0;
  const auto visit_line = [&](std::string_view line, std::size_t number) {
    if (position++ != index) return;
    dom::parser parser;
    const dom::object object = parse_case(parser, line);
    found = {"line " + std::to_string(number), simdjson::minify(object)};
    for (const auto [key, value] : object) {
      found.fields["case." + std::string(key)] =
          value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value);
    }
  };
  textio::for_each_line(path_, visit_line, max_case_file_mib);
  for (const char* key : {"case.name", "case.id"}) {
    if (found.fields.contains(key)) found.name = found.fields[key];
  }
  return found;
}

}  // namespace command
