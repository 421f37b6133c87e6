// A secret, encrypted to the holder of an X-Wing key: the KEM's
// ciphertext, and then AES-256-GCM-SIV under its shared secret, with a zero
// nonce and a label as associated data. Secrets touch only the caller's stack.

#ifndef PQSIGN_FORMATS_ENVELOPE_H_
#define PQSIGN_FORMATS_ENVELOPE_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "formats/custody.h"

namespace pqsign {

// Fails with InvalidArgument if `public_key` is not an X-Wing key.
absl::StatusOr<std::string> Envelop(std::string_view public_key,
                                    std::string_view label, ByteView secret);

size_t EnvelopeSize(size_t secret_size);

// False unless Envelop made `envelope`, for this key, label and size of secret.
[[nodiscard]] bool OpenEnvelope(const DecapsulationKey& key,
                                std::string_view label,
                                std::string_view envelope,
                                MutableByteView secret);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_ENVELOPE_H_
