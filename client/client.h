// The C++ client of pqsignd. The .proto files describe each call's fields and
// errors.

#ifndef PQSIGN_CLIENT_CLIENT_H_
#define PQSIGN_CLIENT_CLIENT_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/connection_options.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/key_service.pb.h"
#include "pqsign/v1/seal_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"

namespace pqsign {

struct Connection;

// Calls block, and each has the options' timeout. Within it, those that are
// safe to repeat are retried for a moment while the daemon is away or
// overloaded: client/retry_policy.h lists them. Any number of threads may use
// one client, and its copies share a connection.
//
// If the address names several replicas, calls take the ready ones in turn, and
// a retry goes to the next.
class Client {
 public:
  template <typename Response>
  using Results = std::vector<absl::StatusOr<Response>>;

  using Versions = absl::StatusOr<std::vector<v1::Key>>;
  using KeyVisitor = absl::FunctionRef<void(const v1::Key&)>;

  // Sends the next piece of a message, of any size. After it fails, the source
  // should return that error.
  using Sink = absl::FunctionRef<absl::Status(ByteView)>;

  // Fails if the address or a TLS file is bad, or there is no good token. The
  // daemon is not contacted yet: if it is away, calls fail with Unavailable.
  static absl::StatusOr<Client> Create(const ConnectionOptions& options = {});

  // A client for each replica that the address names now, which keeps to it.
  // For one daemon, that is this client.
  std::vector<Client> Replicas() const;

  const std::string& address() const;

  // Fails unless the standard health service, of any replica, says SERVING.
  absl::Status CheckHealth() const;

  // Also succeeds if the daemon is sealed, or otherwise not ready.
  absl::Status CheckLiveness() const;

  absl::StatusOr<v1::ListAlgorithmsResponse> ListAlgorithms() const;

  absl::StatusOr<v1::Key> KeyGen(const v1::KeyGenRequest& request) const;

  // Wraps the seed or, if there is none, the long form, and sends it with the
  // other fields of `request`, which must name the algorithm.
  absl::StatusOr<v1::Key> ImportKey(v1::ImportKeyRequest request, ByteView seed,
                                    ByteView long_form = {}) const;

  // Version 0 is the newest. The second also says whether mu may be sent.
  absl::StatusOr<v1::Key> GetKey(std::string_view name,
                                 uint32_t version = 0) const;
  absl::StatusOr<v1::GetKeyResponse> GetKeyToSignWith(
      std::string_view name, uint32_t version = 0) const;

  // These visit every key in the order of their names, or every version from
  // the newest down, holding one page at a time. If some are unusable, they
  // visit all the others and then fail with DataLoss.
  absl::Status ListKeys(KeyVisitor visit, bool omit_public_keys = false) const;
  absl::Status ListKeyVersions(std::string_view name, KeyVisitor visit) const;

  // `expected`, unless it is 0, must be the newest version.
  absl::StatusOr<v1::Key> RotateKey(std::string_view name,
                                    uint32_t expected = 0) const;

  // Version 0 is the whole key. Each returns the versions in question.
  Versions DisableKey(std::string_view name, uint32_t version) const;
  Versions EnableKey(std::string_view name, uint32_t version) const;
  Versions DestroyKey(std::string_view name, uint32_t version) const;
  Versions CancelDestruction(std::string_view name, uint32_t version) const;

  absl::StatusOr<v1::SignResponse> Sign(const v1::SignRequest& request) const;
  absl::StatusOr<v1::VerifyResponse> Verify(
      const v1::VerifyRequest& request) const;

  // Any number of requests, sent in as few batches as the API's limits allow.
  // There is a result for each, in order. If a whole batch fails, so do its
  // requests and all later ones.
  Results<v1::SignResponse> SignAll(
      std::span<const v1::SignRequest> requests) const;
  Results<v1::VerifyResponse> VerifyAll(
      std::span<const v1::VerifyRequest> requests) const;

  // Uploads all that `source` gives to its sink, within one timeout. If
  // `source` fails, nothing is signed. To keep the message off the network, use
  // MessageHasher and Sign instead.
  //
  // If a replica fails, another gets an upload of up to 16 MiB. For a longer
  // one to survive that, `source` must start afresh when it is called again.
  enum class Reading { kOnce, kRepeatable };
  absl::StatusOr<v1::SignResponse> SignChunked(
      const v1::SignChunkedRequest::Header& header,
      absl::FunctionRef<absl::Status(Sink)> source,
      Reading reading = Reading::kOnce) const;

  absl::StatusOr<v1::EncapsulateResponse> Encapsulate(
      const v1::EncapsulateRequest& request) const;
  absl::StatusOr<v1::DecapsulateResponse> Decapsulate(
      const v1::DecapsulateRequest& request) const;

  // These five and Restore go to one replica, ready or not, for as long as its
  // connection lasts. To choose which, or to unseal them all, use Replicas.
  absl::StatusOr<v1::SealStatus> GetSeal() const;
  absl::StatusOr<v1::SealStatus> Seal() const;
  absl::StatusOr<v1::SealStatus> Unseal(const v1::UnsealRequest& request) const;
  absl::StatusOr<v1::SealStatus> ChangeSeal(
      const v1::ChangeSealRequest& request) const;
  absl::StatusOr<v1::SealStatus> SetRecoveryKey(
      const v1::SetRecoveryKeyRequest& request) const;

  // Each takes one timeout in all. The first returns the last message, which
  // has the final counts.
  absl::StatusOr<v1::BackupResponse> Backup(Sink sink) const;
  absl::StatusOr<v1::RestoreResponse> Restore(
      const v1::RestoreRequest::Header& header,
      absl::FunctionRef<absl::Status(Sink)> source) const;

 private:
  explicit Client(std::shared_ptr<const Connection> connection);

  std::shared_ptr<const Connection> connection_;
};

// For computing mu and verifying locally.
absl::StatusOr<VerifyingKey> ToVerifyingKey(const v1::Key& key);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLIENT_H_
