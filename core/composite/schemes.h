// The composites of "Composite ML-DSA for use in X.509 Public Key
// Infrastructure" (draft-ietf-lamps-pq-composite-sigs-19) that we offer.

#ifndef PQSIGN_CORE_COMPOSITE_SCHEMES_H_
#define PQSIGN_CORE_COMPOSITE_SCHEMES_H_

#include <array>
#include <cstddef>
#include <string_view>

#include "core/algorithm_row.h"

namespace pqsign::internal {

struct ClassicalScheme {
  std::string_view curve;  // NIST's name for it, or empty for Ed25519.
  std::string_view hash;   // ECDSA's.
  size_t secret_size;      // The scalar, or Ed25519's seed.
  size_t public_key_size;
  size_t private_key_size;  // As the draft encodes it.
  size_t signature_size;    // The largest.

  constexpr bool is_ecdsa() const { return !curve.empty(); }
};

inline constexpr ClassicalScheme kEd25519 = {"", "", 32, 32, 32, 64};
inline constexpr ClassicalScheme kP256 = {"P-256", "SHA2-256", 32, 65, 51, 72};
inline constexpr ClassicalScheme kP384 = {"P-384", "SHA2-384", 48, 97, 64, 104};
inline constexpr ClassicalScheme kP521 = {"P-521", "SHA2-512", 66,
                                          133,     82,         139};

struct Composite {
  std::string_view label;
  std::string_view oid;
  size_t ml_dsa;  // Its place in AllSchemes.
  ClassicalScheme classical;
  std::string_view prehash;

  constexpr std::string_view name() const {
    return label.substr(std::string_view("COMPSIG-").size());
  }
};

// clang-format off
inline constexpr std::array<Composite, 7> kComposites = {{
    {"COMPSIG-MLDSA44-Ed25519-SHA512",    "1.3.6.1.5.5.7.6.39", 0, kEd25519, "SHA2-512"},
    {"COMPSIG-MLDSA44-ECDSA-P256-SHA256", "1.3.6.1.5.5.7.6.40", 0, kP256,    "SHA2-256"},
    {"COMPSIG-MLDSA65-ECDSA-P256-SHA512", "1.3.6.1.5.5.7.6.45", 1, kP256,    "SHA2-512"},
    {"COMPSIG-MLDSA65-ECDSA-P384-SHA512", "1.3.6.1.5.5.7.6.46", 1, kP384,    "SHA2-512"},
    {"COMPSIG-MLDSA65-Ed25519-SHA512",    "1.3.6.1.5.5.7.6.48", 1, kEd25519, "SHA2-512"},
    {"COMPSIG-MLDSA87-ECDSA-P384-SHA512", "1.3.6.1.5.5.7.6.49", 2, kP384,    "SHA2-512"},
    {"COMPSIG-MLDSA87-ECDSA-P521-SHA512", "1.3.6.1.5.5.7.6.54", 2, kP521,    "SHA2-512"},
}};
// clang-format on

// Null if it is not a composite.
inline const Composite* CompositeOf(const Algorithm& algorithm) {
  return algorithm.family == Algorithm::Family::kComposite
             ? &kComposites[algorithm.index_in_family]
             : nullptr;
}

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_COMPOSITE_SCHEMES_H_
