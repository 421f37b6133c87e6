// The KEMs' rows of the algorithm table.

#ifndef PQSIGN_CORE_KEM_ALGORITHMS_H_
#define PQSIGN_CORE_KEM_ALGORITHMS_H_

#include <array>
#include <string_view>

#include "core/algorithm_row.h"
#include "core/kem/schemes.h"

namespace pqsign::internal {
namespace kem {

template <class S>
constexpr Algorithm Row(std::string_view name, std::string_view oid = {}) {
  return {.name = name,
          .oid = oid,
          .kind = Algorithm::Kind::kKem,
          .status = S::kFraming == Framing::kFips203
                        ? Algorithm::Status::kProduction
                        : Algorithm::Status::kLegacy,
          .seed_size = 2 * kUnitSize,  // d, then z.
          .public_key_size = S::kPublicKeySize,
          .private_key_size = S::kPrivateKeySize,
          .ciphertext_size = S::kCiphertextSize,
          .shared_secret_size = kUnitSize,
          .family = Algorithm::Family::kKem};
}

// Its private key is its seed, and has no long form.
constexpr Algorithm XWingRow() {
  Algorithm row = Row<MlKem<Rank3>>("X-Wing", "1.3.6.1.4.1.62253.25722");
  row.seed_size = kUnitSize;
  row.public_key_size += kX25519Size;
  row.private_key_size = 0;
  row.bare_in_pkcs8 = true;
  row.ciphertext_size += kX25519Size;
  return row;
}

}  // namespace kem

// core/kem/table.cc has the kernels of each, in the same order.
inline constexpr std::array<Algorithm, 10> kKemAlgorithms = {
    kem::Row<kem::MlKem<kem::Rank2>>("ML-KEM-512", "2.16.840.1.101.3.4.4.1"),
    kem::Row<kem::MlKem<kem::Rank3>>("ML-KEM-768", "2.16.840.1.101.3.4.4.2"),
    kem::Row<kem::MlKem<kem::Rank4>>("ML-KEM-1024", "2.16.840.1.101.3.4.4.3"),
    kem::XWingRow(),
    kem::Row<kem::Kyber<kem::Rank2>>("Kyber512"),
    kem::Row<kem::Kyber<kem::Rank3>>("Kyber768"),
    kem::Row<kem::Kyber<kem::Rank4>>("Kyber1024"),
    kem::Row<kem::Kyber90s<kem::Rank2>>("Kyber512-90s"),
    kem::Row<kem::Kyber90s<kem::Rank3>>("Kyber768-90s"),
    kem::Row<kem::Kyber90s<kem::Rank4>>("Kyber1024-90s"),
};

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_KEM_ALGORITHMS_H_
