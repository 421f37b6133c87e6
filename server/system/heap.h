// Keeps the heap from staying as large as the worst burst made it.

#ifndef PQSIGN_SERVER_SYSTEM_HEAP_H_
#define PQSIGN_SERVER_SYSTEM_HEAP_H_

#include <malloc.h>

#include <cstddef>

namespace pqsign {

// Left alone, glibc adapts to the largest block that it has seen, and then
// keeps up to 64 MiB free in each of eight arenas for each CPU, which gRPC's
// passing threads fill one after another. Call it before any thread starts.
inline void LimitSpareHeap(size_t cpus) {
  mallopt(M_ARENA_MAX, static_cast<int>(cpus));
  // More than the reply to a full batch, which so needs no system call.
  constexpr int kLargeBlock = 4 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargeBlock);
  mallopt(M_TRIM_THRESHOLD, kLargeBlock);
}

// Gives the kernel the free pages that lie between blocks in use.
inline void ReturnSpareHeap() { malloc_trim(0); }

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_HEAP_H_
