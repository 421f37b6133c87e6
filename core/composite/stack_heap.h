// Keeps BoringSSL's copies of an ECDSA key on the caller's stack.
//
// BoringSSL takes a private scalar only in objects that it allocates. A signer
// locks and wipes its stacks but not its heap, so this replaces BoringSSL's
// allocator, for the whole program, with one that can be diverted.

#ifndef PQSIGN_CORE_COMPOSITE_STACK_HEAP_H_
#define PQSIGN_CORE_COMPOSITE_STACK_HEAP_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace pqsign::internal {

// A local variable. What BoringSSL allocates from it must be freed, on the same
// thread, before it goes.
class StackHeap {
 public:
  StackHeap();
  StackHeap(const StackHeap&) = delete;
  StackHeap& operator=(const StackHeap&) = delete;
  ~StackHeap();

  // Serves BoringSSL's allocations while `function` runs. It must allocate
  // nothing that lasts, such as the state of the random generator.
  template <class Function>
  auto Serve(Function function) {
    serving_ = true;
    auto result = function();
    serving_ = false;
    return result;
  }

  // BoringSSL's allocator. As its own does, it wipes what it frees.
  static void* Allocate(size_t size);
  static void Free(void* block);
  static size_t SizeOf(void* block);

 private:
  alignas(16) std::array<uint8_t, 1024> bytes_;
  size_t used_ = 0;
  bool serving_ = false;
};

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_COMPOSITE_STACK_HEAP_H_
