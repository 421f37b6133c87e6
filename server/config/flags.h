// Reads the settings from the command line and the configuration file.

#ifndef PQSIGN_SERVER_CONFIG_FLAGS_H_
#define PQSIGN_SERVER_CONFIG_FLAGS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "server/config/config.h"

namespace pqsign {

// A flag wins over the file. Returns nothing if it has printed the help or the
// version instead. Fails with InvalidArgument, naming the flag or the line.
absl::StatusOr<std::optional<Config>> ParseFlags(int argc,
                                                 const char* const* argv);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CONFIG_FLAGS_H_
