// What there is to know about an algorithm. core/algorithm.h has the table.

#ifndef PQSIGN_CORE_ALGORITHM_ROW_H_
#define PQSIGN_CORE_ALGORITHM_ROW_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pqsign {

struct Algorithm {
  enum class Kind : uint8_t { kSignature, kKem };

  enum class Status : uint8_t {
    kProduction,
    kLegacy,        // Superseded by a standard. For those who hold such keys.
    kExperimental,  // For study. Never for anything of value.
  };

  // Which part of the core implements it. Of no use outside the core.
  enum class Family : uint8_t { kDilithium, kComposite, kDilithium2017, kKem };

  std::string_view name;
  // Dotted decimal, or empty if there is no standard one. It names both keys
  // and signatures. An algorithm with none has no PEM form.
  std::string_view oid = {};
  Kind kind = Kind::kSignature;
  Status status = Status::kProduction;

  size_t seed_size = 0;
  size_t public_key_size = 0;
  // The long form, such as FIPS 204's skEncode, or 0 if there is none.
  size_t private_key_size = 0;
  // Whether PKCS#8 holds the long form (or if there is none, the seed) as it
  // is, rather than RFC 9881's choice of seed, long form or both.
  bool bare_in_pkcs8 = false;

  // Of signature schemes.
  size_t signature_size = 0;  // The largest.
  bool signature_size_varies = false;
  bool takes_context = false;
  bool takes_mu = false;
  bool takes_any_prehash = false;  // HashML-DSA.
  // If not empty, the scheme itself begins by hashing the message with this,
  // so that digest may be given in place of the message.
  std::string_view own_prehash = {};
  bool can_be_deterministic = false;
  bool constant_time = true;
  double mean_attempts = 0;  // Expected signing attempts per signature.

  // Of KEMs.
  size_t ciphertext_size = 0;
  size_t shared_secret_size = 0;

  Family family = Family::kDilithium;
  size_t index_in_family = 0;  // Set by the table, as is the next.
  size_t index = 0;            // This row's place in Algorithms().
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_ALGORITHM_ROW_H_
