// Keeps signature schemes and KEMs from being taken for each other.

#ifndef PQSIGN_CORE_ALGORITHM_KIND_H_
#define PQSIGN_CORE_ALGORITHM_KIND_H_

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm_row.h"

namespace pqsign {

// Fails with InvalidArgument, saying what `algorithm` does instead.
inline absl::Status CheckKind(const Algorithm& algorithm,
                              Algorithm::Kind kind) {
  if (algorithm.kind == kind) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      algorithm.name, algorithm.kind == Algorithm::Kind::kKem
                          ? " encapsulates keys, and does not sign or verify"
                          : " is a signature scheme, not a KEM"));
}

}  // namespace pqsign

#endif  // PQSIGN_CORE_ALGORITHM_KIND_H_
