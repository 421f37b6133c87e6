// What a client's certificate says of its holder.

#ifndef PQSIGN_POLICY_CERTIFICATE_H_
#define PQSIGN_POLICY_CERTIFICATE_H_

#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "policy/subject.h"

namespace pqsign {

// Reads the first certificate of a PEM or DER file. It verifies nothing.
absl::StatusOr<Subject> SubjectOfCertificate(ByteView file);

}  // namespace pqsign

#endif  // PQSIGN_POLICY_CERTIFICATE_H_
