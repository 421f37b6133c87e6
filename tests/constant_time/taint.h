// Marks bytes as secret for Valgrind or MemorySanitizer, whichever is in use.

#ifndef PQSIGN_TESTS_CONSTANT_TIME_TAINT_H_
#define PQSIGN_TESTS_CONSTANT_TIME_TAINT_H_

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "core/internal/declassify.h"

namespace pqsign {

inline void Taint(const void* secret, size_t size) {
#if defined(PQSIGN_TAINT_MSAN)
  __msan_poison(secret, size);
#else
  VALGRIND_MAKE_MEM_UNDEFINED(secret, size);
#endif
}

inline void Require(bool condition, const char* what) {
  if (condition) return;
  std::printf("failed: %s\n", what);
  std::exit(3);
}

// The controls: leaks `secret` in the way that `kind` names, if any.
[[gnu::noinline]] inline void Leak(std::string_view kind,
                                   const uint8_t* secret) {
  [[maybe_unused]] static volatile uint8_t table[256];
  if (kind == "branch" && *secret % 2 == 0) table[0] = 1;
  if (kind == "address") table[*secret] = 1;
}

}  // namespace pqsign

#endif  // PQSIGN_TESTS_CONSTANT_TIME_TAINT_H_
