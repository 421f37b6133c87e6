// SHAKE (FIPS 202) and TurboSHAKE (RFC 9861, with the domain byte 0x1F). The
// state is not wiped.

#ifndef PQSIGN_CORE_SHAKE_H_
#define PQSIGN_CORE_SHAKE_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/backend.h"
#include "core/bytes.h"

namespace pqsign {

class Shake {
 public:
  static Shake Shake128(Backend backend = Backend::Fastest());
  static Shake Shake256(Backend backend = Backend::Fastest());
  static Shake TurboShake128(Backend backend = Backend::Fastest());
  static Shake TurboShake256(Backend backend = Backend::Fastest());

  // All absorbing comes before any squeezing.
  Shake& Absorb(ByteView input);
  void Squeeze(MutableByteView output);

 private:
  using State = std::array<uint64_t, 25>;
  using AbsorbBlocks = ByteView (*)(State& state, size_t rate, ByteView input);

  Shake(size_t rate, AbsorbBlocks absorb) : absorb_(absorb), rate_(rate) {}

  MutableByteView state_bytes();
  void Permute();

  State state_ = {};
  AbsorbBlocks absorb_;
  size_t rate_;
  size_t offset_ = 0;  // Within the block being absorbed or squeezed.
  bool squeezing_ = false;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_SHAKE_H_
