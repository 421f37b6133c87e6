// Getting seal keys, passphrases and shares from the user, and giving out new
// ones. A secret comes from a file, or from the terminal without echo.

#ifndef PQSIGN_CLIENT_CLI_SECRETS_H_
#define PQSIGN_CLIENT_CLI_SECRETS_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/share.h"

namespace pqsign {

// A seal key or a recovery key.
struct HeldKey {
  HeldKey() = default;
  HeldKey(const HeldKey&) = delete;
  HeldKey& operator=(const HeldKey&) = delete;
  ~HeldKey() { Wipe(bytes); }

  std::array<uint8_t, kCustodySecretSize> bytes = {};
};

// The files that hold a seal's secret. With none, the user is asked for it, or
// the default key file is read.
struct SealSource {
  bool given() const {
    return !key_file.empty() || !passphrase_file.empty() || !shares.empty();
  }

  // Fails if a file is given for another kind of seal.
  absl::Status CheckKind(std::string_view kind) const;

  // Fails if a file that is given cannot be read.
  absl::Status CheckReadable() const;

  std::string key_file;
  std::string passphrase_file;
  std::vector<std::string> shares;
};

// The key of the seal that has this kind and id.
absl::Status ReadSealKey(const SealSource& source, std::string_view kind,
                         std::string_view id, CustodySecret key);

// The same for a new passphrase, which is asked for twice if `file` is empty.
absl::Status ReadNewPassphrase(const std::string& file, std::string_view id,
                               CustodySecret key);

// With no files, asks for one share, or if `quorum` is set, for enough.
absl::StatusOr<Shares> ReadShares(const std::vector<std::string>& files,
                                  ShareSet::Purpose purpose, bool quorum);

// These two never overwrite, and refuse a place inside a data folder. What they
// write is on disk when they return.
absl::Status WriteSealKeyFile(const std::string& path, CustodySecret key);
absl::Status WriteShares(const std::string& folder, const Shares& shares);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_SECRETS_H_
