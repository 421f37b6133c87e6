// The store's records under the root key. A record is authenticated before any
// part of it is used, and one that fails is DataLoss.

#ifndef PQSIGN_SERVER_KEYS_RECORDS_H_
#define PQSIGN_SERVER_KEYS_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "server/keys/data_folder.h"
#include "server/keys/key_info.h"
#include "server/keys/record.h"
#include "server/memory/stack_secret.h"

namespace pqsign {

using SecretBuffer = StackSecret<KeyRecord::kMaxSecretSize>;

// These log what they return: the operator must hear of it, as well as the
// caller.
absl::Status StoreFailed(const absl::Status& cause);
absl::Status Damaged(const KeyRecord& record, std::string_view symptom);

// Thread-safe, and to be called on LockedThreads only, with a RootKey::Hold.
class Records {
 public:
  struct Opened {
    KeyInfo info;
    ByteView secret;
  };

  explicit Records(DataFolder& folder) : folder_(folder) {}

  // Not yet authenticated. `version` may be kNewestVersion.
  absl::StatusOr<KeyRecord> Find(std::string_view name, uint32_t version);

  // The secret is a part of `buffer`.
  absl::StatusOr<Opened> Open(const KeyRecord& record, SecretBuffer& buffer);
  absl::StatusOr<KeyInfo> Authenticate(const KeyRecord& record);

  // Binds `secret` to the other fields, as they are now.
  void Close(KeyRecord& record, ByteView secret);

  absl::StatusOr<KeyInfo> Describe(std::string_view name, uint32_t version);

  // The newest version of each name after `after`.
  absl::StatusOr<KeyPage> ListKeys(std::string_view after, size_t limit);

  // These go from the newest version down. The second leaves out the destroyed,
  // and so has at most kMaxLiveVersions.
  absl::StatusOr<KeyPage> ListVersions(std::string_view name, int64_t before,
                                       size_t limit);
  absl::StatusOr<KeyPage> ListLiveVersions(std::string_view name);

 private:
  KeyPage ToPage(std::span<const KeyRecord> records);
  absl::StatusOr<KeyPage> ToPageOf(std::string_view name,
                                   std::span<const KeyRecord> versions);

  DataFolder& folder_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_RECORDS_H_
