// Where the daemon is, and how to reach it.

#ifndef PQSIGN_CLIENT_CONNECTION_OPTIONS_H_
#define PQSIGN_CLIENT_CONNECTION_OPTIONS_H_

#include <chrono>
#include <string>

#include "common/paths.h"

namespace pqsign {

struct ConnectionOptions {
  // unix:PATH, or HOST:PORT, which is always TLS 1.3. For replicas, a HOST with
  // a DNS record for each, or the list IP:PORT,IP:PORT...
  std::string address = "unix:" + DefaultSocketPath().string();

  // A file that is left empty is the one that `pqsign tls init` puts in
  // `tls_dir`. A Unix socket needs none of them.
  std::string tls_dir = DefaultTlsDir();
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;

  // What the daemon's certificate must name, in place of HOST. A list of
  // different hosts needs it.
  std::string tls_server_name;

  // An OIDC token to send with each call, or a file that holds one, which wins.
  // With a token, no client certificate is used unless `tls_cert` names one.
  std::string token;
  std::string token_file;

  // With neither, a CI job's own token for this audience is fetched.
  std::string audience;

  bool HasToken() const {
    return !token.empty() || !token_file.empty() || !audience.empty();
  }

  // For each call, with all its retries.
  std::chrono::duration<double> timeout = std::chrono::seconds(30);

  std::chrono::system_clock::time_point Deadline() const {
    return std::chrono::system_clock::now() +
           std::chrono::ceil<std::chrono::microseconds>(timeout);
  }
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CONNECTION_OPTIONS_H_
