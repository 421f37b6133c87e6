#include "client/cli/secrets.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/files.h"
#include "client/program.h"
#include "common/input_file.h"
#include "common/paths.h"
#include "common/text.h"
#include "common/wiped_bytes.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/seal_key.h"
#include "formats/share.h"
#include "openssl/evp.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMinPassphraseSize = 12;

// scrypt's N and r take 128 MiB. They are part of the store's format.
constexpr uint64_t kScryptCost = uint64_t{1} << 17;
constexpr uint64_t kScryptBlockSize = 8;
constexpr size_t kScryptMemoryLimit = size_t{256} << 20;

absl::StatusOr<WipedBytes> Ask(const std::string& what, std::string_view flag) {
  // Without a terminal, getpass reads standard input.
  char* line = getpass(absl::StrCat(what, ": ").c_str());
  if (line == nullptr || *line == '\0') {
    return absl::InvalidArgumentError(
        absl::StrCat("nothing was typed. To read a file, give ", flag));
  }
  const MutableByteView typed(reinterpret_cast<uint8_t*>(line),
                              std::strlen(line));
  WipedBytes answer(typed.begin(), typed.end());
  Wipe(typed);
  return answer;
}

// Drops only what an editor adds: a byte order mark, and line ends around it.
absl::StatusOr<std::string_view> PassphraseIn(ByteView file) {
  std::string_view text = WithoutBom(AsText(file));
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  if (text.empty() ||
      text.find_first_of({"\r\n\0", 3}) != std::string_view::npos) {
    return absl::InvalidArgumentError(
        "a passphrase must be one line of UTF-8 text");
  }
  return text;
}

absl::Status Stretch(std::string_view passphrase, std::string_view salt,
                     CustodySecret key) {
  if (EVP_PBE_scrypt(passphrase.data(), passphrase.size(), AsBytes(salt).data(),
                     salt.size(), kScryptCost, kScryptBlockSize, /*p=*/1,
                     kScryptMemoryLimit, key.data(), key.size()) == 1) {
    return absl::OkStatus();
  }
  return absl::ResourceExhaustedError("a passphrase needs 128 MiB of memory");
}

absl::Status AddShares(ByteView text, ShareSet::Purpose purpose,
                       Shares& shares) {
  ABSL_ASSIGN_OR_RETURN(const Shares found, ParseShares(text));
  if (found[0].set.purpose == purpose) return Collect(found, shares);
  return absl::InvalidArgumentError(
      purpose == ShareSet::Purpose::kSeal
          ? "this is a share of a recovery key, not of a seal"
          : "this is a share of a seal, not of a recovery key");
}

// The daemon does not tell where its own is.
bool IsDataFolder(const fs::path& folder) {
  std::error_code missing;
  return fs::equivalent(folder, DefaultDataDir(), missing) ||
         (fs::exists(folder / "keys.db", missing) &&
          fs::exists(folder / "audit.key", missing));
}

absl::Status CheckOutsideDataFolders(const std::string& path) {
  std::error_code ignored;  // A path that cannot be resolved fails when made.
  fs::path folder;
  for (const fs::path& part :
       fs::weakly_canonical(fs::absolute(path, ignored), ignored)) {
    folder /= part;
    if (!IsDataFolder(folder)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is inside the data folder ", folder.string(),
                     ", so a copy of that folder would hold the secret. Choose "
                     "another place"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SealSource::CheckKind(std::string_view kind) const {
  if ((key_file.empty() || kind == kKeyFileSeal) &&
      (passphrase_file.empty() || kind == kPassphraseSeal) &&
      (shares.empty() || kind == kSharesSeal)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "that secret does not fit: the seal's kind is ", Printable(kind)));
}

absl::Status SealSource::CheckReadable() const {
  std::vector<std::string> files = shares;
  files.insert(files.end(), {key_file, passphrase_file});
  for (const std::string& file : files) {
    if (file.empty()) continue;
    ABSL_RETURN_IF_ERROR(ReadSmallFile(file).status());
  }
  return absl::OkStatus();
}

absl::Status ReadSealKey(const SealSource& source, std::string_view kind,
                         std::string_view id, CustodySecret key) {
  ABSL_RETURN_IF_ERROR(source.CheckKind(kind));
  if (kind == kSharesSeal) {
    ABSL_ASSIGN_OR_RETURN(
        const Shares shares,
        ReadShares(source.shares, ShareSet::Purpose::kSeal, /*quorum=*/true));
    if (AsText(shares[0].set.id) == id) return Combine(shares, key);
    return absl::InvalidArgumentError(
        absl::StrCat("the shares are of another seal: this store's is ",
                     absl::BytesToHexString(id)));
  }
  if (kind == kPassphraseSeal) {
    ABSL_ASSIGN_OR_RETURN(const WipedBytes text,
                          source.passphrase_file.empty()
                              ? Ask("Passphrase", "--passphrase-file")
                              : ReadSmallFile(source.passphrase_file));
    ABSL_ASSIGN_OR_RETURN(const std::string_view passphrase,
                          PassphraseIn(text));
    return Stretch(passphrase, id, key);
  }
  const std::string path =
      source.key_file.empty() ? DefaultSealKeyFile().string() : source.key_file;
  ABSL_ASSIGN_OR_RETURN(WipedBytes file, ReadSmallFile(path),
                        _ << "name the seal key with --seal-key-file");
  return ParseSealKey(path, file, key);
}

absl::Status ReadNewPassphrase(const std::string& file, std::string_view id,
                               CustodySecret key) {
  constexpr std::string_view kFlag = "--to-passphrase-file";
  ABSL_ASSIGN_OR_RETURN(
      const WipedBytes text,
      file.empty() ? Ask("New passphrase", kFlag) : ReadSmallFile(file));
  ABSL_ASSIGN_OR_RETURN(const std::string_view passphrase, PassphraseIn(text));
  if (passphrase.size() < kMinPassphraseSize) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a passphrase needs ", kMinPassphraseSize, " bytes at least"));
  }
  if (file.empty()) {
    ABSL_ASSIGN_OR_RETURN(const WipedBytes again,
                          Ask("New passphrase, again", kFlag));
    if (again != text) {
      return absl::InvalidArgumentError("the two passphrases differ");
    }
  }
  return Stretch(passphrase, id, key);
}

absl::StatusOr<Shares> ReadShares(const std::vector<std::string>& files,
                                  ShareSet::Purpose purpose, bool quorum) {
  Shares shares;
  for (const std::string& file : files) {
    ABSL_ASSIGN_OR_RETURN(const WipedBytes text, ReadSmallFile(file));
    if (const absl::Status added = AddShares(text, purpose, shares);
        !added.ok()) {
      return AboutFile(file, added);
    }
  }
  const bool seal = purpose == ShareSet::Purpose::kSeal;
  while (
      files.empty() &&
      (shares.empty() || (quorum && shares.size() < shares[0].set.threshold))) {
    ABSL_ASSIGN_OR_RETURN(const WipedBytes text,
                          seal ? Ask("Seal share", "--share")
                               : Ask("Recovery share", "--recovery-share"));
    ABSL_RETURN_IF_ERROR(AddShares(text, purpose, shares));
  }
  return shares;
}

absl::Status WriteSealKeyFile(const std::string& path, CustodySecret key) {
  ABSL_RETURN_IF_ERROR(CheckOutsideDataFolders(path));
  WipedBytes text(kSealKeyTextSize);
  FormatSealKey(key, std::span(text).first<kSealKeyTextSize>());
  ABSL_RETURN_IF_ERROR(CreateFile(path, text, 0600));
  return SyncName(path);
}

absl::Status WriteShares(const std::string& folder, const Shares& shares) {
  ABSL_RETURN_IF_ERROR(CheckOutsideDataFolders(folder));
  // A new folder, so that two sets are never mixed.
  if (mkdir(folder.c_str(), 0700) != 0) {
    return absl::ErrnoToStatus(
        errno, absl::StrCat("cannot make the new folder ", folder));
  }
  for (const Share& share : shares) {
    const std::string path =
        absl::StrCat(folder, "/share-", int{share.point.x}, ".txt");
    ABSL_RETURN_IF_ERROR(CreateFile(path, FormatShare(share), 0600));
    ABSL_RETURN_IF_ERROR(SyncName(path));
  }
  return SyncName(folder);
}

}  // namespace pqsign
