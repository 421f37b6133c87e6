// Our core on one KEM, with the file that kem_inputs.py writes.

#ifndef PQSIGN_BENCH_CORE_KEM_WORKLOAD_H_
#define PQSIGN_BENCH_CORE_KEM_WORKLOAD_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/kem.h"

namespace pqsign::bench {

class KemWorkload {
 public:
  KemWorkload(const std::string& folder, const Algorithm& algorithm,
              Backend backend);

  // Aborts on a wrong output.
  std::chrono::nanoseconds Time(const std::string& operation,
                                size_t count) const;

 private:
  std::vector<std::string> fields_;
  std::array<uint8_t, DecapsulationKey::kStorageSize> storage_;
  EncapsulationKey public_key_;
  DecapsulationKey private_key_;
};

}  // namespace pqsign::bench

#endif  // PQSIGN_BENCH_CORE_KEM_WORKLOAD_H_
