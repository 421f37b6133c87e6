// SHAKE128 and SHAKE256 (FIPS 202), for public data: the state is not wiped.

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

  // All absorbing comes before any squeezing.
  Shake& Absorb(ByteView input);
  void Squeeze(MutableByteView output);

 private:
  Shake(size_t rate, Backend backend) : backend_(backend), rate_(rate) {}

  MutableByteView state_bytes();
  void Permute();

  std::array<uint64_t, 25> state_ = {};
  Backend backend_;
  size_t rate_;
  size_t offset_ = 0;  // Within the block being absorbed or squeezed.
  bool squeezing_ = false;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_SHAKE_H_
