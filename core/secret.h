// Drawing and wiping secret bytes.

#ifndef PQSIGN_CORE_SECRET_H_
#define PQSIGN_CORE_SECRET_H_

#include <cstddef>

#include "core/bytes.h"

namespace pqsign {

// Fills `out` straight from the kernel's generator, so that no state in this
// process can be cloned or leaked. Aborts if the kernel refuses.
void FillRandom(MutableByteView out);

// Zeroes `secret` in a way that the compiler cannot drop.
void Wipe(MutableByteView secret);

// Zeroes the vector and scratch registers, and `size` bytes of the stack below
// the caller's frame.
void WipeTraces(size_t size);

// Calls `function`, which uses at most `stack_size` bytes of stack, then wipes
// all that it left there and in the registers. Unlike wiping named buffers,
// that reaches the copies which the compiler made.
template <class Function>
void CallAndWipe(size_t stack_size, Function function) {
  // The function's frame must lie below this one.
  [&]() __attribute__((noinline)) { function(); }();
  WipeTraces(stack_size);
  __asm__ volatile("");  // No tail call: it would wipe from another depth.
}

}  // namespace pqsign

#endif  // PQSIGN_CORE_SECRET_H_
