#pragma once
// Finds the range of data that an address stands for.

#include "binary/functions.hpp"

namespace host {

struct DataExtent {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  std::string_view name;  ///< Of its symbol; empty for a literal or a table that the compiler made.
};

class DataExtents {
 public:
  /// `referenced_addresses` are all that code or data of the file refers to. `image` must outlive this object.
  DataExtents(const ElfImage& image, std::vector<std::uint64_t> referenced_addresses);

  /// Returns the object that contains `address`. Data without a symbol spans `access_bytes` if that is not 0, and
  /// otherwise reaches to the next referenced address, or to the end of the string if that is further.
  [[nodiscard]] DataExtent find_extent(std::uint64_t address, std::uint64_t access_bytes) const;

 private:
  const ElfImage& image_;
  std::vector<DataExtent> objects_;
  std::vector<std::uint64_t> boundaries_;
};

}  // namespace host
