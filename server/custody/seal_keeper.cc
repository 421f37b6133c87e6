#include "server/custody/seal_keeper.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/shamir.h"
#include "openssl/mem.h"
#include "server/custody/backup_format.h"
#include "server/custody/seal_state.h"
#include "server/keys/root_key.h"
#include "server/keys/seal.h"
#include "server/keys/seal_info.h"
#include "server/keys/seal_record.h"
#include "server/memory/plan.h"
#include "server/memory/stack_secret.h"

namespace pqsign {
namespace {

static_assert(kMaxShares * sizeof(shamir::Point) <= MemoryPlan::kSlotSize);

using StackKey = StackSecret<kSealingKeySize>;

absl::Status WrongSecret(const SealInfo& seal) {
  return absl::PermissionDeniedError(
      seal.kind == kSharesSeal
          ? "the shares do not open the seal: one at least is false. Give "
            "them all again"
          : absl::StrCat(
                "the ",
                seal.kind == kPassphraseSeal ? "passphrase" : "seal key",
                " is wrong"));
}

absl::Status CheckNewSeal(const SealInfo& seal) {
  if (seal.id.size() != kCustodyIdSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("a seal's id must have ", kCustodyIdSize, " bytes"));
  }
  if (seal.kind == kSharesSeal) return CheckSplit(seal.threshold, seal.shares);
  if (seal.kind != kKeyFileSeal && seal.kind != kPassphraseSeal) {
    return absl::InvalidArgumentError(
        "a seal's kind must be key-file, passphrase or shares");
  }
  if (seal.threshold == 0 && seal.shares == 0) return absl::OkStatus();
  return absl::InvalidArgumentError("only a seal of shares has a threshold");
}

absl::Status CheckShare(const ShareSpec& share, const SealInfo& seal,
                        std::span<const shamir::Point> given) {
  if (seal.kind != kSharesSeal) {
    return absl::InvalidArgumentError("this store's seal has no shares");
  }
  if (share.seal_id != seal.id) {
    return absl::InvalidArgumentError(
        absl::StrCat("the share is of another seal: this store's is ",
                     absl::BytesToHexString(seal.id)));
  }
  // The seal's own numbers are not authenticated until it opens.
  if (share.number < 1 || share.number > std::min(seal.shares, kMaxShares)) {
    return absl::InvalidArgumentError(
        absl::StrCat("this seal has no share ", share.number));
  }
  if (std::ranges::count(given, share.number, &shamir::Point::x) != 0) {
    return absl::AlreadyExistsError(
        absl::StrCat("share ", share.number, " has been given already"));
  }
  return absl::OkStatus();
}

}  // namespace

SealKeeper::SealKeeper(DataFolder& folder, TransportKey& transport,
                       LockedMemory& memory)
    : folder_(folder),
      root_(folder.root()),
      transport_(transport),
      share_slot_(memory.TakeSlot()) {}

absl::StatusOr<SealState> SealKeeper::Describe() {
  ABSL_ASSIGN_OR_RETURN(const SealRecord record, CurrentSeal());
  SealState state;
  state.seal = record.seal;
  state.transport_key = transport_.PublicKey();
  for (const shamir::Point& point : Points(shares_given_)) {
    state.shares_given.push_back(point.x);
  }
  const absl::StatusOr<RootKey::Hold> hold = root_.Use();
  state.sealed = !hold.ok();
  if (state.sealed) return state;
  // A damaged recovery key counts as none, so that it can be replaced.
  const std::string recovery_key =
      record.OpenRecoveryKey(root_.key()).value_or("");
  if (!recovery_key.empty()) {
    state.recovery_key_id = RecoveryKeyId(AsBytes(recovery_key));
  }
  state.backup_signer =
      Fingerprint(BackupSigner(root_.key()).verifying_key().encoded());
  return state;
}

absl::Status SealKeeper::Unseal(std::string_view seal_key) {
  StackKey key;
  ABSL_RETURN_IF_ERROR(transport_.Open(kSealKeyLabel, seal_key, key.bytes()));
  return UnsealWith(key.bytes());
}

absl::Status SealKeeper::AddShare(const ShareSpec& share) {
  ABSL_ASSIGN_OR_RETURN(const SealRecord record, CurrentSeal());
  ABSL_RETURN_IF_ERROR(CheckShare(share, record.seal, Points(shares_given_)));
  if (!root_.sealed()) return absl::OkStatus();
  if (shares_given_ == 0) {
    ABSL_RETURN_IF_ERROR(folder_.store().IgnorePastSealings());
  }
  shamir::Point& point = Points(shares_given_ + 1).back();
  ABSL_RETURN_IF_ERROR(transport_.Open(kShareLabel, share.value, point.y));
  point.x = static_cast<uint8_t>(share.number);
  if (std::cmp_less(++shares_given_, record.seal.threshold)) {
    return absl::OkStatus();
  }
  StackKey key;
  shamir::Interpolate(Points(shares_given_), key.bytes());
  ForgetShares();
  return UnsealWith(key.bytes());
}

void SealKeeper::Seal() {
  root_.Seal();
  ForgetShares();
  transport_.Discard();
  LOG(INFO) << "Sealed";
}

absl::Status SealKeeper::SealAllReplicas() {
  Seal();
  const absl::Status told = folder_.store().SealOtherReplicas();
  if (told.ok()) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "this replica is sealed, but the others may not be: ", told.message()));
}

void SealKeeper::ObeySealing() {
  // An unsealing that has only just begun still needs the transport key.
  if (root_.sealed()) {
    ForgetShares();
  } else {
    Seal();
  }
}

absl::Status SealKeeper::Change(std::string_view seal_key, const SealInfo& seal,
                                std::string_view new_seal_key) {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold hold, root_.Use());
  ABSL_RETURN_IF_ERROR(CheckNewSeal(seal));
  ABSL_RETURN_IF_ERROR(
      folder_.store().UpdateSeal([&]() -> absl::StatusOr<SealRecord> {
        ABSL_ASSIGN_OR_RETURN(SealRecord record, Authorize(seal_key));
        if (seal.id == record.seal.id) {
          return absl::InvalidArgumentError("a new seal needs a new id");
        }
        StackKey key;
        ABSL_RETURN_IF_ERROR(
            transport_.Open(kNewSealKeyLabel, new_seal_key, key.bytes()));
        record.seal = seal;
        record.SealRootKey(key.bytes(), root_.key());
        return record;
      }));
  LOG(INFO) << "The seal is now " << absl::BytesToHexString(seal.id) << " ("
            << seal.kind << ")";
  return absl::OkStatus();
}

absl::Status SealKeeper::SetRecoveryKey(std::string_view seal_key,
                                        std::string_view public_key) {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold hold, root_.Use());
  ABSL_RETURN_IF_ERROR(
      EncapsulationKey::Parse(CustodyKem(), AsBytes(public_key)).status());
  return folder_.store().UpdateSeal([&]() -> absl::StatusOr<SealRecord> {
    ABSL_ASSIGN_OR_RETURN(SealRecord record, Authorize(seal_key));
    record.SealRecoveryKey(root_.key(), public_key);
    return record;
  });
}

absl::StatusOr<SealRecord> SealKeeper::Authorize(std::string_view seal_key) {
  StackKey key;
  ABSL_RETURN_IF_ERROR(transport_.Open(kSealKeyLabel, seal_key, key.bytes()));
  ABSL_ASSIGN_OR_RETURN(SealRecord record, folder_.store().ReadSeal());
  StackKey root_key;
  if (!record.OpenRootKey(key.bytes(), root_key.bytes())) {
    return WrongSecret(record.seal);
  }
  // Whoever can write the store can put a seal of their own in it.
  if (CRYPTO_memcmp(root_key.bytes().data(), root_.key().data(),
                    kSealingKeySize) != 0) {
    return absl::DataLossError(
        "the stored seal holds another root key than this daemon's: it was "
        "replaced or tampered with");
  }
  return record;
}

absl::Status SealKeeper::UnsealWith(SealingKey seal_key) {
  ABSL_ASSIGN_OR_RETURN(const SealRecord record, folder_.store().ReadSeal());
  StackKey root_key;
  if (!record.OpenRootKey(seal_key, root_key.bytes())) {
    return WrongSecret(record.seal);
  }
  ForgetShares();
  if (root_.sealed()) {
    ABSL_RETURN_IF_ERROR(folder_.store().IgnorePastSealings());
  }
  ABSL_RETURN_IF_ERROR(root_.Unseal(root_key.bytes()));
  LOG(INFO) << "Unsealed";
  return absl::OkStatus();
}

absl::StatusOr<SealRecord> SealKeeper::CurrentSeal() {
  ABSL_ASSIGN_OR_RETURN(SealRecord record, folder_.store().ReadSeal());
  if (std::exchange(shares_seal_id_, record.seal.id) != record.seal.id) {
    ForgetShares();
  }
  return record;
}

std::span<shamir::Point> SealKeeper::Points(size_t count) const {
  return {reinterpret_cast<shamir::Point*>(share_slot_.bytes().data()), count};
}

void SealKeeper::ForgetShares() {
  Wipe(share_slot_.bytes());
  shares_given_ = 0;
}

}  // namespace pqsign
