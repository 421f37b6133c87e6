#include "server/config/flags.h"

#include <grp.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

#include "CLI/CLI.hpp"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/command_line.h"
#include "common/input_file.h"
#include "common/paths.h"
#include "common/version.h"
#include "common/yaml_documents.h"
#include "server/config/config.h"
#include "server/config/host_port.h"
#include "server/system/files.h"
#include "yaml-cpp/yaml.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

CLI::Option* AddPath(CLI::App& app, const std::string& flag, fs::path& path,
                     const std::string& help) {
  const auto set = [flag, &path](const std::string& text) {
    // No shell has expanded a ~ that comes from the file or after an = sign.
    if (text.empty() || text.starts_with('~')) {
      throw CLI::ValidationError(flag,
                                 "a path cannot be empty or start with ~");
    }
    path = fs::absolute(text);
  };
  return app.add_option_function<std::string>(flag, set, help)
      ->type_name("PATH")
      ->default_str(path.string());
}

void AddAddress(CLI::App& app, const std::string& flag,
                std::optional<HostPort>& address, const std::string& help) {
  const auto set = [flag, &address](const std::string& text) {
    address = HostPort::Parse(text);
    if (address || text == "off") return;
    throw CLI::ValidationError(
        flag, absl::StrCat("\"", absl::CHexEscape(text),
                           "\" is neither HOST:PORT, such as 127.0.0.1:8443 or "
                           "[::]:8443, nor \"off\""));
  };
  app.add_option_function<std::string>(flag, set, help)
      ->type_name("HOST:PORT")
      ->default_str(address ? address->ToString() : "off");
}

void AddNumber(CLI::App& app, const std::string& flag, auto& number, int least,
               int most, const std::string& help) {
  app.add_option(flag, number, help)
      ->type_name("N")
      ->capture_default_str()
      ->transform(WholeNumber(least, most));
}

void AddGroupSocket(CLI::App& app, Config& config) {
  AddPath(app, "--group-socket", config.group_socket,
          "A second socket, open to --group and governed by the policy");
  const auto set = [&config](const std::string& name) {
    const group* found = getgrnam(name.c_str());
    gid_t id = found == nullptr ? 0 : found->gr_gid;
    if (found == nullptr && !absl::SimpleAtoi(name, &id)) {
      throw CLI::ValidationError(
          "--group",
          absl::StrCat("there is no group \"", absl::CHexEscape(name), "\""));
    }
    config.group = id;
  };
  app.add_option_function<std::string>("--group", set, "That socket's group")
      ->type_name("NAME|GID");
  app.add_option("--group-identity", config.group_identity,
                 "What the policy calls its callers")
      ->type_name("NAME");
}

absl::Status CheckGroupSocket(const Config& config) {
  const bool wanted = !config.group_socket.empty();
  if (config.group.has_value() != wanted ||
      config.group_identity.empty() == wanted) {
    return absl::InvalidArgumentError(
        "--group-socket, --group and --group-identity go together");
  }
  // gRPC would replace the first socket with the second.
  std::error_code ignored;
  if (wanted && fs::weakly_canonical(config.group_socket, ignored) ==
                    fs::weakly_canonical(config.socket, ignored)) {
    return absl::InvalidArgumentError("--group-socket must not be --socket");
  }
  return absl::OkStatus();
}

void AddDatabase(CLI::App& app, Config& config) {
  // An unset variable in a script must not make a lone daemon with a new store.
  const auto set = [&config](const std::string& text) {
    if (absl::StripAsciiWhitespace(text).empty()) {
      throw CLI::ValidationError("--database", "it cannot be empty");
    }
    config.database = absl::StripAsciiWhitespace(text);
  };
  app.add_option_function<std::string>(
         "--database", set, "Be a replica, with the keys in this PostgreSQL")
      ->type_name("CONNINFO");
  AddPath(app, "--database-password-file", config.database_password_file,
          "Holds the password for --database");
  AddNumber(app, "--lease-seconds", config.lease_seconds, 1, 3600,
            "How long a replica goes on signing without its database");
}

void AddSettings(CLI::App& app, Config& config) {
  AddPath(app, "--data-dir", config.data_dir,
          "The folder of the audit log, and of the sealed keys");
  AddPath(app, "--seal-key-file", config.seal_key_file,
          "The key that seals them; made along with a new store");
  AddDatabase(app, config);
  AddPath(app, "--socket", config.socket,
          "The Unix socket, which only its owner can open");
  AddAddress(
      app, "--listen", config.listen,
      "Also serve over TCP, with TLS, to the callers that the policy names");
  AddPath(app, "--tls-ca", config.tls.ca,
          "The certificate authorities whose clients may call");
  AddPath(app, "--tls-cert", config.tls.cert, "The server's certificate chain");
  AddPath(app, "--tls-key", config.tls.key, "The server's TLS key");
  AddPath(app, "--policy", config.policy,
          "What callers other than the socket's owner may do");
  AddGroupSocket(app, config);
  AddAddress(app, "--metrics-address", config.metrics_address,
             "Serve /metrics over plain HTTP, or \"off\"");
  app.add_option("--backend", config.backend, "auto, portable, avx2 or avx512")
      ->type_name("NAME")
      ->capture_default_str();
  app.add_flag("--allow-experimental", config.allow_experimental,
               "Allow experimental algorithms, which are for study only");
  AddNumber(app, "--workers", config.workers, 1, 1024,
            "Signing threads; by default one a CPU, if locked memory allows");
  AddNumber(
      app, "--key-cache-size", config.key_cache_size, 1, 1'000'000,
      "Keys kept ready to sign; by default 1024, if locked memory allows");
  AddNumber(app, "--public-key-cache-size", config.public_key_cache_size, 1,
            1'000'000, "Callers' public keys kept ready to verify");
  AddNumber(app, "--max-pending-mib", config.max_pending_mib, 32, 65536,
            "Memory for calls in progress, in each of the two lanes");
  AddNumber(app, "--drain-seconds", config.drain_seconds, 0, 3600,
            "How long calls may take to finish after SIGTERM");
  AddNumber(app, "--audit-segment-mib", config.audit_segment_mib, 1, 65536,
            "The size at which a file of the audit log is closed");
  AddNumber(app, "--audit-timeout-seconds", config.audit_timeout_seconds, 1,
            3600, "How long the audit log's disk may take before calls fail");
  app.add_flag("--require-sandbox", config.require_sandbox,
               "Refuse to start on a system without seccomp or Landlock");
  AddNumber(app, "--destroy-delay-seconds", config.destroy_delay_seconds, 0,
            366 * 86400, "How long a key's destruction can be cancelled");
}

// Gives each setting to the flag of the same name, unless that flag was used.
// Throws YAML::Exception, which carries the place.
void ApplySettings(CLI::App& app, const YAML::Node& settings,
                   std::set<std::string>& seen) {
  if (!settings.IsMap() && !settings.IsNull()) {
    throw YAML::Exception(settings.Mark(),
                          "expected lines of the form \"name: value\"");
  }
  for (const auto& setting : settings) {
    const std::string name = setting.first.Scalar();
    const auto error = [&](std::string_view problem) {
      return YAML::Exception(
          setting.first.Mark(),
          absl::StrCat("\"", absl::CHexEscape(name), "\" ", problem));
    };
    CLI::Option* flag = app.get_option_no_throw("--" + name);
    if (flag == nullptr || !flag->get_configurable()) {
      throw error("is not a setting. The names are those in pqsignd --help");
    }
    if (!seen.insert(name).second) throw error("is set twice");
    if (!setting.second.IsScalar()) throw error("needs one value");
    if (flag->count() > 0) continue;
    try {
      flag->add_result(Shielded(setting.second.Scalar()))->run_callback();
    } catch (const CLI::Error& cause) {
      throw error(absl::StrCat("has a bad value. ", cause.what()));
    }
  }
}

absl::Status ApplyFile(CLI::App& app, const fs::path& path) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  const std::string text(file.begin(), file.end());
  const auto refuse = [&](const YAML::Exception& error, std::string_view kind) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(), ", line ", error.mark.line + 1, ": ", kind, error.msg));
  };
  try {
    std::set<std::string> seen;
    for (const YAML::Node& document : LoadYamlDocuments(text)) {
      ApplySettings(app, document, seen);
    }
  } catch (const YAML::ParserException& error) {
    return refuse(error, "this is not valid YAML: ");
  } catch (const YAML::Exception& error) {
    return refuse(error, "");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<Config>> ParseFlags(int argc,
                                                 const char* const* argv) {
  CLI::App app("Signs with ML-DSA keys that never leave it.", "pqsignd");
  app.set_version_flag("--version", absl::StrCat("pqsignd ", kVersion));
  fs::path file = DefaultConfigDir() / "pqsignd.yaml";
  const CLI::Option* file_flag =
      AddPath(app, "--config", file,
              "A YAML file of these settings, named without the leading dashes")
          ->configurable(false);
  Config config;
  AddSettings(app, config);
  try {
    ParseAsTyped(app, argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return std::nullopt;
  } catch (const CLI::Error& error) {
    return absl::InvalidArgumentError(
        absl::StrCat(error.what(), ". See pqsignd --help"));
  }
  if (file_flag->count() > 0 || Exists(file)) {
    ABSL_RETURN_IF_ERROR(ApplyFile(app, file));
  }
  ABSL_RETURN_IF_ERROR(CheckGroupSocket(config));
  if (config.database.empty() && !config.database_password_file.empty()) {
    return absl::InvalidArgumentError(
        "--database-password-file needs --database");
  }
  return config;
}

}  // namespace pqsign
