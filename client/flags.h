// The parts of a command line that the client programs share. CLI11 is slow to
// compile, so only their main files include this.

#ifndef PQSIGN_CLIENT_FLAGS_H_
#define PQSIGN_CLIENT_FLAGS_H_

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/connection_options.h"
#include "common/command_line.h"
#include "common/version.h"

namespace pqsign {

// For names. Protocol buffers would refuse bad UTF-8 without saying where.
inline CLI::Validator Ascii() {
  return {[](const std::string& text) {
            return std::ranges::all_of(text, absl::ascii_isascii)
                       ? ""
                       : "must be ASCII";
          },
          ""};
}

// For fractions. Unlike CLI::Range, it refuses "nan".
inline CLI::Validator Between(double least, double most) {
  return {[=](const std::string& text) {
            double value = 0;
            return absl::SimpleAtod(text, &value) && value >= least &&
                           value <= most
                       ? ""
                       : absl::StrCat("must be a number from ", least, " to ",
                                      static_cast<int64_t>(most));
          },
          ""};
}

inline CLI::Option* AddSecondsFlag(CLI::App& app, const std::string& name,
                                   std::chrono::duration<double>& value,
                                   double least, const std::string& help) {
  constexpr double kDay = 86400;
  // Not with Option::check, under which a bad environment variable is ignored.
  const auto set = [name, least, &value](double seconds) {
    const std::string error = Between(least, kDay)(absl::StrCat(seconds));
    if (!error.empty()) throw CLI::ValidationError(name, error);
    value = std::chrono::duration<double>(seconds);
  };
  return app.add_option_function<double>(name, set, help)
      ->type_name("SECONDS")
      ->default_str(absl::StrCat(value.count()));
}

inline void AddConnectionFlags(CLI::App& app, ConnectionOptions& options) {
  const std::string group = "Connection";
  const auto add = [&](const char* name, const char* variable, const char* type,
                       std::string& value, const char* help) {
    app.add_option(name, value, help)
        ->envname(variable)
        ->type_name(type)
        ->capture_default_str()
        ->group(group);
  };
  add("--address", "PQSIGN_ADDRESS", "ADDRESS", options.address,
      "unix:PATH, HOST:PORT with TLS, or replicas as IP:PORT,IP:PORT");
  add("--tls-dir", "PQSIGN_TLS_DIR", "DIR", options.tls_dir,
      "Holds ca.pem, client.pem and client-key.pem");
  add("--tls-ca", "PQSIGN_TLS_CA", "FILE", options.tls_ca,
      "The authority behind the daemon's certificate, in place of ca.pem");
  add("--tls-cert", "PQSIGN_TLS_CERT", "FILE", options.tls_cert,
      "This client's certificate, in place of client.pem");
  add("--tls-key", "PQSIGN_TLS_KEY", "FILE", options.tls_key,
      "This client's private key, in place of client-key.pem");
  add("--tls-server-name", "PQSIGN_TLS_SERVER_NAME", "NAME",
      options.tls_server_name,
      "What the daemon's certificate must name, in place of HOST");
  add("--token-file", "PQSIGN_TOKEN_FILE", "FILE", options.token_file,
      "An OIDC token to call with; PQSIGN_TOKEN can hold the token itself");
  add("--audience", "PQSIGN_AUDIENCE", "TEXT", options.audience,
      "With no other token, get the CI job's own for this audience");
  // It has no flag, since any user can read a command line.
  if (const char* token = std::getenv("PQSIGN_TOKEN")) options.token = token;
  AddSecondsFlag(app, "--timeout", options.timeout, 0.001, "For each call")
      ->envname("PQSIGN_TIMEOUT")
      ->group(group);
}

// How many words of the command line named commands.
// NOLINTNEXTLINE(misc-no-recursion): likewise.
inline int CommandDepth(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return chosen.empty() ? 0 : 1 + CommandDepth(*chosen.front());
}

// Returns false if it has answered --help or --version, and no more is to do.
inline absl::StatusOr<bool> ParseFlags(CLI::App& app, int argc, char** argv) {
  const CLI::Option* version = app.add_flag("--version", "Print the version");
  try {
    ParseAsTyped(app, argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    // Or a file named -h would make `verify *` exit with 0.
    if (argc > CommandDepth(app) + 2) {
      return absl::InvalidArgumentError(
          "--help was given, so the other arguments were not acted on");
    }
    return false;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(
        absl::StrCat(absl::StripPrefix(error.what(), app.get_name() + ": "),
                     " (see --help)"));
  }
  if (version->count() == 0) return true;
  // Or `verify --version` would exit with 0, having verified nothing.
  if (argc > 2) {
    return absl::InvalidArgumentError("--version takes no other arguments");
  }
  std::cout << app.get_name() << ' ' << kVersion << '\n';
  return false;
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_FLAGS_H_
