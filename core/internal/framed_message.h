// A message as the kernels hash it.

#ifndef PQSIGN_CORE_INTERNAL_FRAMED_MESSAGE_H_
#define PQSIGN_CORE_INTERNAL_FRAMED_MESSAGE_H_

#include <array>
#include <cstdint>

#include "core/bytes.h"

namespace pqsign::internal {

// FIPS 204's M' is header || context || hash_oid || body. If is_mu, body is mu.
struct FramedMessage {
  bool is_mu = false;
  std::array<uint8_t, 2> header = {};
  ByteView context = {};
  ByteView hash_oid = {};
  ByteView body = {};
};

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_FRAMED_MESSAGE_H_
