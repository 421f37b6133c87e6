#include "core/testing/reference.h"

#include <openssl/aes.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/testing/reference_math.h"

namespace pqsign::reference {
namespace {

// Far more than any sampler reads. Reading past it throws.
constexpr size_t kPlenty = 1000;

std::string Byte(int64_t value) { return {static_cast<char>(value)}; }

int At(const std::string& bytes, size_t i) {
  return static_cast<uint8_t>(bytes.at(i));
}

// Applies f to the matching coefficients of each vector.
template <class F, class... Rest>
Vector Map(F f, const Vector& first, const Rest&... rest) {
  Vector out;
  for (size_t i = 0; i < first.size(); ++i) {
    out.push_back(
        Tabulate([&](size_t j) { return f(first[i][j], rest[i][j]...); }));
  }
  return out;
}

int64_t Plus(int64_t a, int64_t b) { return Mod(a + b); }
int64_t Minus(int64_t a, int64_t b) { return Mod(a - b); }

int64_t InfinityNorm(const Vector& v) {
  int64_t norm = 0;
  for (const Ring& w : v) {
    for (const int64_t x : w) norm = std::max(norm, std::abs(CentredMod(x)));
  }
  return norm;
}

Vector Scale(const Ring& c, const Vector& v) {
  const std::vector<Vector> c_hat = {{Ntt(c)}};
  Vector out;
  for (const Ring& w : v) out.push_back(Scheme::Multiply(c_hat, {w})[0]);
  return out;
}

std::string Pack(const Vector& v, int bits) {
  std::string bytes;
  for (const Ring& w : v) bytes += PackFields(w, bits);
  return bytes;
}

// Algorithm 17.
std::string PackBelow(int64_t top, const Vector& v, int bits) {
  return Pack(Map([top](int64_t x) { return top - CentredMod(x); }, v), bits);
}

// Algorithm 20. Too many ones make it longer than omega + k.
std::string PackHint(const Vector& h, size_t omega) {
  std::string positions;
  std::string counts;
  for (const Ring& row : h) {
    for (int j = 0; j < 256; ++j) positions += row[j] != 0 ? Byte(j) : "";
    counts += Byte(static_cast<int64_t>(positions.size()));
  }
  positions.resize(std::max(positions.size(), omega));
  return positions + counts;
}

}  // namespace

Scheme::Scheme(std::string_view name)
    : round3_(name.starts_with("Dilithium")),
      aes_(name.ends_with("-AES")),
      rounds_(name.ends_with("-TurboSHAKE") ? 12 : 24),
      tr_size_(round3_ ? 32 : 64) {
  if (name == "ML-DSA-44" || name.starts_with("Dilithium2")) {
    std::tie(k, l, eta, tau, omega) = std::tuple(4, 4, 2, 39, 80);
  } else if (name == "ML-DSA-65" || name.starts_with("Dilithium3")) {
    std::tie(k, l, eta, tau, omega) = std::tuple(6, 5, 4, 49, 55);
  } else {
    std::tie(k, l, eta, tau, omega) = std::tuple(8, 7, 2, 60, 75);
  }
  c_tilde_size_ = round3_ ? 32 : 8 * k;
  gamma1 = k == 4 ? 1 << 17 : 1 << 19;
  gamma2 = (kModulus - 1) / (k == 4 ? 88 : 32);
  beta = tau * eta;
}

std::string Scheme::H(std::string_view input, size_t size) const {
  return Sponge(136, rounds_, input, size);
}

std::string Scheme::Expand(size_t rate, std::string_view seed, int nonce,
                           size_t size) const {
  if (aes_) {
    AES_KEY key;
    AES_set_encrypt_key(reinterpret_cast<const uint8_t*>(seed.data()), 256,
                        &key);
    std::string stream;
    for (int i = 0; stream.size() < size; ++i) {
      std::string block = Byte(nonce % 256) + Byte(nonce / 256) +
                          std::string(13, '\0') + Byte(i);
      auto* const bytes = reinterpret_cast<uint8_t*>(block.data());
      AES_encrypt(bytes, bytes, &key);
      stream += block;
    }
    return stream;
  }
  return Sponge(rate, rounds_,
                std::string(seed) + Byte(nonce % 256) + Byte(nonce / 256),
                size);
}

// Algorithms 32 and 30.
std::vector<Vector> Scheme::ExpandA(std::string_view public_key) const {
  std::vector<Vector> a_hat(k, Vector(l));
  for (int i = 0; i < k * l; ++i) {
    const std::string bytes =
        Expand(168, public_key.substr(0, 32), 256 * (i / l) + i % l, kPlenty);
    for (size_t j = 0, at = 0; j < 256; at += 3) {
      const int64_t x = At(bytes, at) + 256 * At(bytes, at + 1) +
                        65536 * (At(bytes, at + 2) % 128);
      if (x < kModulus) a_hat[i / l][i % l][j++] = x;
    }
  }
  return a_hat;
}

// Algorithm 31.
Ring Scheme::SampleBounded(std::string_view rho_prime, int nonce) const {
  const std::string bytes = Expand(136, rho_prime, nonce, kPlenty);
  Ring s;
  for (size_t j = 0, at = 0; j < 256; ++at) {
    const int b = At(bytes, at / 2) >> (at % 2 * 4) & 15;
    if (eta == 2 && b < 15) s[j++] = 2 - b % 5;
    if (eta == 4 && b < 9) s[j++] = 4 - b;
  }
  return s;
}

// Algorithm 29.
Ring Scheme::SampleInBall(std::string_view c_tilde) const {
  const std::string bytes = H(c_tilde, 272);
  Ring c = {};
  size_t at = 8;
  for (int i = 256 - tau; i < 256; ++i) {
    while (At(bytes, at) > i) ++at;
    const int j = At(bytes, at++);
    const int bit = i + tau - 256;
    c[i] = c[j];
    c[j] = (At(bytes, bit / 8) >> bit % 8) % 2 == 0 ? 1 : -1;
  }
  return c;
}

Vector Scheme::Multiply(const std::vector<Vector>& a_hat, const Vector& v) {
  Vector v_hat;
  for (const Ring& w : v) v_hat.push_back(Ntt(w));
  Vector out;
  for (const Vector& row : a_hat) {
    out.push_back(InverseNtt(Tabulate([&](size_t i) {
      int64_t sum = 0;
      for (size_t j = 0; j < row.size(); ++j) sum += row[j][i] * v_hat[j][i];
      return Mod(sum);
    })));
  }
  return out;
}

std::string Scheme::CommitmentHash(std::string_view mu,
                                   const Vector& w1) const {
  return H(std::string(mu) + Pack(w1, k == 4 ? 6 : 4), c_tilde_size_);
}

std::string Scheme::EncodeZ(const Vector& z) const {
  return PackBelow(gamma1, z, z_bits());
}

// Algorithm 6.
Key Scheme::GenerateKey(std::string_view seed) const {
  const std::string seeds =
      H(std::string(seed) + (round3_ ? "" : Byte(k) + Byte(l)), 128);
  const std::string rho = seeds.substr(0, 32);
  Key key;
  key.rho_prime = seeds.substr(32, 64);
  key.k = seeds.substr(96);
  for (int i = 0; i < l + k; ++i) {
    (i < l ? key.s1 : key.s2).push_back(SampleBounded(key.rho_prime, i));
  }
  const Vector t = Map(Plus, Multiply(ExpandA(rho), key.s1), key.s2);
  const Vector t1 = Map([](int64_t x) { return Power2Round(x).first; }, t);
  key.t0 = Map([](int64_t x) { return Power2Round(x).second; }, t);
  key.public_key = rho + Pack(t1, 10);
  const int s_bits = eta == 2 ? 3 : 4;
  key.private_key = rho + key.k + H(key.public_key, tr_size_) +
                    PackBelow(eta, key.s1, s_bits) +
                    PackBelow(eta, key.s2, s_bits) +
                    PackBelow(1 << 12, key.t0, 13);
  return key;
}

// Algorithm 2, line 10, and Algorithm 7, line 6.
std::string Scheme::Mu(std::string_view public_key, std::string_view message,
                       std::string_view context) const {
  const std::string header =
      round3_ ? "" : Byte(0) + Byte(std::ssize(context)) + std::string(context);
  return H(H(public_key, tr_size_) + header + std::string(message), 64);
}

// Algorithm 7.
Signed Scheme::Sign(const Key& key, std::string_view mu,
                    std::string_view rnd) const {
  const auto high = [this](int64_t x) { return Decompose(x, gamma2).first; };
  const auto low = [this](int64_t x) { return Decompose(x, gamma2).second; };
  const std::vector<Vector> a_hat = ExpandA(key.public_key);
  const std::string zeros(round3_ ? 0 : 32, '\0');
  if (rnd.empty()) rnd = zeros;
  const std::string seed = H(key.k + std::string(rnd) + std::string(mu), 64);
  Signed result;
  for (int kappa = 0;; kappa += l) {
    Vector y;
    for (int i = 0; i < l; ++i) {
      y.push_back(UnpackFields(Expand(136, seed, kappa + i, 640), z_bits()));
    }
    y = Map([this](int64_t x) { return gamma1 - x; }, y);
    const Vector w = Multiply(a_hat, y);
    const std::string c_tilde = CommitmentHash(mu, Map(high, w));
    const Ring c = SampleInBall(c_tilde);
    const Vector z = Map(Plus, y, Scale(c, key.s1));
    const Vector r = Map(Minus, w, Scale(c, key.s2));
    const Vector ct0 = Scale(c, key.t0);
    const std::string hint = PackHint(
        Map([&](int64_t a, int64_t b) { return high(a) != high(a + b); }, r,
            ct0),
        omega);
    const std::array failed = {InfinityNorm(Map(low, r)) >= gamma2 - beta,
                               InfinityNorm(z) >= gamma1 - beta,
                               InfinityNorm(ct0) >= gamma2,
                               std::ssize(hint) > omega + k};
    const auto* const first = std::ranges::find(failed, true);
    if (first == failed.end()) {
      result.signature.append(c_tilde).append(EncodeZ(z)).append(hint);
      return result;
    }
    ++result.rejections[first - failed.begin()];
  }
}

}  // namespace pqsign::reference
