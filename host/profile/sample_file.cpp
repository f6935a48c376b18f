#include "profile/sample_file.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

#include "binary/elf_tables.hpp"
#include "protocol/sample_file.h"

namespace host {
namespace {

constexpr std::uint64_t sample_capacity_bytes = 64 << 20;

struct LoadedModule {
  SampleModule range{};
  AddressTranslator translate;
};

/// By process and start address.
using ModuleMap = std::map<std::pair<std::uint32_t, std::uint64_t>, LoadedModule>;

struct RecordView {
  SampleRecord record;
  std::string_view payload;
};

std::vector<RecordView> split_records(std::string_view content) {
  if (content.size() < sizeof(SampleFileHeader)) throw std::range_error("its sample file is truncated");
  const std::uint64_t used_bytes = read_elf_value<SampleFileHeader>(content, 0).used_bytes;
  if (used_bytes > content.size() - sizeof(SampleFileHeader))
    throw std::range_error("its call stacks exceed the sample file's capacity of 64 MiB");
  std::vector<RecordView> records;
  for (content = content.substr(sizeof(SampleFileHeader), used_bytes); content.size() >= sizeof(SampleRecord);) {
    const auto record = read_elf_value<SampleRecord>(content, 0);
    // A process that is killed after it has reserved a record leaves zeros.
    if (read_elf_value<std::uint64_t>(content, 0) == 0) {
      content.remove_prefix(sizeof(std::uint64_t));
      continue;
    }
    content.remove_prefix(sizeof record);
    if (record.payload_bytes > content.size() || record.kind > sample_record_allocation ||
        (record.kind == sample_record_module && record.payload_bytes < sizeof(SampleModule)))
      throw std::range_error("its sample file is damaged");
    records.push_back({record, content.substr(0, record.payload_bytes)});
    content.remove_prefix(record.payload_bytes);
  }
  return records;
}

ModuleMap read_modules(const std::vector<RecordView>& records, const TranslatorFactory& make_translator) {
  ModuleMap modules;
  for (const auto& [record, payload] : records) {
    if (record.kind != sample_record_module) continue;
    const auto range = read_elf_value<SampleModule>(payload, 0);
    modules[{record.process, range.start_address}] = {
        range, make_translator(std::string(read_elf_string(payload, sizeof range)))};
  }
  return modules;
}

}  // namespace

std::vector<StackSample> parse_sample_file(std::string_view content, const TranslatorFactory& make_translator) {
  const std::vector<RecordView> records = split_records(content);
  const ModuleMap modules = read_modules(records, make_translator);
  const CodeAddress unknown_address = make_translator("")(0);
  const auto translate = [&](std::uint32_t process, std::uint64_t address) {
    const auto next = modules.upper_bound({process, address});
    if (next == modules.begin()) return unknown_address;
    const auto& [key, module] = *std::prev(next);
    const bool is_within = key.first == process && address < module.range.end_address;
    return is_within ? module.translate(address - module.range.load_bias) : unknown_address;
  };
  std::vector<StackSample> samples;
  for (const auto& [record, payload] : records) {
    if (record.kind == sample_record_discard) samples.clear();
    if (record.kind < sample_record_user) continue;
    StackSample& sample = samples.emplace_back(StackSample{{},
                                                           static_cast<SampleKind>(record.kind - sample_record_user),
                                                           record.is_timed_thread != 0,
                                                           record.is_called_by_worker != 0,
                                                           record.timestamp_ns,
                                                           static_cast<double>(record.weight),
                                                           static_cast<double>(record.overhead_ns)});
    for (const std::uint64_t address : read_elf_table<std::uint64_t>(payload, 0, payload.size()))
      sample.frames.push_back(translate(record.process, address));
  }
  std::ranges::stable_sort(samples, {}, &StackSample::timestamp_ns);
  return samples;
}

SampleFile::SampleFile(std::string path, Nanoseconds period) : path_(std::move(path)) {
  const SampleFileHeader header{sample_capacity_bytes, static_cast<std::uint64_t>(period.count())};
  if (!std::ofstream(path_, std::ios::binary).write(reinterpret_cast<const char*>(&header), sizeof header).flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  std::filesystem::resize_file(path_, sizeof header + sample_capacity_bytes);
}

SampleFile::~SampleFile() {
  std::error_code ignored_error;
  std::filesystem::remove(path_, ignored_error);
}

}  // namespace host
