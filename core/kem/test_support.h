// What the KEMs' tests share.

#ifndef PQSIGN_CORE_KEM_TEST_SUPPORT_H_
#define PQSIGN_CORE_KEM_TEST_SUPPORT_H_

#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/kem/kernels.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"

namespace pqsign {

struct Encapsulation {
  std::string ciphertext;
  std::string shared_secret;
};

inline Encapsulation EncapsulateWith(const EncapsulationKey& key,
                                     std::string_view randomness) {
  Encapsulation out = {std::string(key.algorithm().ciphertext_size, '\0'),
                       std::string(key.algorithm().shared_secret_size, '\0')};
  CHECK_OK(EncapsulateForTesting(key, AsBytes(randomness),
                                 AsMutableBytes(out.ciphertext),
                                 AsMutableBytes(out.shared_secret)));
  return out;
}

inline absl::StatusOr<std::string> SharedSecret(const DecapsulationKey& key,
                                                std::string_view ciphertext) {
  std::string secret(key.algorithm().shared_secret_size, '\0');
  absl::Status status =
      Decapsulate(key, AsBytes(ciphertext), AsMutableBytes(secret));
  if (!status.ok()) return status;
  return secret;
}

// The long form of a key, which no API gives: its storage starts with the
// packed s, and z follows.
inline std::string LongForm(const DecapsulationKey& key, ByteView storage) {
  const ByteView public_key = key.encapsulation_key().encoded();
  const size_t s_size = public_key.size() - 32;
  // H(ek) follows the encoding in the expanded key.
  const auto& expanded =
      *reinterpret_cast<const internal::ExpandedKemKey*>(public_key.data());
  return absl::StrCat(AsText(storage.first(s_size)), AsText(public_key),
                      AsText(expanded.hash),
                      AsText(storage.subspan(s_size, 32)));
}

// A test of each KEM on each back end that this CPU can run.
class KemVariantTest : public VariantTest {
 protected:
  absl::StatusOr<DecapsulationKey> FromSeed(std::string_view seed) {
    return DecapsulationKey::FromSeed(algorithm(), AsBytes(seed),
                                      keyring_.NewStorage(), backend());
  }

  absl::StatusOr<DecapsulationKey> FromPrivateKey(std::string_view key) {
    return DecapsulationKey::FromPrivateKey(algorithm(), AsBytes(key),
                                            keyring_.NewStorage(), backend());
  }

  static absl::StatusOr<EncapsulationKey> ParseKey(std::string_view key) {
    return EncapsulationKey::Parse(algorithm(), AsBytes(key), backend());
  }
};

// Those whose names start with `prefix`.
#define PQSIGN_TEST_KEMS(suite, prefix) \
  PQSIGN_TEST_ALL_VARIANTS(suite, prefix, Algorithm::Family::kKem)

}  // namespace pqsign

#endif  // PQSIGN_CORE_KEM_TEST_SUPPORT_H_
