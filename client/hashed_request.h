// Signing or verifying a message that has been hashed here.

#ifndef PQSIGN_CLIENT_HASHED_REQUEST_H_
#define PQSIGN_CLIENT_HASHED_REQUEST_H_

#include <cstdint>
#include <string_view>

#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/message.h"

namespace pqsign {

// Whether the daemon must see the message itself to sign it, given GetKey's
// `signs_mu`. A composite's digest needs no such leave.
inline bool MustSendMessage(const Algorithm& algorithm, bool signs_mu) {
  return algorithm.takes_mu && !signs_mu;
}

// A SignRequest or a VerifyRequest for what a MessageHasher gave. A mu is tied
// to one public key, so `version` must be that key's.
template <typename Request>
Request HashedRequest(std::string_view key, uint32_t version,
                      const Message& hashed) {
  Request request;
  request.set_key(key);
  request.set_version(version);
  if (hashed.is_mu()) {
    request.set_mu(AsText(hashed.body()));
  } else {
    request.mutable_prehash()->set_hash(hashed.hash());
    request.mutable_prehash()->set_digest(AsText(hashed.body()));
    request.set_context(AsText(hashed.context()));
  }
  return request;
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_HASHED_REQUEST_H_
