// What the module and its helper process say to each other.
//
// The helper's standard input is a socket, over which the module passes one end
// of each new line. A line carries one exchange at a time, and a packet is a
// header followed by a body. Closing a line abandons its exchange.

#ifndef PQSIGN_CLIENT_PKCS11_WIRE_H_
#define PQSIGN_CLIENT_PKCS11_WIRE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "p11-kit-1/p11-kit/pkcs11.h"  // IWYU pragma: export

namespace pqsign::pkcs11 {

// Changes with this file, as an upgrade can pair an old module with a new
// helper.
inline constexpr uint32_t kProtocol = 2;

// The most of a message that one packet holds.
inline constexpr size_t kMaxPiece = size_t{64} << 10;

// A key's name, or a context.
class ShortText {
 public:
  // Fails if `text` is too long.
  [[nodiscard]] bool Set(std::string_view text) {
    size_ = text.copy(bytes_.data(), bytes_.size());
    return size_ == text.size();
  }

  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  uint8_t size_ = 0;
  std::array<char, UINT8_MAX> bytes_ = {};
};

// The SHA-256 of a raw public key.
using Fingerprint = std::array<uint8_t, 32>;

struct KeyFacts {
  ShortText name;
  uint32_t version = 0;
  Fingerprint fingerprint = {};
  CK_ULONG parameter_set = 0;
  size_t public_key_size = 0;
  size_t signature_size = 0;
  bool imported = false;
  bool allow_deterministic = false;
  std::optional<ShortText> context;  // If the key is bound to one.
};

enum class Verb : uint8_t { kFindAll, kFind, kGenerate, kSign, kVerify };

// To sign or verify, the body is the next piece of the message. In the last
// packet of kVerify, the signature follows it.
struct Request {
  uint32_t protocol = kProtocol;
  Verb verb = Verb::kFindAll;
  bool more = false;
  KeyFacts key = {};
  ShortText context = {};
  bool deterministic = false;
};

// Each key that is found or made has a packet with `more` set, whose body is
// its SubjectPublicKeyInfo. The last packet has the result, and any signature.
struct Reply {
  CK_RV result = CKR_OK;
  bool more = false;
  KeyFacts key = {};
};

// One end of a pair of sequenced-packet sockets. It raises no SIGPIPE.
class Line {
 public:
  static std::optional<std::array<Line, 2>> NewPair();

  explicit Line(int fd) : fd_(fd) {}
  Line(Line&& other) noexcept;
  Line& operator=(Line&& other) noexcept;
  ~Line();

  int fd() const { return fd_; }
  bool HungUp() const;

  // The body is `start`, then `end`.
  template <typename Header>
  bool Send(const Header& header, std::string_view start = {},
            std::string_view end = {}) const {
    return SendParts({reinterpret_cast<const char*>(&header), sizeof(header)},
                     start, end);
  }

  // Returns the body, which lasts until the next call, or nothing if the other
  // end has gone.
  template <typename Header>
  std::optional<std::string_view> Receive(Header& header) {
    return ReceiveParts(&header, sizeof(header));
  }

  bool SendLine(const Line& line) const;
  std::optional<Line> ReceiveLine() const;

 private:
  // Has room for the largest signature too.
  using Buffer = std::array<char, kMaxPiece + 8192>;

  bool SendParts(std::string_view header, std::string_view start,
                 std::string_view end) const;
  std::optional<std::string_view> ReceiveParts(void* header, size_t size);

  int fd_;
  std::unique_ptr<Buffer> buffer_;
};

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_WIRE_H_
