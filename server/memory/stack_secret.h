// A short-lived secret, on a locked stack.

#ifndef PQSIGN_SERVER_MEMORY_STACK_SECRET_H_
#define PQSIGN_SERVER_MEMORY_STACK_SECRET_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/log/check.h"
#include "core/secret.h"
#include "server/memory/locked_thread.h"

namespace pqsign {

// More stack than any call into BoringSSL or libc that is given a secret uses.
// Unlike the core, they leave copies there and in the registers.
inline constexpr size_t kLibraryStackSize = size_t{16} * 1024;

// Wipes its bytes when it goes out of scope, and with them whatever the calls
// that handled them left in the registers and in the frames below.
template <size_t kSize>
class StackSecret {
 public:
  StackSecret() { CHECK(LockedThread::IsCurrent()); }
  StackSecret(const StackSecret&) = delete;
  StackSecret& operator=(const StackSecret&) = delete;
  static void* operator new(size_t) = delete;
  ~StackSecret() {
    Wipe(bytes_);
    WipeTraces(kLibraryStackSize);
  }

  std::span<uint8_t, kSize> bytes() { return bytes_; }

 private:
  std::array<uint8_t, kSize> bytes_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_MEMORY_STACK_SECRET_H_
