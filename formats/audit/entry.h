// What an audit record says, before it has a place in the chain.

#ifndef PQSIGN_FORMATS_AUDIT_ENTRY_H_
#define PQSIGN_FORMATS_AUDIT_ENTRY_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/bytes.h"

namespace pqsign {

// Members of a JSON object, in printable ASCII whatever they are given. It is
// written straight into one string, because every signature pays for it.
class AuditEntry {
 public:
  static constexpr size_t kLongestText = 1024;

  // Begins with the time and `event`.
  explicit AuditEntry(std::string_view event);

  // Each `name` comes from the code, and is empty inside a list.

  // Cuts `value` after `limit` bytes, and then ends it with "...".
  AuditEntry& Text(std::string_view name, std::string_view value,
                   size_t limit = kLongestText);
  AuditEntry& Number(std::string_view name, uint64_t value);
  AuditEntry& Flag(std::string_view name, bool value);
  AuditEntry& Hex(std::string_view name, ByteView value);
  AuditEntry& Base64(std::string_view name, ByteView value);

  // A member whose name is a caller's text too.
  AuditEntry& Pair(std::string_view name, std::string_view value);

  // The two that identify a signature: "mu" and "challenge".
  AuditEntry& Signature(ByteView mu, ByteView signature);

  AuditEntry& BeginObject(std::string_view name = "");
  AuditEntry& EndObject();
  AuditEntry& BeginList(std::string_view name);
  AuditEntry& EndList();

  void Reserve(size_t more) { text_.reserve(text_.size() + more); }
  std::string_view text() const { return text_; }

 private:
  void Name(std::string_view name);
  void Quote(std::string_view value, size_t limit);

  std::string text_;
};

// The first 32 bytes of a signature, in hex. In ML-DSA they begin its challenge
// hash, which no two signatures share.
std::string ChallengeOf(ByteView signature);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_AUDIT_ENTRY_H_
