#include "core/secret.h"

#include <alloca.h>
#include <string.h>  // NOLINT(modernize-deprecated-headers): explicit_bzero.
#include <sys/random.h>
#include <sys/types.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "core/bytes.h"

namespace pqsign {
namespace {

// By what the CPU has, not by the back end: the C library's memcpy uses the
// widest registers that there are.
void WipeVectorRegisters() {
  if (__builtin_cpu_supports("avx512f")) {  // vzeroall leaves these.
    __asm__ volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "vpxord %zmm\\n, %zmm\\n, %zmm\\n\n"
        ".endr\n"
        ".irp n,0,1,2,3,4,5,6,7\n"
        "kxorw %k\\n, %k\\n, %k\\n\n"
        ".endr");
  }
  // Every vector register is the caller's to save, so none is named here.
  if (__builtin_cpu_supports("avx")) {  // NOLINT(bugprone-branch-clone)
    __asm__ volatile("vzeroall");
  } else {
    __asm__ volatile(
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "pxor %xmm\\n, %xmm\\n\n"
        ".endr");
  }
}

}  // namespace

void FillRandom(MutableByteView out) {
  while (!out.empty()) {
    const ssize_t count = getrandom(out.data(), out.size(), 0);
    if (count >= 0) {
      out = out.subspan(static_cast<size_t>(count));
    } else if (errno != EINTR) {
      std::perror("pqsign: getrandom");
      std::abort();
    }
  }
}

void Wipe(MutableByteView secret) {
  if (!secret.empty()) explicit_bzero(secret.data(), secret.size());
}

[[gnu::noinline, gnu::zero_call_used_regs("all-gpr")]] void WipeTraces(
    size_t size) {
  explicit_bzero(alloca(size), size);
  WipeVectorRegisters();
}

}  // namespace pqsign
