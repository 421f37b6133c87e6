// Turns a call's credentials into a known caller.

#ifndef PQSIGN_SERVER_ACCESS_AUTHENTICATOR_H_
#define PQSIGN_SERVER_ACCESS_AUTHENTICATOR_H_

#include <memory>

#include "server/access/credentials.h"
#include "server/access/identity.h"

namespace pqsign {

struct Principal {
  Identity identity;
};

class Authenticator {
 public:
  std::shared_ptr<const Principal> Identify(const Credentials& credentials) {
    return credentials.listener == Listener::kOwnerSocket ? owner_ : client_;
  }

 private:
  std::shared_ptr<const Principal> owner_ =
      std::make_shared<Principal>(Identity{"administrator", {}});
  std::shared_ptr<const Principal> client_ =
      std::make_shared<Principal>(Identity{"certificate:", {}});
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_AUTHENTICATOR_H_
