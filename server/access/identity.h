// Who a caller is, for the record.

#ifndef PQSIGN_SERVER_ACCESS_IDENTITY_H_
#define PQSIGN_SERVER_ACCESS_IDENTITY_H_

#include <string>
#include <utility>
#include <vector>

namespace pqsign {

// Its text comes from a certificate or a token, so escape it before writing it
// anywhere. It holds no secret.
struct Identity {
  // "administrator", "socket:NAME", "certificate:NAME" or "token:SUBJECT".
  std::string name;

  // What else tells this caller from others: a token's issuer and run, say.
  // No name comes twice.
  std::vector<std::pair<std::string, std::string>> claims;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_IDENTITY_H_
