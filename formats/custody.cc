#include "formats/custody.h"

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "openssl/sha.h"

namespace pqsign {

const Algorithm& CustodyKem() { return *FindAlgorithm("X-Wing").value(); }

std::string Fingerprint(ByteView public_key) {
  std::string digest(kFingerprintSize, '\0');
  SHA256(public_key.data(), public_key.size(), AsMutableBytes(digest).data());
  return digest;
}

std::string RecoveryKeyId(ByteView public_key) {
  return Fingerprint(public_key).substr(0, kCustodyIdSize);
}

absl::Status CheckSplit(int64_t threshold, int64_t count) {
  const int64_t least = count == 1 ? 1 : 2;
  if (threshold >= least && threshold <= count && count <= kMaxShares) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "cannot need ", threshold, " of ", count, " shares: make up to ",
      kMaxShares, ", with a threshold from 2 to their number, or 1 of 1"));
}

}  // namespace pqsign
