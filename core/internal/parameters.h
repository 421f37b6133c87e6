// The numbers that define a scheme: FIPS 204, Table 1, and the sizes that
// follow from it. Names are those of the standard.

#ifndef PQSIGN_CORE_INTERNAL_PARAMETERS_H_
#define PQSIGN_CORE_INTERNAL_PARAMETERS_H_

#include <bit>
#include <cstddef>
#include <cstdint>

namespace pqsign::internal {

inline constexpr int kN = 256;
inline constexpr int32_t kQ = 8380417;
inline constexpr int32_t kZeta = 1753;
inline constexpr int kD = 13;
inline constexpr int kT1Bits = 23 - kD;

inline constexpr size_t kSeedSize = 32;      // xi, rho, K and rnd.
inline constexpr size_t kLongSeedSize = 64;  // rho' and rho''.
inline constexpr size_t kMuSize = 64;

// The bytes of a polynomial with `bits` bits to a coefficient.
constexpr size_t PackedSize(int bits) {
  return kN / 8 * static_cast<size_t>(bits);
}

struct Table1Column {
  int k;
  int l;
  int eta;
  int tau;
  int32_t gamma1;
  int32_t gamma2;
  int omega;
  int lambda;
};

template <Table1Column kColumn>
struct Parameters {
  static constexpr int kK = kColumn.k;
  static constexpr int kL = kColumn.l;
  static constexpr int kEta = kColumn.eta;
  static constexpr int kTau = kColumn.tau;
  static constexpr int32_t kGamma1 = kColumn.gamma1;
  static constexpr int32_t kGamma2 = kColumn.gamma2;
  static constexpr int kOmega = kColumn.omega;
  static constexpr int kLambda = kColumn.lambda;
  static constexpr int32_t kBeta = kTau * kEta;

  static constexpr int kSBits = std::bit_width(2U * kEta);
  static constexpr int kZBits = std::bit_width(2U * kGamma1 - 1);
  static constexpr int kW1Count = (kQ - 1) / (2 * kGamma2);
  static constexpr int kW1Bits = std::bit_width(kW1Count - 1U);

  static constexpr size_t kHintSize = kOmega + kK;
  static constexpr size_t kResponseSize = kL * PackedSize(kZBits) + kHintSize;
  static constexpr size_t kPublicKeySize = kSeedSize + kK * PackedSize(kT1Bits);
};

// The mean attempts are those of NIST's errata to FIPS 204.
// clang-format off
struct Level2 : Parameters<Table1Column{.k = 4, .l = 4, .eta = 2, .tau = 39,
    .gamma1 = 1 << 17, .gamma2 = (kQ - 1) / 88, .omega = 80, .lambda = 128}> {
  static constexpr double kMeanAttempts = 4.36;
};
struct Level3 : Parameters<Table1Column{.k = 6, .l = 5, .eta = 4, .tau = 49,
    .gamma1 = 1 << 19, .gamma2 = (kQ - 1) / 32, .omega = 55, .lambda = 192}> {
  static constexpr double kMeanAttempts = 5.14;
};
struct Level5 : Parameters<Table1Column{.k = 8, .l = 7, .eta = 2, .tau = 60,
    .gamma1 = 1 << 19, .gamma2 = (kQ - 1) / 32, .omega = 75, .lambda = 256}> {
  static constexpr double kMeanAttempts = 3.91;
};
// clang-format on

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_PARAMETERS_H_
