// New key versions: generated, imported or rotated in, and then tested, sealed
// and stored.

#ifndef PQSIGN_SERVER_KEYS_KEY_MAKER_H_
#define PQSIGN_SERVER_KEYS_KEY_MAKER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "server/keys/key_info.h"
#include "server/keys/keyring.h"
#include "server/keys/record.h"
#include "server/keys/records.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

// For one LockedThread at a time, as the memory plan has one slot for it. It
// must have a RootKey::Hold.
class KeyMaker {
 public:
  KeyMaker(Keyring& keyring, LockedMemory& memory)
      : keyring_(keyring), memory_(memory) {}

  // Stores version 1 of each, all with one sync. Returns a result for each.
  std::vector<absl::StatusOr<KeyInfo>> Add(std::span<const KeySpec> specs);

  // Adds a version with the algorithm and settings of the newest, which must be
  // `expected` unless that is kNewestVersion.
  absl::StatusOr<KeyInfo> Rotate(std::string_view name, uint32_t expected);

  // The public key to which imports are wrapped.
  absl::StatusOr<std::string> WrappingKey();

 private:
  std::vector<absl::StatusOr<KeyInfo>> Insert(std::span<const KeySpec> specs,
                                              uint32_t version);
  absl::StatusOr<KeyRecord> MakeRecord(const KeySpec& spec, uint32_t version);

  // A fresh seed, or what `spec` wraps. It is a part of `buffer`.
  absl::StatusOr<ByteView> ObtainSecret(const KeySpec& spec,
                                        SecretBuffer& buffer);

  absl::StatusOr<DecapsulationKey> DeriveWrappingKey(
      DecapsulationKey::Storage storage);

  Keyring& keyring_;
  LockedMemory& memory_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEY_MAKER_H_
