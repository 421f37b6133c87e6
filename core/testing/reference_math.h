// A plain, slow transcription of the auxiliary functions of FIPS 202 and FIPS
// 204. It shares no code with the core, which the tests compare it with.

#ifndef PQSIGN_CORE_TESTING_REFERENCE_MATH_H_
#define PQSIGN_CORE_TESTING_REFERENCE_MATH_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace pqsign::reference {

inline constexpr int64_t kModulus = 8380417;
using Ring = std::array<int64_t, 256>;

// SHAKE128 has the rate 168 and SHAKE256 136. With 12 rounds, it is TurboSHAKE.
std::string Sponge(size_t rate, int rounds, std::string_view input,
                   size_t output_size);

inline int64_t Mod(int64_t x, int64_t m = kModulus) { return (x % m + m) % m; }

// mod±: in (-m/2, m/2].
inline int64_t CentredMod(int64_t x, int64_t m = kModulus) {
  const int64_t r = Mod(x, m);
  return r > m / 2 ? r - m : r;
}

// Algorithms 41 and 42. Both give coefficients in [0, q).
Ring Ntt(Ring w);
Ring InverseNtt(Ring w);

// Algorithms 35, 36 and 40. A pair is the high part, then the low.
std::pair<int64_t, int64_t> Power2Round(int64_t r);
std::pair<int64_t, int64_t> Decompose(int64_t r, int64_t gamma2);
int64_t UseHint(int64_t r, int64_t gamma2);

// Algorithms 16 and 18.
std::string PackFields(const Ring& w, int bits);
Ring UnpackFields(std::string_view bytes, int bits);

// The ring element with the coefficients f(0), f(1) and so on.
template <class F>
Ring Tabulate(F f) {
  Ring w;
  for (size_t i = 0; i < w.size(); ++i) w[i] = f(i);
  return w;
}

}  // namespace pqsign::reference

#endif  // PQSIGN_CORE_TESTING_REFERENCE_MATH_H_
