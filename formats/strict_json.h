// JSON from strangers.

#ifndef PQSIGN_FORMATS_STRICT_JSON_H_
#define PQSIGN_FORMATS_STRICT_JSON_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

namespace pqsign {

// Fails unless `text` is one object, nested at most 8 deep, in which no object
// has a name twice. The message starts with `what`, and quotes nothing.
absl::StatusOr<nlohmann::json> ParseJsonObject(std::string_view text,
                                               std::string_view what);

// Empty unless `object` has that member, and it is a string.
std::string_view StringMember(const nlohmann::json& object, const char* name);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_STRICT_JSON_H_
