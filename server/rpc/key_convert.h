// Between KeyService's messages and the daemon's own types. Every check of a
// request that needs no key is here, and fails with InvalidArgument.

#ifndef PQSIGN_SERVER_RPC_KEY_CONVERT_H_
#define PQSIGN_SERVER_RPC_KEY_CONVERT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "pqsign/v1/key_service.pb.h"
#include "server/keys/key_info.h"

namespace pqsign {

// The result borrows from the request.
absl::StatusOr<KeySpec> Decode(const v1::KeyGenRequest& request);
absl::StatusOr<KeySpec> Decode(const v1::ImportKeyRequest& request);

template <typename Place>
struct PageSpec {
  Place after;
  size_t limit;
};
absl::StatusOr<PageSpec<std::string>> Decode(
    const v1::ListKeysRequest& request);
absl::StatusOr<PageSpec<int64_t>> Decode(
    const v1::ListKeyVersionsRequest& request);

enum class PublicKeys : uint8_t { kInclude, kOmit };

void Encode(const Algorithm& algorithm, v1::Algorithm& row);
void Encode(const KeyInfo& info, PublicKeys public_keys, v1::Key& key);

// Empty if `page` is the last.
std::string NextPageToken(const KeyPage& page);

// `response` is that of ListKeys or of ListKeyVersions.
void Encode(const KeyPage& page, PublicKeys public_keys, auto& response) {
  for (const KeyInfo& info : page.keys) {
    Encode(info, public_keys, *response.add_keys());
  }
  for (const auto& [name, cause] : page.unusable) {
    v1::UnusableKey& key = *response.add_unusable_keys();
    key.set_name(name);
    key.set_reason(cause.message());
  }
  response.set_next_page_token(NextPageToken(page));
}

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_KEY_CONVERT_H_
