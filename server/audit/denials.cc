#include "server/audit/denials.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "formats/audit/entry.h"

namespace pqsign {

bool Denials::Admit(std::string_view method, absl::StatusCode code,
                    bool has_name) {
  const std::scoped_lock lock(mutex_);
  if (has_name && allowance_ > 0) {
    --allowance_;
    return true;
  }
  ++counts_[{method, code}];
  return false;
}

std::optional<AuditEntry> Denials::Summarise() {
  const std::scoped_lock lock(mutex_);
  allowance_ = std::min(kBurst, allowance_ + kPerSecond);
  if (counts_.empty()) return std::nullopt;
  AuditEntry entry("denials");
  entry.BeginList("counts");
  for (const auto& [kind, count] : counts_) {
    entry.BeginObject()
        .Text("method", kind.first)
        .Text("outcome", absl::StatusCodeToString(kind.second))
        .Number("calls", count)
        .EndObject();
  }
  counts_.clear();
  return entry.EndList();
}

}  // namespace pqsign
