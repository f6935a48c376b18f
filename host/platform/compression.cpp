#include "platform/compression.hpp"

#include <openssl/evp.h>
#include <zstd.h>

#include <cstdint>
#include <stdexcept>

namespace host {

std::string compress(std::string_view content) {
  std::string packed(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::optional<std::size_t> get_unpacked_size(std::string_view packed) {
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  // A block takes four bytes at least, so a damaged header cannot ask for more memory than a valid frame of its length.
  // The codes for an error and for an unknown size are huge numbers.
  return size > packed.size() / 4 * ZSTD_BLOCKSIZE_MAX ? std::nullopt : std::optional(size);
}

std::optional<std::string> decompress(std::string_view packed) {
  const std::size_t size = get_unpacked_size(packed).value_or(SIZE_MAX);
  if (size > max_unpacked_bytes) return std::nullopt;
  std::string content(size, '\0');
  if (ZSTD_decompress(content.data(), content.size(), packed.data(), packed.size()) != size) return std::nullopt;
  return content;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int padded =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  const int size = padded - (text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  if (size < 0) return std::nullopt;
  bytes.resize(static_cast<std::size_t>(size));
  return bytes;
}

}  // namespace host
