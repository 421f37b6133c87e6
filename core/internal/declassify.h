// Marks the points where a value that derives from secrets becomes public.
//
// No branch or address may depend on a secret. The constant-time tests taint
// the secrets, and let Valgrind or MemorySanitizer report any that does. These
// calls lift the taint, so together they are the whole list of what timing may
// reveal, and each has its reason beside it. In other builds they do nothing.

#ifndef PQSIGN_CORE_INTERNAL_DECLASSIFY_H_
#define PQSIGN_CORE_INTERNAL_DECLASSIFY_H_

#include <cstddef>

#if defined(PQSIGN_TAINT_VALGRIND)
#include <valgrind/memcheck.h>
#elif defined(PQSIGN_TAINT_MSAN)
#include <sanitizer/msan_interface.h>
#endif

namespace pqsign::internal {

[[gnu::always_inline]] inline void Declassify([[maybe_unused]] const void* data,
                                              [[maybe_unused]] size_t size) {
#if defined(PQSIGN_TAINT_VALGRIND)
  VALGRIND_MAKE_MEM_DEFINED(data, size);
#elif defined(PQSIGN_TAINT_MSAN)
  __msan_unpoison(data, size);
#endif
}

template <class T>
[[gnu::always_inline]] inline T Declassified(T value) {
  Declassify(&value, sizeof(value));
  return value;
}

// MemorySanitizer cannot see into BoringSSL, so it is told that `output` is as
// secret as `input`. Valgrind sees for itself.
[[gnu::always_inline]] inline void InheritTaint(
    [[maybe_unused]] const void* output, [[maybe_unused]] size_t output_size,
    [[maybe_unused]] const void* input, [[maybe_unused]] size_t input_size) {
#if defined(PQSIGN_TAINT_MSAN)
  const bool secret = __msan_test_shadow(input, input_size) >= 0;
  (secret ? __msan_poison : __msan_unpoison)(output, output_size);
#endif
}

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_DECLASSIFY_H_
