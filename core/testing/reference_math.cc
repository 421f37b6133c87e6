#include "core/testing/reference_math.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace pqsign::reference {
namespace {

using State = std::array<std::array<uint64_t, 5>, 5>;  // By y, then x.

// FIPS 202, Algorithm 5.
uint64_t RoundConstant(int round) {
  uint64_t constant = 0;
  uint8_t r = 1;
  for (int t = 0; t < 7 * (round + 1); ++t) {
    if (t >= 7 * round && r % 2 == 1) constant |= 1ULL << ((1 << t % 7) - 1);
    r = r >= 0x80 ? (r << 1) ^ 0x71 : r << 1;
  }
  return constant;
}

void Round(State& a, int round) {
  std::array<uint64_t, 5> c = {};
  for (int i = 0; i < 25; ++i) c[i % 5] ^= a[i / 5][i % 5];
  for (int i = 0; i < 25; ++i) {
    a[i / 5][i % 5] ^= c[(i + 4) % 5] ^ std::rotl(c[(i + 1) % 5], 1);
  }
  State b = a;
  for (int t = 0, x = 1, y = 0; t < 24; ++t) {
    const uint64_t word = std::rotl(a[y][x], (t + 1) * (t + 2) / 2);
    x = std::exchange(y, (2 * x + 3 * y) % 5);
    b[y][x] = word;
  }
  for (int i = 0; i < 25; ++i) {
    const auto& row = b[i / 5];
    a[i / 5][i % 5] = row[i % 5] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]);
  }
  a[0][0] ^= RoundConstant(round);
}

int64_t Zeta(int m) {
  static const auto zetas = [] {
    Ring table;
    int64_t power = 1;
    for (int exponent = 0; exponent < 256; ++exponent) {
      int reversed = 0;
      for (int i = 0; i < 8; ++i) reversed = 2 * reversed + (exponent >> i) % 2;
      table[reversed] = std::exchange(power, power * 1753 % kModulus);
    }
    return table;
  }();
  return zetas[m];
}

}  // namespace

std::string Sponge(size_t rate, int rounds, std::string_view input,
                   size_t output_size) {
  std::string padded = std::string(input) + '\x1F';
  padded.resize((padded.size() + rate - 1) / rate * rate);
  padded.back() ^= '\x80';
  State state = {};
  char* const bytes = reinterpret_cast<char*>(&state);
  std::string output;
  for (size_t at = 0; output.size() < output_size; at += rate) {
    for (size_t i = 0; i < rate && at < padded.size(); ++i) {
      bytes[i] ^= padded[at + i];
    }
    for (int round = 24 - rounds; round < 24; ++round) Round(state, round);
    if (at + rate >= padded.size()) output.append(bytes, rate);
  }
  return output.substr(0, output_size);
}

Ring Ntt(Ring w) {
  int m = 0;
  for (int len = 128; len >= 1; len /= 2) {
    for (int start = 0; start < 256; start += 2 * len) {
      const int64_t z = Zeta(++m);
      for (int j = start; j < start + len; ++j) {
        const int64_t t = z * w[j + len];
        w[j + len] = Mod(w[j] - t);
        w[j] = Mod(w[j] + t);
      }
    }
  }
  return w;
}

Ring InverseNtt(Ring w) {
  int m = 256;
  for (int len = 1; len < 256; len *= 2) {
    for (int start = 0; start < 256; start += 2 * len) {
      const int64_t z = -Zeta(--m);
      for (int j = start; j < start + len; ++j) {
        const int64_t t = w[j];
        w[j] = Mod(t + w[j + len]);
        w[j + len] = Mod(z * (t - w[j + len]));
      }
    }
  }
  return Tabulate([&](size_t i) { return Mod(8347681 * w[i]); });
}

std::pair<int64_t, int64_t> Power2Round(int64_t r) {
  const int64_t r0 = CentredMod(Mod(r), 1 << 13);
  return {(Mod(r) - r0) >> 13, r0};
}

std::pair<int64_t, int64_t> Decompose(int64_t r, int64_t gamma2) {
  const int64_t r0 = CentredMod(Mod(r), 2 * gamma2);
  if (Mod(r) - r0 == kModulus - 1) return {0, r0 - 1};
  return {(Mod(r) - r0) / (2 * gamma2), r0};
}

int64_t UseHint(int64_t r, int64_t gamma2) {
  const auto [r1, r0] = Decompose(r, gamma2);
  return Mod(r0 > 0 ? r1 + 1 : r1 - 1, (kModulus - 1) / (2 * gamma2));
}

std::string PackFields(const Ring& w, int bits) {
  std::string bytes(32 * static_cast<size_t>(bits), '\0');
  for (int i = 0; i < 256 * bits; ++i) {
    bytes[i / 8] |= (w[i / bits] >> i % bits & 1) << i % 8;
  }
  return bytes;
}

Ring UnpackFields(std::string_view bytes, int bits) {
  Ring w = {};
  for (int i = 0; i < 256 * bits; ++i) {
    w[i / bits] |= (bytes[i / 8] >> i % 8 & 1) << i % bits;
  }
  return w;
}

}  // namespace pqsign::reference
