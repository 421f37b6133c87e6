// Where pqsign keeps its files by default, by the XDG Base Directory
// Specification. The daemon and the CLI both read them here, so they agree.

#ifndef PQSIGN_COMMON_PATHS_H_
#define PQSIGN_COMMON_PATHS_H_

#include <filesystem>
#include <string_view>

namespace pqsign {

// The files that `pqsign tls init` writes into a TLS folder.
inline constexpr std::string_view kTlsCaFile = "ca.pem";
inline constexpr std::string_view kTlsServerCertFile = "server.pem";
inline constexpr std::string_view kTlsServerKeyFile = "server-key.pem";
inline constexpr std::string_view kTlsClientCertFile = "client.pem";
inline constexpr std::string_view kTlsClientKeyFile = "client-key.pem";
inline constexpr std::string_view kPolicyFile = "policy.yaml";

// $XDG_CONFIG_HOME/pqsign, or ~/.config/pqsign.
std::filesystem::path DefaultConfigDir();

// $XDG_DATA_HOME/pqsign, or ~/.local/share/pqsign.
std::filesystem::path DefaultDataDir();

// seal.key in the configuration folder, and so never in the data folder.
std::filesystem::path DefaultSealKeyFile();

// tls in the configuration folder.
std::filesystem::path DefaultTlsDir();

// pqsign/pqsignd.sock under $XDG_RUNTIME_DIR. Without that variable, it is
// under $XDG_STATE_HOME or ~/.local/state: never in a folder that others share.
std::filesystem::path DefaultSocketPath();

}  // namespace pqsign

#endif  // PQSIGN_COMMON_PATHS_H_
