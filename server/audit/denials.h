// Keeps callers who may do nothing from filling the disk.

#ifndef PQSIGN_SERVER_AUDIT_DENIALS_H_
#define PQSIGN_SERVER_AUDIT_DENIALS_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "formats/audit/entry.h"

namespace pqsign {

// Thread-safe.
class Denials {
 public:
  // Whether a denied call gets a record of its own. If not, it is counted for
  // the next summary. `method` must live for ever.
  bool Admit(std::string_view method, absl::StatusCode code, bool has_name);

  // Call it once a second, while the log can be written. Returns the summary,
  // if there is anything to say.
  std::optional<AuditEntry> Summarise();

 private:
  // Anyone can get a token from a public issuer, so having a name is not enough
  // to write without limit.
  static constexpr uint64_t kBurst = 10'000;
  static constexpr uint64_t kPerSecond = 10;

  std::mutex mutex_;
  uint64_t allowance_ = kBurst;
  std::map<std::pair<std::string_view, absl::StatusCode>, uint64_t> counts_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_AUDIT_DENIALS_H_
