// What each method of the API needs of its caller.

#ifndef PQSIGN_SERVER_ACCESS_METHODS_H_
#define PQSIGN_SERVER_ACCESS_METHODS_H_

#include <cstdint>
#include <string_view>

#include "policy/permission.h"

namespace pqsign {

enum class Scope : uint8_t {
  // The key in the request's `key` or `name` field.
  kNamedKey,
  // At least one key. Whatever the call then does with a key, it asks again.
  kAnyKey,
};

struct Method {
  std::string_view name;
  Permission permission;
  Scope scope;
};

// Ends the process if the table has no such row. Each method looks itself up
// before the daemon listens, so none can be served without one.
const Method& MethodNamed(std::string_view name);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_METHODS_H_
