#include "client/cli/tls.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/tls_certificates.h"
#include "client/files.h"
#include "common/paths.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStarterPolicy =
    R"(# Who may do what over the network. Whatever no rule grants is denied.
# pqsignd reloads this file when it changes. `pqsign policy check` tests it.
rules:
  # The holder of client.pem. Narrow this before you make a key that matters.
  - name: first-client
    certificate:
      common-name: pqsign client
    keys: ["*"]
    allow: [create, sign, sign-mu, verify, decapsulate]
)";

struct NewFile {
  std::string_view name;
  ByteView contents;
  mode_t mode;
};

absl::Status CreatePrivateFolders(const fs::path& dir) {
  std::error_code error;
  const mode_t usual = umask(0077);
  fs::create_directories(dir, error);
  umask(usual);
  return absl::ErrnoToStatus(error.value(), dir.string());
}

absl::Status CreateAllOrNone(const fs::path& dir,
                             std::span<const NewFile> files) {
  std::vector<fs::path> created;
  for (const NewFile& file : files) {
    absl::Status status = CreateFile(dir / file.name, file.contents, file.mode);
    if (status.ok()) {
      created.push_back(dir / file.name);
      continue;
    }
    for (const fs::path& path : created) unlink(path.c_str());
    if (!absl::IsAlreadyExists(status)) return status;
    return absl::AlreadyExistsError(absl::StrCat(
        status.message(), ", and is never overwritten: name another folder"));
  }
  return absl::OkStatus();
}

}  // namespace

Outcome InitTls(const TlsArguments& arguments) {
  std::vector<std::string> hosts = {"localhost", "127.0.0.1", "::1"};
  for (const std::string& host : arguments.hosts) {
    if (std::ranges::find(hosts, host) == hosts.end()) hosts.push_back(host);
  }
  ABSL_ASSIGN_OR_RETURN(const TlsCertificates made,
                        MakeTlsCertificates(hosts, arguments.days));
  const NewFile files[] = {
      {kTlsCaFile, made.ca, 0644},
      {kTlsServerCertFile, made.server.certificate, 0644},
      {kTlsServerKeyFile, made.server.private_key, 0600},
      {kTlsClientCertFile, made.client.certificate, 0644},
      {kTlsClientKeyFile, made.client.private_key, 0600},
      {kPolicyFile, AsBytes(kStarterPolicy), 0644},
  };
  ABSL_RETURN_IF_ERROR(CreatePrivateFolders(arguments.dir));
  ABSL_RETURN_IF_ERROR(CreateAllOrNone(arguments.dir, files));
  std::cout << "Wrote certificates to " << Printable(arguments.dir) << " for "
            << absl::StrJoin(hosts, ", ") << ". They expire in "
            << arguments.days << " days.\nA client needs " << kTlsCaFile << ", "
            << kTlsClientCertFile << " and " << kTlsClientKeyFile << ". "
            << kPolicyFile << " lets it make and use any key.\n";
  return Verdict::kSuccess;
}

}  // namespace pqsign
