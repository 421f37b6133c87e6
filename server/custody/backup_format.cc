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

bool Reseal(SealingKey from, SealingKey to, KeyRecord& record) {
  const std::string associated = record.AssociatedData();
  StackSecret<KeyRecord::kMaxSecretSize> buffer;
  const std::optional<ByteView> secret =
      Unseal(from, associated, record.sealed_secret, buffer.bytes());
  if (secret) record.sealed_secret = Seal(to, associated, *secret);
  return secret.has_value();
}

const Algorithm& BackupSigner::algorithm() {
  return *FindAlgorithm("ML-DSA-87").value();
}

BackupSigner::BackupSigner(SealingKey root_key)
    : key_(DeriveSigner(root_key, storage_.bytes())) {}

}  // namespace pqsign
