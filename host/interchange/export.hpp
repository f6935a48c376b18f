#pragma once
// A run as one JSON file: its raw rounds, its policy and its archived code.

#include <functional>
#include <map>
#include <string>

#include "model/run.hpp"

namespace host {

/// A run that was read from a file.
struct RunArchive {
  Run run;
  std::map<std::string, std::string> contents;  ///< Of its builds' files, by digest.
};

using ContentByDigest = std::function<std::string(const std::string& digest)>;

[[nodiscard]] std::string export_run(const Run& run, const ContentByDigest& read_file_content);

[[nodiscard]] bool is_export(const Value& document);
/// Throws std::range_error if it is damaged.
[[nodiscard]] RunArchive read_export(const Value& document);

}  // namespace host
