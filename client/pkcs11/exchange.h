// A request to the helper, and its reply.

#ifndef PQSIGN_CLIENT_PKCS11_EXCHANGE_H_
#define PQSIGN_CLIENT_PKCS11_EXCHANGE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/pkcs11/key_object.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {

// A short message takes one packet, and a long one constant memory. Nothing is
// signed if it is destroyed before Finish.
class Exchange {
 public:
  struct Answer {
    CK_RV result = CKR_DEVICE_ERROR;
    std::vector<Key> keys;
    std::string signature;
  };

  explicit Exchange(const Request& request) : request_(request) {}

  const KeyFacts& key() const { return request_.key; }

  // Adds to the message. After a failure, it must not be used again.
  CK_RV Append(std::string_view part);

  // `signature` is for kVerify.
  Answer Finish(std::string_view signature = {});

 private:
  bool Flush(std::string_view end, bool more);

  Request request_;
  std::string unsent_;
  std::optional<Line> line_;
};

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_EXCHANGE_H_
