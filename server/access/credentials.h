// What a call arrives with.

#ifndef PQSIGN_SERVER_ACCESS_CREDENTIALS_H_
#define PQSIGN_SERVER_ACCESS_CREDENTIALS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pqsign {

enum class Listener : uint8_t { kNetwork, kGroupSocket, kOwnerSocket };

// It borrows from the call.
struct Credentials {
  Listener listener = Listener::kNetwork;

  // In PEM. TLS has checked it, and that the caller holds its key.
  std::string_view certificate;

  // How many `authorization` headers there are, and the last one's value.
  size_t authorizations = 0;
  std::string_view authorization;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_CREDENTIALS_H_
