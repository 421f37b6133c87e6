#include "server/access/authenticator.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/bearer.h"
#include "core/bytes.h"
#include "policy/certificate.h"
#include "policy/token.h"

namespace pqsign {

Authenticator::Authenticator(const Rulebook& rulebook, std::string socket_name)
    : rulebook_(rulebook),
      socket_name_(std::move(socket_name)),
      administrator_(std::make_shared<Principal>(Principal{
          .identity = {"administrator", {}}, .administrator = true})) {}

template <typename Prove>
Authenticator::Result Authenticator::Lookup(LruCache<Principal>& cache,
                                            std::string_view proof,
                                            Prove prove) {
  const uint64_t generation = rulebook_.generation();
  const absl::Time now = absl::Now();
  if (auto known = cache.Find(proof);
      known && known->generation == generation && now < known->expires) {
    return known;
  }

  const absl::StatusOr<Subject> subject = prove();
  if (absl::IsUnavailable(subject.status())) return subject.status();
  if (!subject.ok()) {
    return absl::UnauthenticatedError(subject.status().message());
  }
  if (now >= subject->expires) {
    return absl::UnauthenticatedError(
        absl::StrCat("the ", NameOf(subject->kind), " has expired"));
  }
  auto principal =
      std::make_shared<Principal>(Principal::Of(*subject, *rulebook_.grants()));
  principal->generation = generation;
  // Anyone can get good tokens from a public issuer.
  if (!principal->grants.empty()) cache.Insert(proof, principal);
  return principal;
}

absl::StatusOr<Subject> Authenticator::VerifyToken(
    std::string_view token) const {
  // Until the signature has been checked, its claims only choose among the
  // issuers and keys that we already trust.
  ABSL_ASSIGN_OR_RETURN(UnverifiedToken decoded, DecodeToken(token));
  Subject& subject = decoded.subject;
  ABSL_ASSIGN_OR_RETURN(
      const Rulebook::Trust trust,
      rulebook_.TrustIn(subject.First("iss"), decoded.key_id));
  ABSL_RETURN_IF_ERROR(trust.keys.set->Verify(decoded.key_id, token));
  if (!Condition{"aud", trust.audiences}.MetBy(subject)) {
    return absl::UnauthenticatedError("no rule names the token's audience");
  }
  subject.expires = std::min(subject.expires, trust.keys.until);
  return std::move(subject);
}

Authenticator::Result Authenticator::Identify(const Credentials& credentials) {
  if (credentials.listener == Listener::kOwnerSocket) return administrator_;
  if (credentials.authorizations > 0) {
    if (credentials.authorizations > 1 ||
        !absl::StartsWithIgnoreCase(credentials.authorization, kBearerPrefix)) {
      return absl::UnauthenticatedError(
          "send one authorization header, of the form \"Bearer TOKEN\"");
    }
    const std::string_view token =
        credentials.authorization.substr(kBearerPrefix.size());
    return Lookup(tokens_, token, [&] { return VerifyToken(token); });
  }
  if (credentials.listener == Listener::kGroupSocket) {
    return Lookup(sockets_, socket_name_,
                  [&] { return SubjectOfSocket(socket_name_); });
  }
  if (credentials.certificate.empty()) {
    return absl::UnauthenticatedError(
        "the call has neither a client certificate nor a token");
  }
  return Lookup(certificates_, credentials.certificate, [&] {
    return SubjectOfCertificate(AsBytes(credentials.certificate));
  });
}

}  // namespace pqsign
