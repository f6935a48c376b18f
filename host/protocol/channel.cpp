#include "protocol/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "sample/bytes.hpp"

namespace host::protocol {
namespace {

using LengthPrefix = std::uint32_t;
constexpr LengthPrefix max_message_bytes = 256U << 20;

template <std::size_t Index = 0>
Message decode_message(std::size_t index, ByteReader& in) {
  if constexpr (Index == std::variant_size_v<Message>) {
    throw std::range_error("unknown message type " + std::to_string(index));
  } else {
    return index == Index ? Message(in.read<std::variant_alternative_t<Index, Message>>())
                          : decode_message<Index + 1>(index, in);
  }
}

}  // namespace

std::string encode(const Message& message) {
  ByteWriter out;
  out.bytes().resize(sizeof(LengthPrefix));
  out.put(message.index());
  std::visit([&out](const auto& body) { out.put(body); }, message);
  const auto length = static_cast<LengthPrefix>(out.bytes().size() - sizeof(LengthPrefix));
  std::memcpy(out.bytes().data(), &length, sizeof length);
  return std::move(out.bytes());
}

std::optional<Message> extract_message(std::string& bytes) {
  LengthPrefix length = 0;
  if (bytes.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, bytes.data(), sizeof length);
  if (length > max_message_bytes) throw std::range_error("the message is larger than 256 MiB");
  if (bytes.size() - sizeof length < length) return std::nullopt;
  ByteReader in(std::string_view(bytes).substr(sizeof length, length));
  const auto index = in.read<std::size_t>();
  Message message = decode_message(index, in);
  if (!in.rest().empty()) throw std::range_error("the message has trailing bytes");
  bytes.erase(0, sizeof length + length);
  return message;
}

std::string describe_unexpected(const Message& expected, const Message& received) {
  static constexpr std::array names{"Start",     "Slice",       "Probe",  "Finish",  "Catalog",    "Ready",
                                    "SliceDone", "ProbeResult", "Report", "Cleanup", "WorkerExit", "SensitiveInput"};
  static_assert(names.size() == std::variant_size_v<Message>);
  return std::string("protocol error: expected ") + names[expected.index()] + ", received " + names[received.index()];
}

bool Channel::send(const Message& message) const {
  const std::string bytes = encode(message);
  for (std::size_t sent = 0; sent < bytes.size();) {
    const ssize_t count = ::send(descriptor_, bytes.data() + sent, bytes.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += static_cast<std::size_t>(count);
  }
  return true;
}

bool Channel::read_available() {
  constexpr std::size_t buffer_bytes = 16 << 10;
  std::array<char, buffer_bytes> buffer;  // Uninitialised: zeroing it would evict the scenario's cache lines.
  const ssize_t count = recv(descriptor_, buffer.data(), buffer.size(), 0);
  if (count > 0) received_.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<Message> Channel::receive() {
  do {
    if (auto message = pop_message()) return message;
  } while (read_available());
  return std::nullopt;
}

}  // namespace host::protocol
