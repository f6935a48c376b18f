#include "textio/judgments.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>
#include <utility>

#include "textio/files.hpp"

namespace textio {
namespace {

struct JudgmentFields {
  std::string query_id;
  std::string document_id;
  std::string score;
};

std::optional<JudgmentFields> split_beir_line(const std::string& line) {
  if (std::ranges::count(line, '\t') != 2) return std::nullopt;
  const auto first_tab = line.find('\t');
  const auto second_tab = line.rfind('\t');
  return JudgmentFields{line.substr(0, first_tab), line.substr(first_tab + 1, second_tab - first_tab - 1),
                        line.substr(second_tab + 1)};
}

std::optional<JudgmentFields> split_trec_line(const std::string& line) {
  JudgmentFields fields;
  std::istringstream words(line);
  std::string iteration;
  words >> fields.query_id >> iteration >> fields.document_id >> fields.score;
  return words && words.eof() ? std::optional(fields) : std::nullopt;
}

/// Data frames write a grade of 1 as "1.0".
std::optional<int> parse_grade(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = error == std::errc() && *end == '\0' && std::abs(number) < 1e9 && number == std::trunc(number);
  return is_whole ? std::optional(static_cast<int>(number)) : std::nullopt;
}

/// Where ids are numbers, columns in another order would otherwise be misread with no error.
void check_beir_header(std::string line) {
  std::erase_if(line, [](char c) { return c == '-' || c == '_' || c == ' '; });
  if (strcasecmp(line.c_str(), "queryid\tcorpusid\tscore") != 0)
    throw std::invalid_argument("the header must be query-id, corpus-id and score, in that order and with no quotes");
}

}  // namespace

void read_judgments(const std::string& path, const std::function<Grades*(const std::string&)>& find_grades,
                    const std::string& unknown_query_error) {
  bool is_first_line = true;
  bool is_trec = false;
  for_each_line(path, [&](std::string_view text, std::size_t /*line_number*/) {
    const std::string line(text);
    const bool may_be_header = std::exchange(is_first_line, false);
    if (may_be_header) is_trec = !split_beir_line(line) && split_trec_line(line);
    const auto fields = is_trec ? split_trec_line(line) : split_beir_line(line);
    if (!fields) {
      throw std::invalid_argument(is_trec ? "expected query, iteration, document and grade, as in the first line"
                                          : "expected query-id, corpus-id and score, with tabs between them");
    }
    Grades* const grades = find_grades(fields->query_id);
    const auto grade = parse_grade(fields->score);
    if (may_be_header && !is_trec && !grade && grades == nullptr) return check_beir_header(line);
    if (!grade) throw std::invalid_argument("the score \"" + fields->score + "\" is not a whole number");
    if (grades == nullptr && unknown_query_error.empty()) return;
    if (grades == nullptr) throw std::invalid_argument(unknown_query_error + " \"" + fields->query_id + '"');
    const std::string& document = fields->document_id;
    if (document.empty() || document.front() == ' ' || document.back() == ' ')
      throw std::invalid_argument("the corpus-id \"" + document + "\" is empty, or has spaces around it");
    if (grades->emplace(document, *grade).first->second != *grade)
      throw std::invalid_argument("an earlier line gives this query and document another score");
  });
}

}  // namespace textio
