#include "client/cli/seal.h"

#include <algorithm>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/replicas.h"
#include "client/cli/secrets.h"
#include "client/client.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/envelope.h"
#include "formats/share.h"

namespace pqsign {
namespace {

using absl::BytesToHexString;

Outcome Show(const absl::StatusOr<v1::SealStatus>& status) {
  if (!status.ok()) return status.status();
  const v1::SealSettings& seal = status->settings();
  std::cout << "State: " << (status->sealed() ? "sealed" : "unsealed")
            << "\nSeal: " << Printable(seal.kind());
  if (seal.shares() > 0) {
    std::cout << ", " << seal.threshold() << " of " << seal.shares();
  }
  std::cout << "\nSeal id: " << BytesToHexString(seal.id()) << '\n';
  if (!status->shares_given().empty()) {
    std::cout << "Shares given: " << absl::StrJoin(status->shares_given(), ", ")
              << " (" << seal.threshold() - status->shares_given_size()
              << " more needed)\n";
  }
  if (!status->sealed()) {
    const std::string& id = status->recovery_key_id();
    std::cout << "Recovery key: "
              << (id.empty() ? "none" : BytesToHexString(id))
              << "\nBackup signer: "
              << BytesToHexString(status->backup_signer()) << '\n';
  }
  return Verdict::kSuccess;
}

// Fails if any replica did, saying how many of them `failure` is true of.
Outcome ShowEach(std::span<const Replica> replicas, std::string_view failure) {
  if (replicas.size() == 1) return Show(replicas.front().seal);
  std::vector<std::string> failed;
  std::string_view gap;
  for (const Replica& replica : replicas) {
    if (replica.seal.ok()) {
      std::cout << gap << "Replica: " << replica.client.address() << '\n';
      Show(replica.seal).IgnoreError();
      gap = "\n";
    } else {
      failed.push_back(replica.client.address());
      Complain(
          absl::StrCat(failed.back(), ": ", replica.seal.status().message()));
    }
  }
  if (failed.empty()) return Verdict::kSuccess;
  return absl::UnavailableError(
      absl::StrCat(failed.size(), " of ", replicas.size(), " replicas ",
                   failure, ": ", absl::StrJoin(failed, ", ")));
}

bool IsSealed(const Replica& replica) {
  return replica.seal.ok() && replica.seal->sealed();
}

bool IsUnsealed(const Replica& replica) {
  return replica.seal.ok() && !replica.seal->sealed();
}

absl::StatusOr<v1::SealStatus> GiveShare(const Replica& replica,
                                         const Share& share) {
  v1::UnsealRequest request;
  v1::UnsealRequest::Share& sent = *request.mutable_share();
  sent.set_seal_id(AsText(share.set.id));
  sent.set_number(share.point.x);
  ABSL_ASSIGN_OR_RETURN(
      *sent.mutable_value(),
      Envelop(replica.seal->transport_key(), kShareLabel, share.point.y));
  return replica.client.Unseal(request);
}

// Every sealed replica gets every share. One that was away or has restarted may
// lack a share that the others hold, so their refusal of it is no failure.
absl::Status GiveShares(const SealSource& source, std::span<Replica> replicas) {
  ABSL_RETURN_IF_ERROR(source.CheckKind(kSharesSeal));
  ABSL_ASSIGN_OR_RETURN(
      const Shares shares,
      ReadShares(source.shares, ShareSet::Purpose::kSeal, /*quorum=*/false));
  for (const Share& share : shares) {
    for (Replica& replica : replicas) {
      if (!IsSealed(replica)) continue;
      const absl::StatusOr<v1::SealStatus> answer = GiveShare(replica, share);
      if (replicas.size() == 1 || !absl::IsAlreadyExists(answer.status())) {
        replica.seal = answer;
      }
    }
  }
  return absl::OkStatus();
}

absl::Status GiveSealKey(const SealSource& source, const v1::SealSettings& seal,
                         std::span<Replica> replicas) {
  HeldKey key;
  ABSL_RETURN_IF_ERROR(ReadSealKey(source, seal.kind(), seal.id(), key.bytes));
  for (Replica& replica : replicas) {
    if (!IsSealed(replica)) continue;
    v1::UnsealRequest request;
    ABSL_ASSIGN_OR_RETURN(
        *request.mutable_seal_key(),
        Envelop(replica.seal->transport_key(), kSealKeyLabel, key.bytes));
    replica.seal = replica.client.Unseal(request);
  }
  return absl::OkStatus();
}

// Makes the new seal key and, unless it is a passphrase's, puts it on disk. So
// whatever becomes of the request or its reply, the user can open the store.
absl::Status MakeSeal(const SealArguments& arguments, v1::SealSettings& seal,
                      CustodySecret key) {
  ShareSet set;
  FillRandom(set.id);
  seal.set_id(AsText(set.id));
  if (arguments.to_passphrase || !arguments.to_passphrase_file.empty()) {
    seal.set_kind(kPassphraseSeal);
    return ReadNewPassphrase(arguments.to_passphrase_file, seal.id(), key);
  }
  FillRandom(key);
  if (!arguments.to_key_file.empty()) {
    seal.set_kind(kKeyFileSeal);
    return WriteSealKeyFile(arguments.to_key_file, key);
  }
  ABSL_RETURN_IF_ERROR(CheckSplit(arguments.threshold, arguments.count));
  seal.set_kind(kSharesSeal);
  seal.set_threshold(arguments.threshold);
  seal.set_shares(arguments.count);
  set.threshold = arguments.threshold;
  return WriteShares(arguments.share_folder, Split(set, key, arguments.count));
}

}  // namespace

absl::StatusOr<std::string> EnvelopSealKey(const SealSource& source,
                                           const v1::SealStatus& status) {
  HeldKey key;
  ABSL_RETURN_IF_ERROR(ReadSealKey(source, status.settings().kind(),
                                   status.settings().id(), key.bytes));
  return Envelop(status.transport_key(), kSealKeyLabel, key.bytes);
}

absl::StatusOr<v1::SealStatus> RequireUnsealed(
    absl::StatusOr<v1::SealStatus> status) {
  if (!status.ok() || !status->sealed()) return status;
  return absl::UnavailableError(
      "the daemon is sealed: run `pqsign unseal` first");
}

Outcome ShowSeal(const ConnectionOptions& daemon) {
  ABSL_ASSIGN_OR_RETURN(const auto replicas, AskReplicas(daemon));
  return ShowEach(replicas, "gave no status");
}

Outcome SealNow(const ConnectionOptions& daemon) {
  ABSL_ASSIGN_OR_RETURN(const auto replicas,
                        AskReplicas(daemon, &Client::Seal));
  return ShowEach(replicas, "did not confirm the seal");
}

Outcome Unseal(const ConnectionOptions& daemon,
               const SealArguments& arguments) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  ABSL_ASSIGN_OR_RETURN(std::vector<Replica> replicas, AskReplicas(daemon));
  const auto sealed = std::ranges::find_if(replicas, IsSealed);
  if (sealed != replicas.end()) {
    const v1::SealSettings seal = sealed->seal->settings();
    ABSL_RETURN_IF_ERROR(seal.kind() == kSharesSeal
                             ? GiveShares(arguments.current, replicas)
                             : GiveSealKey(arguments.current, seal, replicas));
  } else if (std::ranges::any_of(replicas, IsUnsealed)) {
    ABSL_RETURN_IF_ERROR(arguments.current.CheckReadable());
    Complain("already unsealed, so no secret was checked");
  }
  return ShowEach(replicas, "could not be unsealed");
}

Outcome ChangeSeal(const ConnectionOptions& daemon,
                   const SealArguments& arguments) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const v1::SealStatus old,
                        RequireUnsealed(client.GetSeal()));
  v1::ChangeSealRequest request;
  ABSL_ASSIGN_OR_RETURN(*request.mutable_seal_key(),
                        EnvelopSealKey(arguments.current, old));
  HeldKey key;
  ABSL_RETURN_IF_ERROR(
      MakeSeal(arguments, *request.mutable_settings(), key.bytes));
  ABSL_ASSIGN_OR_RETURN(
      *request.mutable_new_seal_key(),
      Envelop(old.transport_key(), kNewSealKeyLabel, key.bytes));
  ABSL_ASSIGN_OR_RETURN(
      const v1::SealStatus changed, client.ChangeSeal(request),
      _ << "keep both the old secret and the new until `pqsign seal status` "
           "shows which is in force. The new seal's id is "
        << BytesToHexString(request.settings().id()));
  if (!arguments.share_folder.empty()) {
    std::cout << "Give each file in " << Printable(arguments.share_folder)
              << " to its holder, and then remove the folder.\n";
  } else if (!arguments.to_key_file.empty()) {
    std::cout << "From now on, start pqsignd with --seal-key-file "
              << Printable(arguments.to_key_file) << '\n';
  }
  std::cout << "The old secret still opens older copies of the data folder. "
               "Destroy it once the new one has unsealed the daemon, unless "
               "another store uses it: stores share the default seal.key.\n";
  return Show(changed);
}

}  // namespace pqsign
