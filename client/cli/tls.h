// pqsign tls init.

#ifndef PQSIGN_CLIENT_CLI_TLS_H_
#define PQSIGN_CLIENT_CLI_TLS_H_

#include <string>
#include <vector>

#include "client/program.h"

namespace pqsign {

struct TlsArguments {
  std::string dir;
  std::vector<std::string> hosts;  // Besides the loopback ones.
  int days = 365;
};

// Writes all six files or none, and never overwrites one.
Outcome InitTls(const TlsArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_TLS_H_
