// What the formats share on top of BoringSSL's DER reader and writer.

#ifndef PQSIGN_FORMATS_DER_H_
#define PQSIGN_FORMATS_DER_H_

#include <openssl/bytestring.h>

#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/bytes.h"

namespace pqsign {

inline CBS ToCbs(ByteView bytes) {
  CBS cbs;
  CBS_init(&cbs, bytes.data(), bytes.size());
  return cbs;
}

inline ByteView ToBytes(const CBS& cbs) {
  return {CBS_data(&cbs), CBS_len(&cbs)};
}

// Whether `der` is one SEQUENCE and nothing more. If so, gives its contents.
[[nodiscard]] bool OpenSequence(ByteView der, CBS* contents);

// Reads a BIT STRING of whole bytes, whose tag may be an implicit one.
[[nodiscard]] bool ReadByteAlignedBits(CBS* in, CBS* bytes,
                                       unsigned tag = CBS_ASN1_BITSTRING);

// Reads an AlgorithmIdentifier. Fails with InvalidArgument if it is malformed,
// has parameters, or is not in the core's table; the last names the algorithm.
absl::StatusOr<const Algorithm*> ReadAlgorithmIdentifier(CBS* in);

[[nodiscard]] bool WriteAlgorithmIdentifier(CBB* out,
                                            const Algorithm& algorithm);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_DER_H_
