#include "client/pkcs11/wire.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace pqsign::pkcs11 {
namespace {

iovec Part(std::string_view bytes) {
  return {const_cast<char*>(bytes.data()), bytes.size()};
}

msghdr Packet(std::span<iovec> parts) {
  msghdr packet = {};
  packet.msg_iov = parts.data();
  packet.msg_iovlen = parts.size();
  return packet;
}

// A packet of one byte, with room for one descriptor.
struct Envelope {
  Envelope() {
    packet.msg_control = control.data();
    packet.msg_controllen = control.size();
  }

  char byte = 0;
  iovec part = {&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control = {};
  msghdr packet = Packet({&part, 1});
};

bool SendPacket(int fd, const msghdr& packet) {
  return TEMP_FAILURE_RETRY(sendmsg(fd, &packet, MSG_NOSIGNAL)) > 0;
}

// Returns its size, or 0 if no whole packet came.
size_t ReceivePacket(int fd, msghdr& packet) {
  const ssize_t size =
      TEMP_FAILURE_RETRY(recvmsg(fd, &packet, MSG_CMSG_CLOEXEC));
  return size < 0 || (packet.msg_flags & MSG_TRUNC) != 0 ? 0 : size;
}

}  // namespace

std::optional<std::array<Line, 2>> Line::NewPair() {
  std::array<int, 2> fds;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds.data()) != 0) {
    return std::nullopt;
  }
  return std::array{Line(fds[0]), Line(fds[1])};
}

Line::Line(Line&& other) noexcept
    : fd_(std::exchange(other.fd_, -1)), buffer_(std::move(other.buffer_)) {}

Line& Line::operator=(Line&& other) noexcept {
  std::swap(fd_, other.fd_);
  std::swap(buffer_, other.buffer_);
  return *this;
}

Line::~Line() {
  if (fd_ >= 0) close(fd_);
}

bool Line::HungUp() const {
  pollfd watch = {.fd = fd_, .events = 0, .revents = 0};
  return poll(&watch, 1, /*timeout=*/0) > 0;
}

bool Line::SendParts(std::string_view header, std::string_view start,
                     std::string_view end) const {
  std::array parts = {Part(header), Part(start), Part(end)};
  return SendPacket(fd_, Packet(parts));
}

std::optional<std::string_view> Line::ReceiveParts(void* header, size_t size) {
  if (buffer_ == nullptr) buffer_ = std::make_unique_for_overwrite<Buffer>();
  std::array parts = {iovec{header, size},
                      iovec{buffer_->data(), buffer_->size()}};
  msghdr packet = Packet(parts);
  const size_t received = ReceivePacket(fd_, packet);
  if (received < size) return std::nullopt;
  return std::string_view(buffer_->data(), received - size);
}

bool Line::SendLine(const Line& line) const {
  Envelope envelope;
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.packet);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  std::memcpy(CMSG_DATA(rights), &line.fd_, sizeof(int));
  return SendPacket(fd_, envelope.packet);
}

std::optional<Line> Line::ReceiveLine() const {
  Envelope envelope;
  if (ReceivePacket(fd_, envelope.packet) == 0) return std::nullopt;
  // If we are out of descriptors, that line alone fails.
  int fd = -1;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.packet)) {
    std::memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
  }
  return Line(fd);
}

}  // namespace pqsign::pkcs11
