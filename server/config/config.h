// The daemon's settings. docs/configuration.md describes them.

#ifndef PQSIGN_SERVER_CONFIG_CONFIG_H_
#define PQSIGN_SERVER_CONFIG_CONFIG_H_

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "common/paths.h"
#include "server/config/host_port.h"

namespace pqsign {

struct TlsPaths {
  std::filesystem::path ca = DefaultTlsDir() / kTlsCaFile;
  std::filesystem::path cert = DefaultTlsDir() / kTlsServerCertFile;
  std::filesystem::path key = DefaultTlsDir() / kTlsServerKeyFile;
};

// All paths are absolute.
struct Config {
  std::filesystem::path data_dir = DefaultDataDir();
  std::filesystem::path seal_key_file = DefaultSealKeyFile();

  // Empty for a lone daemon, whose store is in `data_dir`.
  std::string database;
  std::filesystem::path database_password_file;
  int lease_seconds = 30;

  std::filesystem::path socket = DefaultSocketPath();
  std::optional<HostPort> listen;
  TlsPaths tls;
  std::filesystem::path policy = DefaultTlsDir() / kPolicyFile;

  // Empty for none. Otherwise the other two are set too.
  std::filesystem::path group_socket;
  std::optional<gid_t> group;
  std::string group_identity;

  std::optional<HostPort> metrics_address = HostPort{"127.0.0.1", 9704};
  std::string backend = "auto";
  bool allow_experimental = false;

  // Unless chosen, these are fitted to the limit on locked memory.
  std::optional<size_t> workers;
  std::optional<size_t> key_cache_size;

  size_t public_key_cache_size = 512;
  size_t max_pending_mib = 128;
  int drain_seconds = 20;
  int destroy_delay_seconds = 7 * 86400;

  size_t audit_segment_mib = 64;
  int audit_timeout_seconds = 3;
  bool require_sandbox = false;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CONFIG_CONFIG_H_
