#include "client/cli/key.h"

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "client/client.h"
#include "client/files.h"
#include "common/input_file.h"
#include "core/algorithm.h"
#include "formats/pki/dates.h"
#include "formats/private_key.h"
#include "formats/public_key.h"

namespace pqsign {
namespace {

std::string FormatTime(int64_t seconds) {
  return pki::FormatDate(absl::FromUnixSeconds(seconds));
}

std::string StateOf(const v1::Key& key) {
  switch (key.state()) {
    case v1::Key::STATE_ENABLED:
      return "enabled";
    case v1::Key::STATE_DISABLED:
      return "disabled";
    case v1::Key::STATE_SCHEDULED_FOR_DESTRUCTION:
      return "to be destroyed at " + FormatTime(key.destroy_time());
    case v1::Key::STATE_DESTROYED:
      return "destroyed";
    default:
      return "in an unknown state";
  }
}

std::string Describe(const v1::Key& key) {
  std::string text = absl::StrCat(key.algorithm(), ", version ", key.version());
  const auto add = [&text](bool present, std::string_view fact) {
    if (present) absl::StrAppend(&text, ", ", fact);
  };
  add(key.state() != v1::Key::STATE_ENABLED, StateOf(key));
  add(key.experimental(), "EXPERIMENTAL");
  add(key.imported(), "imported");
  add(key.allow_deterministic(), "allows deterministic");
  add(key.verify_after_sign(), "verifies after signing");
  add(key.has_context(),
      absl::StrCat("bound to context \"", key.context(), "\""));
  return Printable(text);
}

Outcome Announce(std::string_view verb, const absl::StatusOr<v1::Key>& key) {
  if (!key.ok()) return key.status();
  std::cout << verb << " key " << Printable(key->name()) << ": "
            << Describe(*key) << '\n';
  return Verdict::kSuccess;
}

// `Request` is KeyGenRequest or ImportKeyRequest.
template <typename Request>
Request RequestFor(const KeyArguments& key, std::string_view algorithm) {
  Request request;
  request.set_name(key.name);
  request.set_algorithm(algorithm);
  request.set_allow_deterministic(key.settings.allow_deterministic);
  request.set_verify_after_sign(key.settings.verify_after_sign);
  if (key.settings.context) request.set_context(*key.settings.context);
  return request;
}

Outcome Change(const ConnectionOptions& daemon, const KeyArguments& key,
               decltype(&Client::DisableKey) change) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const auto versions,
                        (client.*change)(key.name, key.version));
  for (const v1::Key& version : versions) {
    std::cout << "Version " << version.version() << " of key "
              << Printable(version.name()) << " is " << StateOf(version)
              << '\n';
  }
  return Verdict::kSuccess;
}

}  // namespace

Outcome CreateKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  return Announce("Created", client.KeyGen(RequestFor<v1::KeyGenRequest>(
                                 key, key.file.algorithm)));
}

Outcome ImportKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  ABSL_ASSIGN_OR_RETURN(const PrivateKeyFile parsed, ReadPrivateKey(key.file));
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  return Announce("Created", client.ImportKey(RequestFor<v1::ImportKeyRequest>(
                                                  key, parsed.algorithm->name),
                                              parsed.seed, parsed.expanded));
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
  absl::Status listed = client.ListKeys(
      [&](const v1::Key& key) {
        rows.emplace_back(Printable(key.name()), Describe(key));
        width = std::max(width, static_cast<int>(rows.back().first.size()));
      },
      /*omit_public_keys=*/true);
  for (const auto& [name, description] : rows) {
    std::cout << absl::StreamFormat("%-*s  %s\n", width, name, description);
  }
  if (!listed.ok()) return listed;
  return Verdict::kSuccess;
}

Outcome ListKeyVersions(const ConnectionOptions& daemon,
                        const KeyArguments& key) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_RETURN_IF_ERROR(
      client.ListKeyVersions(key.name, [](const v1::Key& version) {
        std::cout << FormatTime(version.create_time()) << "  "
                  << Describe(version) << '\n';
      }));
  return Verdict::kSuccess;
}

Outcome RotateKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  return Announce("Rotated", client.RotateKey(key.name, key.version));
}

Outcome DisableKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  return Change(daemon, key, &Client::DisableKey);
}

Outcome EnableKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  return Change(daemon, key, &Client::EnableKey);
}

Outcome DestroyKey(const ConnectionOptions& daemon, const KeyArguments& key) {
  return Change(daemon, key, &Client::DestroyKey);
}

Outcome CancelDestruction(const ConnectionOptions& daemon,
                          const KeyArguments& key) {
  return Change(daemon, key, &Client::CancelDestruction);
}

}  // namespace pqsign
