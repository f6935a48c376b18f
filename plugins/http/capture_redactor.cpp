#include "http/capture_redactor.hpp"

#include <algorithm>
#include <vector>

#include "http_client/url.hpp"
#include "textio/json.hpp"

namespace http {

void CaptureRedactor::add(const std::string& value) {
  constexpr std::size_t min_value_bytes = 4;  // A shorter value occurs in ordinary text.
  constexpr std::size_t entry_overhead_bytes = 64;
  if (value.size() < min_value_bytes || has_overflowed_) return;
  const std::lock_guard lock(mutex_);
  if (values_.contains(value)) return;
  if (value.size() + entry_overhead_bytes > free_bytes_) {
    has_overflowed_ = true;
    return;
  }
  free_bytes_ -= value.size() + entry_overhead_bytes;
  values_.insert(value);
}

std::string CaptureRedactor::redact(std::string_view text) const {
  if (text.empty()) return "";
  // Matches are marked first, because replacing one value would break the match of another that overlaps it.
  std::vector<char> is_hidden(text.size());
  const std::lock_guard lock(mutex_);
  for (const std::string& value : values_) {
    const std::string quoted = textio::to_json_string(value);
    for (const std::string& form : {value, percent_encode(value), quoted.substr(1, quoted.size() - 2)}) {
      for (std::size_t index = text.find(form); index != std::string_view::npos; index = text.find(form, index + 1))
        std::fill_n(&is_hidden[index], form.size(), 1);
    }
  }
  std::string redacted;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (is_hidden[index] == 0) {
      redacted += text[index];
    } else if (index == 0 || is_hidden[index - 1] == 0) {
      redacted += "***";
    }
  }
  return redacted;
}

}  // namespace http
