// An injective encoding of numbers and strings, for associated data and
// backups. A number is 8 bytes, big-endian. A string is its length, and then
// its bytes.

#ifndef PQSIGN_SERVER_KEYS_FIELDS_H_
#define PQSIGN_SERVER_KEYS_FIELDS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pqsign {

inline constexpr size_t kNumberSize = 8;

inline void AppendField(std::string& out, int64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) {
    out.push_back(static_cast<char>(number >> shift));
  }
}

inline void AppendField(std::string& out, std::string_view text) {
  AppendField(out, static_cast<int64_t>(text.size()));
  out.append(text);
}

inline size_t FieldSize(int64_t /*number*/) { return kNumberSize; }

inline size_t FieldSize(std::string_view text) {
  return kNumberSize + text.size();
}

std::string EncodeFields(const auto&... fields) {
  std::string out;
  out.reserve((FieldSize(fields) + ...));
  (AppendField(out, fields), ...);
  return out;
}

// Each takes from the front of `in`, and returns false if that is too short.
inline bool TakeField(std::string_view& in, int64_t& number) {
  if (in.size() < kNumberSize) return false;
  uint64_t bits = 0;
  for (const unsigned char byte : in.substr(0, kNumberSize)) {
    bits = (bits << 8) | byte;
  }
  number = static_cast<int64_t>(bits);
  in.remove_prefix(kNumberSize);
  return true;
}

inline bool TakeField(std::string_view& in, std::string& text) {
  int64_t size = 0;
  if (!TakeField(in, size) || static_cast<size_t>(size) > in.size()) {
    return false;
  }
  text = in.substr(0, size);
  in.remove_prefix(size);
  return true;
}

[[nodiscard]] bool TakeFields(std::string_view& in, auto&... fields) {
  return (TakeField(in, fields) && ...);
}

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_FIELDS_H_
