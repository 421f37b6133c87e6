#include "client/cli/daemon_signer.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/client.h"
#include "client/hashed_request.h"
#include "core/algorithm.h"
#include "core/message.h"
#include "core/message_hasher.h"
#include "core/signature.h"

namespace pqsign {
namespace {

absl::StatusOr<v1::SignResponse> Send(const Client& client,
                                      const v1::GetKeyResponse& found,
                                      const Algorithm& algorithm,
                                      ByteView message, const Message& hashed) {
  if (!MustSendMessage(algorithm, found.signs_mu())) {
    return client.Sign(HashedRequest<v1::SignRequest>(
        found.key().name(), found.key().version(), hashed));
  }
  v1::SignChunkedRequest::Header header;
  header.set_key(found.key().name());
  header.set_version(found.key().version());
  return client.SignChunked(
      header, [&](Client::Sink sink) { return sink(message); },
      Client::Reading::kRepeatable);
}

absl::StatusOr<pki::Signer> ToSigner(const Client& client,
                                     const v1::GetKeyResponse& found) {
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey key, ToVerifyingKey(found.key()));
  const Algorithm& algorithm = key.algorithm();
  if (algorithm.oid.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the key ", found.key().name(), " is ", algorithm.name,
                     ", for which no standard defines this format"));
  }
  if (!found.key().context().empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the key ", found.key().name(),
                     " is bound to a context, and this format has none"));
  }
  const auto sign = [client, found,
                     key](ByteView message) -> absl::StatusOr<std::string> {
    ABSL_ASSIGN_OR_RETURN(MessageHasher hasher, MessageHasher::Create(key));
    hasher.Update(message);
    const Message hashed = hasher.Finish();
    ABSL_ASSIGN_OR_RETURN(
        const v1::SignResponse response,
        Send(client, found, key.algorithm(), message, hashed));
    // A faulty signature can give away the key, so it must not be published.
    if (!Verify(key, hashed, AsBytes(response.signature()))) {
      return absl::InternalError(
          "the daemon's signature does not verify, so it was not written");
    }
    return response.signature();
  };
  return pki::Signer{PublicKeyToDer(algorithm, key.encoded()),
                     pki::AlgorithmIdentifier(algorithm), sign};
}

}  // namespace

absl::StatusOr<pki::Signer> SignerOfVersion(const ConnectionOptions& daemon,
                                            const std::string& name,
                                            uint32_t version) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const auto found,
                        client.GetKeyToSignWith(name, version));
  return ToSigner(client, found);
}

absl::StatusOr<pki::Signer> SignerOfCertificate(
    const ConnectionOptions& daemon, const std::string& name,
    const pki::Certificate& certificate) {
  const absl::StatusOr<EncodedPublicKey> wanted =
      DecodePublicKey(AsBytes(certificate.public_key_info));
  if (!wanted.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "in ", certificate.Describe(), ", ", wanted.status().message()));
  }
  const auto matches = [&](const v1::Key& key) {
    return key.algorithm() == wanted->algorithm->name &&
           key.public_key() == wanted->raw;
  };
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  absl::StatusOr<v1::GetKeyResponse> found = client.GetKeyToSignWith(name);
  if (found.ok() && matches(found->key())) return ToSigner(client, *found);
  // Damage to another version's record does not stand in the way.
  if (!found.ok() && !absl::IsDataLoss(found.status())) return found.status();
  uint32_t version = 0;
  const absl::Status listed =
      client.ListKeyVersions(name, [&](const auto& key) {
        if (matches(key)) version = key.version();
      });
  if (version == 0) {
    ABSL_RETURN_IF_ERROR(listed);
    return absl::InvalidArgumentError(absl::StrCat(
        "no version of the key ", name, " is in ", certificate.Describe()));
  }
  ABSL_ASSIGN_OR_RETURN(const auto older,
                        client.GetKeyToSignWith(name, version));
  return ToSigner(client, older);
}

absl::StatusOr<std::vector<EncodedPublicKey>> EnabledPublicKeys(
    const ConnectionOptions& daemon, const std::vector<std::string>& names) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  std::vector<EncodedPublicKey> keys;
  for (const std::string& name : names) {
    std::vector<v1::Key> enabled;
    ABSL_RETURN_IF_ERROR(client.ListKeyVersions(name, [&](const v1::Key& key) {
      if (key.state() == v1::Key::STATE_ENABLED) enabled.push_back(key);
    }));
    if (enabled.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat("no version of the key ", name, " is enabled"));
    }
    for (const v1::Key& key : enabled) {
      ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                            FindAlgorithm(key.algorithm()));
      keys.push_back({algorithm, key.public_key()});
    }
  }
  return keys;
}

}  // namespace pqsign
