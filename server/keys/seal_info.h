// The public facts about a store's seal.

#ifndef PQSIGN_SERVER_KEYS_SEAL_INFO_H_
#define PQSIGN_SERVER_KEYS_SEAL_INFO_H_

#include <cstdint>
#include <string>

namespace pqsign {

struct SealInfo {
  std::string kind;  // One of those in formats/custody.h.
  std::string id;    // Random. It is in each share, and salts a passphrase.
  // Both are 0, except in a seal of shares.
  int64_t threshold = 0;
  int64_t shares = 0;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_SEAL_INFO_H_
