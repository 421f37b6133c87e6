#include "core/backend.h"

#include <span>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/internal/kernels.h"
#include "core/internal/names.h"

namespace pqsign {
namespace {

struct Candidate {
  std::string_view name;
  std::string_view needs;
  const internal::Kernels* kernels;
  bool (*runs_here)();
};

// These match the compiler flags in core/targets.bzl. The built-in also checks
// that the kernel saves the registers.
bool HasAvx2() {
  __builtin_cpu_init();  // In case a static initialiser gets here first.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

bool HasAvx512() {
  return HasAvx2() && __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vl");
}

constexpr Candidate kCandidates[] = {
    {"portable", "", &internal::portable::kKernels, [] { return true; }},
    {"avx2", "AVX2, BMI1 and BMI2", &internal::avx2::kKernels, HasAvx2},
    {"avx512", "AVX-512 F, DQ, BW and VL", &internal::avx512::kKernels,
     HasAvx512},
};

}  // namespace

std::span<const Backend> Backend::Supported() {
  static const absl::NoDestructor<std::vector<Backend>> supported([] {
    std::vector<Backend> backends;
    for (const Candidate& candidate : kCandidates) {
      if (candidate.runs_here()) {
        backends.push_back(Backend(candidate.name, candidate.kernels));
      }
    }
    return backends;
  }());
  return *supported;
}

absl::StatusOr<Backend> Backend::Find(std::string_view name) {
  if (absl::EqualsIgnoreCase(name, "auto")) return Fastest();
  const auto found = internal::FindByName(kCandidates, "back end", name);
  if (!found.ok()) return found.status();
  const Candidate& candidate = **found;
  if (!candidate.runs_here()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the ", candidate.name, " back end needs ",
                     candidate.needs, ", which this CPU lacks"));
  }
  return Backend(candidate.name, candidate.kernels);
}

}  // namespace pqsign
