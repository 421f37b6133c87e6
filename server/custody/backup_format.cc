#include "server/custody/backup_format.h"

#include <cstdint>
#include <optional>
#include <string>

#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "server/keys/fields.h"
#include "server/keys/record.h"
#include "server/keys/seal.h"
#include "server/memory/stack_secret.h"

namespace pqsign {
namespace {

SigningKey DeriveSigner(SealingKey root_key, SigningKey::Storage storage) {
  StackSecret<32> seed;
  DeriveSeed(root_key, "pqsign backup signer", seed.bytes());
  return SigningKey::FromSeed(BackupSigner::algorithm(), seed.bytes(), storage)
      .value();
}

}  // namespace

std::string ChunkData(int64_t number) {
  return EncodeFields("pqsign backup chunk", number);
}

bool Reseal(SealingKey from, SealingKey to, int64_t destroy_at,
            KeyRecord& record) {
  StackSecret<KeyRecord::kMaxSecretSize> buffer;
  const std::optional<ByteView> secret = Unseal(
      from, record.AssociatedData(), record.sealed_secret, buffer.bytes());
  if (!secret) return false;
  record.destroy_at = destroy_at;
  record.sealed_secret = Seal(to, record.AssociatedData(), *secret);
  return true;
}

const Algorithm& BackupSigner::algorithm() {
  return *FindAlgorithm("ML-DSA-87").value();
}

BackupSigner::BackupSigner(SealingKey root_key)
    : key_(DeriveSigner(root_key, storage_.bytes())) {}

}  // namespace pqsign
