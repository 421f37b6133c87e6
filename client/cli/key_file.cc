#include "client/cli/key_file.h"

#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "formats/private_key.h"
#include "formats/public_key.h"

namespace pqsign {
namespace {

template <typename Key>
absl::StatusOr<Key> Read(const KeyFile& file, auto parse, auto parse_raw) {
  const Algorithm* named = nullptr;
  if (!file.algorithm.empty()) {
    ABSL_ASSIGN_OR_RETURN(named, FindAlgorithm(file.algorithm));
  } else if (file.raw) {
    return absl::InvalidArgumentError(
        "--raw needs --algorithm: a raw key does not tell what it is for");
  }
  ABSL_ASSIGN_OR_RETURN(const WipedBytes bytes, ReadSmallFile(file.path));
  const bool raw = named != nullptr && (file.raw || named->oid.empty());
  absl::StatusOr<Key> key = raw ? parse_raw(*named, bytes) : parse(bytes);
  if (!key.ok()) return AboutFile(file.path, key.status());
  if (named != nullptr && key->algorithm != named) {
    return absl::InvalidArgumentError(
        absl::StrCat(file.path, ": the key is for ", key->algorithm->name,
                     ", not ", named->name));
  }
  return key;
}

}  // namespace

absl::StatusOr<PrivateKeyFile> ReadPrivateKey(const KeyFile& file) {
  return Read<PrivateKeyFile>(
      file, [](ByteView bytes) { return ParsePrivateKey(bytes); },
      ParseRawPrivateKey);
}

absl::StatusOr<EncodedPublicKey> ReadPublicKey(const KeyFile& file) {
  return Read<EncodedPublicKey>(file, DecodePublicKey,
                                [](const Algorithm& algorithm, ByteView bytes) {
                                  return absl::StatusOr<EncodedPublicKey>(
                                      {&algorithm, std::string(AsText(bytes))});
                                });
}

}  // namespace pqsign
