#include "platform/compression.hpp"

#include "support/catch.hpp"

using namespace host;

TEST_CASE("a frame with an impossible content size is rejected, and a maximally compressed one is accepted") {
  const std::string claims_512_mib("\x28\xB5\x2F\xFD\xA0\0\0\0\x20\x11\0\0hi", 14);
  CHECK_FALSE(get_unpacked_size(claims_512_mib));
  for (const std::size_t size : {0, 1, 32 << 20}) {
    const std::string zeros(size, '\0');
    CHECK((decompress(compress(zeros)) == zeros));
  }
}
