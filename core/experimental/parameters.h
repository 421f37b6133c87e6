// The parameter sets of "CRYSTALS-Dilithium: Digital Signatures from Module
// Lattices" (2017), and the sizes that follow from them. Throughout this
// folder, that is "the paper", and names and numbers of tables and algorithms
// are its. docs/experimental.md has the choices that it leaves open.

#ifndef PQSIGN_CORE_EXPERIMENTAL_PARAMETERS_H_
#define PQSIGN_CORE_EXPERIMENTAL_PARAMETERS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/internal/parameters.h"
#include "core/internal/schemes.h"

namespace pqsign::internal::experimental {

inline constexpr int kChallengeWeight = 60;

// The rows that Tables 1 and 2 have in common.
template <int kRows, int kColumns, int kSecretBound, int kDroppedBits,
          int32_t kDivisor>
struct CommonParameters {
  static constexpr int kK = kRows;
  static constexpr int kL = kColumns;
  static constexpr int kEta = kSecretBound;
  static constexpr int kD = kDroppedBits;
  static constexpr int32_t kAlpha = kDivisor;  // Of Decompose.

  static constexpr int kT1Bits = 23 - kD;
  static constexpr int kW1Bits = std::bit_width((kQ - 1U) / kAlpha - 1);
  static constexpr size_t kPublicKeySize = kSeedSize + kK * PackedSize(kT1Bits);
};

struct UniformColumn {
  int k;
  int l;
  int eta;
  int32_t beta;
  int omega;
};

// Table 1.
template <UniformColumn kColumn>
struct UniformParameters
    : CommonParameters<kColumn.k, kColumn.l, kColumn.eta, 14, (kQ - 1) / 16> {
  static constexpr bool kGaussian = false;
  static constexpr int32_t kGamma1 = (kQ - 1) / 16;
  static constexpr int32_t kGamma2 = kGamma1 / 2;
  static constexpr int32_t kBeta = kColumn.beta;
  static constexpr int kOmega = kColumn.omega;

  static constexpr int kZBits = std::bit_width(2U * kGamma1);
  static constexpr size_t kZSize = kColumn.l * PackedSize(kZBits);
  static constexpr size_t kHintSize = kOmega + kColumn.k;
  static constexpr size_t kChallengeSize = kN / 8 + 8;
  static constexpr size_t kSignatureSize = kZSize + kHintSize + kChallengeSize;
};

struct GaussianColumn {
  int k;
  int l;
  int eta;
  int s;
  int64_t sigma;
  size_t usual_size;  // The table's "sig size".
};

// Table 2.
template <GaussianColumn kColumn>
struct GaussianParameters
    : CommonParameters<kColumn.k, kColumn.l, kColumn.eta, 11, (kQ - 1) / 512> {
  static constexpr bool kGaussian = true;
  static constexpr int kS = kColumn.s;
  static constexpr int64_t kSigma = kColumn.sigma;
  static constexpr double kMeanAttempts = 3;  // M.

  // Equation 6.
  static constexpr int64_t kBSquared =
      (kSigma * 105 / 100) * (kSigma * 105 / 100) * kN *
          (kColumn.k + kColumn.l) +
      (int64_t{1} << 2 * GaussianParameters::kD) * kChallengeWeight * kN *
          kColumn.k;

  // Section B.5. 2^delta is the power of two that is nearest to every sigma.
  static constexpr int kDelta = 14;
  // The limit, which is ten standard deviations or more above the mean.
  static constexpr size_t kSignatureSize = kColumn.usual_size + 50;
};

// The mean attempts are from Equation 4, and from the chance that a hint has
// more than omega ones.
// clang-format off
struct Weak : UniformParameters<UniformColumn{
    .k = 3, .l = 2, .eta = 7, .beta = 330, .omega = 64}> {
  static constexpr std::string_view kName = "Dilithium2017-weak";
  static constexpr double kMeanAttempts = 3.64;
};
struct Medium : UniformParameters<UniformColumn{
    .k = 4, .l = 3, .eta = 6, .beta = 285, .omega = 80}> {
  static constexpr std::string_view kName = "Dilithium2017-medium";
  static constexpr double kMeanAttempts = 4.65;
};
struct Recommended : UniformParameters<UniformColumn{
    .k = 5, .l = 4, .eta = 5, .beta = 235, .omega = 96}> {
  static constexpr std::string_view kName = "Dilithium2017-recommended";
  static constexpr double kMeanAttempts = 5.02;
};
struct VeryHigh : UniformParameters<UniformColumn{
    .k = 6, .l = 5, .eta = 3, .beta = 145, .omega = 120}> {
  static constexpr std::string_view kName = "Dilithium2017-very-high";
  static constexpr double kMeanAttempts = 3.35;
};

struct GWeak : GaussianParameters<GaussianColumn{
    .k = 2, .l = 2, .eta = 7, .s = 230, .sigma = 19600, .usual_size = 1250}> {
  static constexpr std::string_view kName = "DilithiumG-weak";
};
struct GMedium : GaussianParameters<GaussianColumn{
    .k = 3, .l = 3, .eta = 6, .s = 225, .sigma = 19200, .usual_size = 1850}> {
  static constexpr std::string_view kName = "DilithiumG-medium";
};
struct GRecommended : GaussianParameters<GaussianColumn{
    .k = 4, .l = 4, .eta = 5, .s = 210, .sigma = 17900, .usual_size = 2435}> {
  static constexpr std::string_view kName = "DilithiumG-recommended";
};
struct GVeryHigh : GaussianParameters<GaussianColumn{
    .k = 5, .l = 5, .eta = 3, .s = 145, .sigma = 12400, .usual_size = 2950}> {
  static constexpr std::string_view kName = "DilithiumG-very-high";
};
// clang-format on

using ParameterSets = SchemeList<Weak, Medium, Recommended, VeryHigh, GWeak,
                                 GMedium, GRecommended, GVeryHigh>;

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_PARAMETERS_H_
