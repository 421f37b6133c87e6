#include "core/shake.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/kernels.h"

namespace pqsign {

Shake Shake::Shake128(Backend backend) {
  return {internal::kShake128Rate, backend.kernels().absorb};
}

Shake Shake::Shake256(Backend backend) {
  return {internal::kShake256Rate, backend.kernels().absorb};
}

Shake Shake::TurboShake128(Backend backend) {
  return {internal::kShake128Rate, backend.kernels().absorb_turbo};
}

Shake Shake::TurboShake256(Backend backend) {
  return {internal::kShake256Rate, backend.kernels().absorb_turbo};
}

Shake& Shake::Absorb(ByteView input) {
  while (!input.empty()) {
    if (offset_ == 0) input = absorb_(state_, rate_, input);
    const size_t count = std::min(input.size(), rate_ - offset_);
    const MutableByteView block = state_bytes().subspan(offset_);
    for (size_t i = 0; i < count; ++i) block[i] ^= input[i];
    input = input.subspan(count);
    offset_ += count;
    if (offset_ == rate_) Permute();
  }
  return *this;
}

void Shake::Squeeze(MutableByteView output) {
  if (!squeezing_) {
    state_bytes()[offset_] ^= internal::kShakeDomain;
    state_bytes()[rate_ - 1] ^= 0x80;
    offset_ = rate_;
    squeezing_ = true;
  }
  while (!output.empty()) {
    if (offset_ == rate_) Permute();
    const size_t count = std::min(output.size(), rate_ - offset_);
    std::ranges::copy(state_bytes().subspan(offset_, count), output.begin());
    output = output.subspan(count);
    offset_ += count;
  }
}

MutableByteView Shake::state_bytes() {
  return {reinterpret_cast<uint8_t*>(state_.data()), sizeof(state_)};
}

void Shake::Permute() {
  static constexpr std::array<uint8_t, internal::kShake128Rate> kZeros = {};
  absorb_(state_, rate_, ByteView(kZeros).first(rate_));
  offset_ = 0;
}

}  // namespace pqsign
