// A private key on its way into the daemon, encrypted to an X-Wing key.
// docs/keys.md gives the format.

#ifndef PQSIGN_FORMATS_WRAPPED_KEY_H_
#define PQSIGN_FORMATS_WRAPPED_KEY_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/key_settings.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/kem.h"

namespace pqsign {

// A wrapped key opens only for the terms that it was wrapped for, so whoever
// carries it cannot import it under another name, or with weaker settings.
struct ImportTerms {
  std::string_view name;
  const Algorithm& algorithm;
  const KeySettings& settings;
  bool is_long_form;  // Or else a seed.
};

// Fails with InvalidArgument if `wrapping_key` is not an X-Wing public key.
absl::StatusOr<std::string> WrapKey(std::string_view wrapping_key,
                                    const ImportTerms& terms, ByteView secret);

// Returns the part of `out` that holds the secret. Fails with InvalidArgument.
absl::StatusOr<ByteView> UnwrapKey(const DecapsulationKey& wrapping_key,
                                   const ImportTerms& terms, ByteView wrapped,
                                   MutableByteView out);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_WRAPPED_KEY_H_
