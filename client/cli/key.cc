#include "client/cli/key.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "client/client.h"
#include "client/files.h"
#include "common/input_file.h"
#include "core/algorithm.h"
#include "core/secret.h"
#include "formats/private_key.h"
#include "formats/public_key.h"

namespace pqsign {
namespace {

std::string Describe(const v1::Key& key) {
  return Printable(absl::StrFormat(
      "%s, version %d%s%s%s", key.algorithm(), key.version(),
      key.experimental() ? ", EXPERIMENTAL" : "",
      key.imported() ? ", imported" : "",
      key.allow_deterministic() ? ", allows deterministic" : ""));
}

Outcome Announce(const absl::StatusOr<v1::Key>& key) {
  if (!key.ok()) return key.status();
  std::cout << "Created key " << Printable(key->name()) << ": "
            << Describe(*key) << '\n';
  return Verdict::kSuccess;
}

}  // namespace

Outcome CreateKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  v1::KeyGenRequest request;
  request.set_name(key.name);
  request.set_algorithm(key.file.algorithm);
  request.set_allow_deterministic(key.allow_deterministic);
  return Announce(client.KeyGen(request));
}

Outcome ImportKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  ABSL_ASSIGN_OR_RETURN(const PrivateKeyFile parsed, ReadPrivateKey(key.file));
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));

  v1::ImportKeyRequest request;
  const absl::Cleanup wiper = [&request] {
    Wipe(AsMutableBytes(*request.mutable_seed()));
    Wipe(AsMutableBytes(*request.mutable_private_key()));
  };
  request.set_name(key.name);
  request.set_algorithm(parsed.algorithm->name);
  request.set_allow_deterministic(key.allow_deterministic);
  request.set_seed(AsText(parsed.seed));
  request.set_private_key(AsText(parsed.expanded));
  return Announce(client.ImportKey(request));
}

Outcome PrintPublicKey(const ConnectionOptions& daemon,
                       const KeyArguments& key) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const v1::Key found,
                        client.GetKey(key.name, key.version));
  if (key.file.raw) {
    const std::string output(kStandardStream);
    ABSL_RETURN_IF_ERROR(CheckBinaryOutput(output));
    ABSL_RETURN_IF_ERROR(ReplaceFile(output, AsBytes(found.public_key())));
    return Verdict::kSuccess;
  }
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        FindAlgorithm(found.algorithm()));
  if (algorithm->oid.empty()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s has no standard OID, and so no PEM form: use --raw",
                        algorithm->name));
  }
  std::cout << PublicKeyToPem(*algorithm, AsBytes(found.public_key()));
  return Verdict::kSuccess;
}

Outcome ListKeys(const ConnectionOptions& daemon) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  std::vector<std::pair<std::string, std::string>> rows;
  int width = 0;
  const absl::Status listed = client.ListKeys([&](const v1::Key& key) {
    rows.emplace_back(Printable(key.name()), Describe(key));
    width = std::max(width, static_cast<int>(rows.back().first.size()));
  });
  for (const auto& [name, description] : rows) {
    std::cout << absl::StreamFormat("%-*s  %s\n", width, name, description);
  }
  if (!listed.ok()) return listed;
  return Verdict::kSuccess;
}

}  // namespace pqsign
