// Views of byte strings, and their conversion to and from text containers.

#ifndef PQSIGN_CORE_BYTES_H_
#define PQSIGN_CORE_BYTES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace pqsign {

using ByteView = std::span<const uint8_t>;
using MutableByteView = std::span<uint8_t>;

inline ByteView AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline MutableByteView AsMutableBytes(std::string& text) {
  return {reinterpret_cast<uint8_t*>(text.data()), text.size()};
}

inline std::string_view AsText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace pqsign

#endif  // PQSIGN_CORE_BYTES_H_
