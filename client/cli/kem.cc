#include "client/cli/kem.h"

#include <cerrno>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cli/key_file.h"
#include "client/client.h"
#include "client/files.h"
#include "common/input_file.h"
#include "core/bytes.h"
#include "core/kem.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

// An old ciphertext or secret may be the only way to some data, so neither is
// ever replaced.
absl::Status CheckNew(const std::string& path) {
  if (std::error_code missing;
      path != kStandardStream && fs::exists(path, missing)) {
    return absl::ErrnoToStatus(EEXIST, path);
  }
  return CheckBinaryOutput(path);
}

absl::Status WriteNew(const std::string& path, ByteView bytes, mode_t mode) {
  return path == kStandardStream ? ReplaceFile(path, bytes)
                                 : CreateFile(path, bytes, mode);
}

Outcome GiveSecret(const KemArguments& arguments, const std::string& secret) {
  if (arguments.secret_file.empty()) {
    std::cout << absl::BytesToHexString(secret) << '\n';
  } else {
    ABSL_RETURN_IF_ERROR(
        WriteNew(arguments.secret_file, AsBytes(secret), 0600));
  }
  return Verdict::kSuccess;
}

absl::StatusOr<v1::EncapsulateResponse> EncapsulateHere(const KeyFile& file) {
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey encoded, ReadPublicKey(file));
  const Algorithm& algorithm = *encoded.algorithm;
  ABSL_ASSIGN_OR_RETURN(
      const EncapsulationKey key,
      EncapsulationKey::Parse(algorithm, AsBytes(encoded.raw)),
      AboutFile(file.path, _));
  v1::EncapsulateResponse result;
  result.mutable_ciphertext()->resize(algorithm.ciphertext_size);
  result.mutable_shared_secret()->resize(algorithm.shared_secret_size);
  ABSL_RETURN_IF_ERROR(
      Encapsulate(key, AsMutableBytes(*result.mutable_ciphertext()),
                  AsMutableBytes(*result.mutable_shared_secret())));
  return result;
}

absl::StatusOr<v1::EncapsulateResponse> EncapsulateInDaemon(
    const ConnectionOptions& daemon, const KemArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  v1::EncapsulateRequest request;
  request.set_key(arguments.key);
  request.set_version(arguments.version);
  return client.Encapsulate(request);
}

absl::Status PrepareForSecret(const KemArguments& arguments) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  return arguments.secret_file.empty() ? absl::OkStatus()
                                       : CheckNew(arguments.secret_file);
}

}  // namespace

Outcome EncapsulateSecret(const ConnectionOptions& daemon,
                          const KemArguments& arguments) {
  const std::string& ciphertext_file = arguments.ciphertext_file;
  if (ciphertext_file == (arguments.secret_file.empty()
                              ? kStandardStream
                              : arguments.secret_file)) {
    return absl::InvalidArgumentError(
        "the ciphertext and the secret cannot go to one place: name another "
        "with --output");
  }
  ABSL_RETURN_IF_ERROR(PrepareForSecret(arguments));
  ABSL_RETURN_IF_ERROR(CheckNew(ciphertext_file));
  ABSL_ASSIGN_OR_RETURN(const v1::EncapsulateResponse result,
                        arguments.public_key.path.empty()
                            ? EncapsulateInDaemon(daemon, arguments)
                            : EncapsulateHere(arguments.public_key));
  // The ciphertext comes first: a secret without it could never be recovered.
  ABSL_RETURN_IF_ERROR(
      WriteNew(ciphertext_file, AsBytes(result.ciphertext()), 0666));
  if (result.version() > 1) {
    Complain(
        absl::StrCat("decapsulate it with --key-version ", result.version()));
  }
  return GiveSecret(arguments, result.shared_secret());
}

Outcome DecapsulateSecret(const ConnectionOptions& daemon,
                          const KemArguments& arguments) {
  ABSL_RETURN_IF_ERROR(PrepareForSecret(arguments));
  ABSL_ASSIGN_OR_RETURN(const WipedBytes ciphertext,
                        ReadSmallFile(arguments.ciphertext_file));
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  v1::DecapsulateRequest request;
  request.set_key(arguments.key);
  request.set_version(arguments.version);
  request.set_ciphertext(AsText(ciphertext));
  ABSL_ASSIGN_OR_RETURN(const auto response, client.Decapsulate(request));
  return GiveSecret(arguments, response.shared_secret());
}

}  // namespace pqsign
