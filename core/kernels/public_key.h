// A public key in the form that signing and verifying use, and its expansion.

#ifndef PQSIGN_CORE_KERNELS_PUBLIC_KEY_H_
#define PQSIGN_CORE_KERNELS_PUBLIC_KEY_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/growing_hash.h"
#include "core/kernels/ntt.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/products.h"
#include "core/kernels/sampling.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {

template <class P>
struct PublicKey : ExpandedKey {
  MatrixRow<P::kL> a_hat[P::kK];
  NttPoly t1_hat[P::kK];  // NTT(t1 * 2^d).

  // The layout of pkEncode, FIPS 204, Algorithm 22: rho, then the rows of t1.
  static constexpr size_t RowOffset(int row) {
    return kSeedSize + static_cast<size_t>(row) * PackedSize(kT1Bits);
  }

  // Computes a row of t1_hat from `encoded`.
  void TransformRow(int row) {
    Poly t1;
    for (int i = 0; i < kVectors; ++i) {
      t1.Set(i, Unpack<kT1Bits>(&encoded[RowOffset(row)], i) << kD);
    }
    Ntt(t1, t1_hat[row]);
  }
};

// Computes A (FIPS 204, Algorithm 32) and tr = H(pk) at once. The hash is one
// long chain of permutations, so it takes a lane beside the matrix.
template <class S>
class PublicKeyExpansion {
 public:
  using Key = PublicKey<typename S::Level>;

  explicit PublicKeyExpansion(Key& key)
      : matrix_(lanes_, key.encoded.data(), S::kK * S::kL),
        hash_(key.encoded.data()),
        key_(key) {}

  // For a key that is encoded in full.
  void Run() {
    Publish(S::kK);
    Run([](int /*row*/) {});
  }

  // For a key that so far has only rho. Once a row of A is there,
  // encode_row(row) adds that row of t1. Rows come in order.
  template <class EncodeRow>
  void Run(EncodeRow encode_row) {
    const auto start = [this](int lane) {
      return hash_.Start(lanes_, lane) ||
             matrix_.Start(lane, MatrixNonce<S::kL>);
    };
    lanes_.Run(start, [&](int lane) {
      if (hash_.Finish(lanes_, lane)) return;
      matrix_.Finish(lane, [this](int number, const auto& sampler) {
        SetElement(number / S::kL, number % S::kL, sampler);
      });
      while (rows_ < S::kK && elements_[rows_] == S::kL) {
        encode_row(rows_);
        if (++rows_ > published_rows_) Publish(rows_);
      }
    });
    std::memcpy(key_.tr.data(), hash_.digest(), key_.tr.size());
  }

 private:
  void SetElement(int row, int column,
                  const RejectionSampler<UniformRule>& sampler) {
    for (int i = 0; i < kVectors; i += 2) {
      I32 a = sampler.Get(i);
      I32 b = sampler.Get(i + 1);
      ToNttOrder(a, b);
      key_.a_hat[row].vectors[i][column] = a;
      key_.a_hat[row].vectors[i + 1][column] = b;
    }
    ++elements_[row];
  }

  // Lets the hash read the encoding as far as its first `rows` rows.
  void Publish(int rows) {
    published_rows_ = rows;
    hash_.Extend(Key::RowOffset(rows));
    if (rows == S::kK) hash_.End(S::kPublicKeySize);
  }

  SpongeLanes<S::kRounds> lanes_;
  SamplerPool<UniformRule, S::kRounds, S::kExpandsWithAes> matrix_;
  GrowingHash hash_;
  Key& key_;
  int elements_[S::kK] = {};  // Sampled so far, in each row.
  int rows_ = 0;              // Leading rows that are whole.
  int published_rows_ = 0;
};

// FIPS 204, Algorithm 8, lines 1, 5 and 6: all that does not depend on the
// signature.
template <class S>
void ParsePublicKey(const uint8_t* encoded, void* memory) {
  auto& key = *new (memory) PublicKey<typename S::Level>;
  std::memcpy(key.encoded.data(), encoded, S::kPublicKeySize);
  PublicKeyExpansion<S>(key).Run();
  for (int row = 0; row < S::kK; ++row) key.TransformRow(row);
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_PUBLIC_KEY_H_
