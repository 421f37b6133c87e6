// The prefix-free code of Table 3. Bits fill each byte from its lowest, and
// zeros fill the last.
//
//   0: 00    1: 01    -1: 10    n >= 2: 11, 2n - 4 zeros, 1
//                              -n <= -2: 11, 2n - 3 zeros, 1

#ifndef PQSIGN_CORE_EXPERIMENTAL_PREFIX_CODE_H_
#define PQSIGN_CORE_EXPERIMENTAL_PREFIX_CODE_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>

#include "core/bytes.h"

namespace pqsign::internal::experimental {

// Holds no more than its buffer, and notes if it was given more.
class CodeWriter {
 public:
  explicit CodeWriter(MutableByteView out) : out_(out) {}

  void Write(std::span<const int32_t> values) {
    for (const int32_t value : values) {
      const int32_t n = std::abs(value);
      Put(value == -1 || n >= 2);
      Put(value == 1 || n >= 2);
      if (n < 2) continue;
      for (int i = 0; i < (value > 0 ? 2 * n - 4 : 2 * n - 3); ++i) Put(false);
      Put(true);
    }
  }

  // The bytes written, or nothing if they did not fit.
  std::optional<size_t> Finish() const {
    if (bits_ > 8 * out_.size()) return std::nullopt;
    return (bits_ + 7) / 8;
  }

 private:
  void Put(bool bit) {
    if (bits_ < 8 * out_.size()) {
      if (bits_ % 8 == 0) out_[bits_ / 8] = 0;
      out_[bits_ / 8] |= static_cast<uint8_t>(bit) << bits_ % 8;
    }
    ++bits_;
  }

  MutableByteView out_;
  size_t bits_ = 0;
};

// Accepts only what CodeWriter writes.
class CodeReader {
 public:
  explicit CodeReader(ByteView in) : in_(in) {}

  // Fails if the input ends, or a magnitude is `bound` or more.
  [[nodiscard]] bool Read(std::span<int32_t> values, int32_t bound) {
    for (int32_t& value : values) {
      const bool first = Get();
      const bool second = Get();
      value = static_cast<int32_t>(second) - static_cast<int32_t>(first);
      if (first && second) {
        int32_t zeros = 0;
        while (zeros < 2 * bound && !Get()) ++zeros;
        value = (zeros % 2 == 0 ? 1 : -1) * (zeros / 2 + 2);
      }
      if (bits_ > 8 * in_.size() || std::abs(value) >= bound) return false;
    }
    return true;
  }

  // Whether all that is left is the zeros that fill the last byte.
  [[nodiscard]] bool Finish() {
    while (bits_ % 8 != 0) {
      if (Get()) return false;
    }
    return bits_ == 8 * in_.size();
  }

 private:
  // Gives zeros past the end.
  bool Get() {
    const size_t bit = bits_++;
    return bit < 8 * in_.size() && (in_[bit / 8] >> bit % 8 & 1) != 0;
  }

  ByteView in_;
  size_t bits_ = 0;
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_PREFIX_CODE_H_
