// A plain, slow transcription of key generation and signing in FIPS 204 and in
// Dilithium 3.1, with its AES and TurboSHAKE variants. It shares no code with
// the core, which the tests compare it with.

#ifndef PQSIGN_CORE_TESTING_REFERENCE_H_
#define PQSIGN_CORE_TESTING_REFERENCE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/testing/reference_math.h"

namespace pqsign::reference {

using Vector = std::vector<Ring>;

struct Key {
  std::string public_key;
  std::string private_key;
  std::string rho_prime;
  std::string k;
  Vector s1;
  Vector s2;
  Vector t0;
};

struct Signed {
  std::string signature;
  // Attempts that failed first on r0, z, c t0 and the count of hints.
  std::array<uint32_t, 4> rejections = {};
};

class Scheme {
 public:
  // Takes an algorithm's name.
  explicit Scheme(std::string_view name);

  Key GenerateKey(std::string_view seed) const;
  std::string Mu(std::string_view public_key, std::string_view message,
                 std::string_view context = "") const;
  // An empty `rnd` makes it deterministic.
  Signed Sign(const Key& key, std::string_view mu, std::string_view rnd) const;

  // The steps of signing, for tests that forge.
  std::vector<Vector> ExpandA(std::string_view public_key) const;
  static Vector Multiply(const std::vector<Vector>& a_hat, const Vector& v);
  std::string CommitmentHash(std::string_view mu, const Vector& w1) const;
  std::string EncodeZ(const Vector& z) const;

  int k = 0;
  int l = 0;
  int eta = 0;
  int tau = 0;
  int omega = 0;
  int64_t gamma1 = 0;
  int64_t gamma2 = 0;
  int64_t beta = 0;

 private:
  std::string H(std::string_view input, size_t size) const;
  std::string Expand(size_t rate, std::string_view seed, int nonce,
                     size_t size) const;
  Ring SampleBounded(std::string_view rho_prime, int nonce) const;
  Ring SampleInBall(std::string_view c_tilde) const;
  int z_bits() const { return gamma1 == 1 << 17 ? 18 : 20; }

  bool round3_;
  bool aes_;
  int rounds_;
  size_t tr_size_;
  size_t c_tilde_size_ = 0;
};

}  // namespace pqsign::reference

#endif  // PQSIGN_CORE_TESTING_REFERENCE_H_
