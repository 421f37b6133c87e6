#include "server/keys/record.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace pqsign {
namespace {

// Eight bytes, big-endian.
void Append(std::string& out, int64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) {
    out.push_back(static_cast<char>(number >> shift));
  }
}

void Append(std::string& out, std::string_view text) {
  Append(out, static_cast<int64_t>(text.size()));
  out.append(text);
}

std::string Encode(const auto&... fields) {
  std::string out;
  (Append(out, fields), ...);
  return out;
}

}  // namespace

std::string KeyRecord::AssociatedData() const {
  return Encode("pqsign key", name, version, algorithm, state, flags,
                public_key);
}

std::string RootKeyAssociatedData() {
  return Encode("pqsign root key", kStoreFormat);
}

}  // namespace pqsign
