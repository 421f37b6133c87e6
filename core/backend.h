// The instruction sets that the core is compiled for, and the choice among
// them. Every back end gives the same bytes.

#ifndef PQSIGN_CORE_BACKEND_H_
#define PQSIGN_CORE_BACKEND_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

namespace pqsign {

namespace internal {
struct Kernels;
}  // namespace internal

// A back end that this CPU can run: no other can be constructed.
class Backend {
 public:
  // Slowest first. The portable back end is always there.
  static std::span<const Backend> Supported();

  static Backend Fastest() { return Supported().back(); }

  // Takes "auto", "portable", "avx2" or "avx512", in any letter case. Fails
  // with InvalidArgument for another name, and with FailedPrecondition if this
  // CPU lacks the instructions.
  static absl::StatusOr<Backend> Find(std::string_view name);

  std::string_view name() const { return name_; }
  const internal::Kernels& kernels() const { return *kernels_; }

 private:
  Backend(std::string_view name, const internal::Kernels* kernels)
      : name_(name), kernels_(kernels) {}

  std::string_view name_;
  const internal::Kernels* kernels_;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_BACKEND_H_
