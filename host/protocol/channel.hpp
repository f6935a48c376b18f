#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/messages.hpp"

namespace host::protocol {

/// Returns the serialized `message` with a length prefix.
[[nodiscard]] std::string encode(const Message& message);

/// Removes and returns the first message of `bytes`, or std::nullopt if it is incomplete. Throws std::range_error on
/// malformed data.
[[nodiscard]] std::optional<Message> extract_message(std::string& bytes);

/// Returns "protocol error: expected SliceDone, received Report", for the types of the two messages.
[[nodiscard]] std::string describe_unexpected(const Message& expected, const Message& received);

/// Sends and receives messages over a stream socket. Does not own the descriptor.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  /// Returns false if the peer has closed the connection.
  bool send(const Message& message) const;
  /// Reads once into the buffer, blocking until data arrives. Returns false if the peer has closed the connection.
  bool read_available();
  /// Returns the next complete message in the buffer, without blocking.
  [[nodiscard]] std::optional<Message> pop_message() { return extract_message(received_); }
  /// Blocks until a message arrives. Returns std::nullopt if the peer has closed the connection.
  [[nodiscard]] std::optional<Message> receive();

 private:
  int descriptor_;
  std::string received_;
};

}  // namespace host::protocol
