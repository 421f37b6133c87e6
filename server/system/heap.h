// Keeps the heap from staying as large as the worst burst made it.

#ifndef PQSIGN_SERVER_SYSTEM_HEAP_H_
#define PQSIGN_SERVER_SYSTEM_HEAP_H_

#include <malloc.h>

namespace pqsign {

// Left alone, glibc adapts to the largest block that it has seen, and then
// keeps up to 64 MiB free in each of its arenas. Call it before any thread
// starts.
inline void LimitSpareHeap() {
  // More than the reply to a full batch, which so needs no system call.
  constexpr int kLargeBlock = 4 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargeBlock);
  mallopt(M_TRIM_THRESHOLD, kLargeBlock);
}

// Gives the kernel the free pages that lie between blocks in use.
inline void ReturnSpareHeap() { malloc_trim(0); }

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_HEAP_H_
