#include "core/composite/stack_heap.h"

#include <openssl/err.h>
#include <openssl/mem.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace pqsign::internal {
namespace {

// It comes before each block.
struct alignas(16) Header {
  size_t size;
  bool on_stack;
};

Header* HeaderOf(void* block) { return static_cast<Header*>(block) - 1; }

thread_local StackHeap* current = nullptr;

}  // namespace

StackHeap::StackHeap() {
  ERR_clear_error();  // Allocates this thread's error queue, which lasts.
  current = this;
}

StackHeap::~StackHeap() { current = nullptr; }

void* StackHeap::Allocate(size_t size) {
  if (size > SIZE_MAX / 2) return nullptr;
  const size_t total = sizeof(Header) + (size + 15) / 16 * 16;
  const bool on_stack = current != nullptr && current->serving_;
  void* memory = nullptr;
  if (!on_stack) {
    memory = std::malloc(total);
  } else if (total <= current->bytes_.size() - current->used_) {
    memory = &current->bytes_[current->used_];
    current->used_ += total;
  }
  return memory == nullptr ? nullptr : new (memory) Header{size, on_stack} + 1;
}

void StackHeap::Free(void* block) {
  Header* const header = HeaderOf(block);
  OPENSSL_cleanse(block, header->size);
  if (!header->on_stack) std::free(header);
}

size_t StackHeap::SizeOf(void* block) { return HeaderOf(block)->size; }

}  // namespace pqsign::internal

// BoringSSL calls these if they are linked in.
extern "C" {
[[gnu::visibility("hidden")]] void* OPENSSL_memory_alloc(size_t size) {
  return pqsign::internal::StackHeap::Allocate(size);
}
[[gnu::visibility("hidden")]] void OPENSSL_memory_free(void* block) {
  pqsign::internal::StackHeap::Free(block);
}
[[gnu::visibility("hidden")]] size_t OPENSSL_memory_get_size(void* block) {
  return pqsign::internal::StackHeap::SizeOf(block);
}
}
