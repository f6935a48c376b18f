#pragma once
// The host's side of protocol/sample_file.h.

#include <functional>

#include "model/units.hpp"
#include "profile/recording.hpp"

namespace host {

/// Converts an address within the loaded file `path`, less its load bias.
using AddressTranslator = std::function<CodeAddress(std::uint64_t address)>;
using TranslatorFactory = std::function<AddressTranslator(const std::string& path)>;

/// Returns the samples in time order. The path of code that no file backs is empty. Throws std::range_error if
/// `content` is damaged or has overflowed.
[[nodiscard]] std::vector<StackSample> parse_sample_file(std::string_view content,
                                                         const TranslatorFactory& make_translator);

/// Creates a sparse file, and removes it when it is destroyed.
class SampleFile {
 public:
  /// `period` is the mean time between a thread's samples; 0 for none.
  SampleFile(std::string path, Nanoseconds period);
  SampleFile(const SampleFile&) = delete;
  SampleFile& operator=(const SampleFile&) = delete;
  ~SampleFile();

  [[nodiscard]] const std::string& get_path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace host
