#include "client/cli/signature.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/client.h"
#include "client/files.h"
#include "common/algorithm_use.h"
#include "common/input_file.h"
#include "core/message.h"
#include "core/message_hasher.h"
#include "core/signature.h"
#include "formats/public_key.h"

namespace pqsign {
namespace {

// A public key, and whoever rules on signatures under it.
struct Verifier {
  VerifyingKey key;
  std::function<absl::StatusOr<bool>(const Message&, ByteView signature)>
      verify;
};

std::string SignaturePath(const SignatureArguments& arguments) {
  if (!arguments.signature_file.empty()) return arguments.signature_file;
  if (arguments.file == kStandardStream) return arguments.file;
  return arguments.file + ".sig";
}

absl::StatusOr<MessageHasher> Hash(InputFile& input, const VerifyingKey& key,
                                   std::string_view context) {
  ABSL_ASSIGN_OR_RETURN(MessageHasher hasher,
                        MessageHasher::Create(key, AsBytes(context)));
  ABSL_RETURN_IF_ERROR(input.ReadPieces([&hasher](ByteView piece) {
    hasher.Update(piece);
    return absl::OkStatus();
  }));
  return hasher;
}

// `hashed` is from a MessageHasher. Its mu is tied to one public key, so the
// request names that key's version.
template <typename Request>
Request RequestFor(const v1::Key& key, const Message& hashed) {
  Request request;
  request.set_key(key.name());
  request.set_version(key.version());
  if (hashed.is_mu()) {
    request.set_mu(AsText(hashed.body()));
  } else {
    request.mutable_prehash()->set_hash(hashed.hash());
    request.mutable_prehash()->set_digest(AsText(hashed.body()));
    request.set_context(AsText(hashed.context()));
  }
  return request;
}

absl::Status CheckOutput(const InputFile& input, const std::string& output) {
  if (input.IsSameFileAs(output)) {
    return absl::InvalidArgumentError(absl::StrCat(
        output, ": the signature would overwrite the file that it signs"));
  }
  return CheckBinaryOutput(output);
}

absl::StatusOr<Verifier> OfflineVerifier(const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey encoded,
                        ReadPublicKey(arguments.public_key));
  ABSL_RETURN_IF_ERROR(CheckExperimental(
      *encoded.algorithm, arguments.allow_experimental, "pqsign verify"));
  ABSL_ASSIGN_OR_RETURN(
      const VerifyingKey key,
      VerifyingKey::Parse(*encoded.algorithm, AsBytes(encoded.raw)),
      AboutFile(arguments.public_key.path, _));
  return Verifier{key, std::bind_front(Verify, key)};
}

absl::StatusOr<Verifier> DaemonVerifier(const ConnectionOptions& daemon,
                                        const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const v1::Key key,
                        client.GetKey(arguments.key, arguments.version));
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey public_key, ToVerifyingKey(key));
  return Verifier{public_key,
                  [client, key](const Message& hashed,
                                ByteView signature) -> absl::StatusOr<bool> {
                    auto request = RequestFor<v1::VerifyRequest>(key, hashed);
                    request.set_signature(AsText(signature));
                    ABSL_ASSIGN_OR_RETURN(const auto response,
                                          client.Verify(request));
                    return response.valid();
                  }};
}

Verdict Reject(std::string_view file, std::string_view cause) {
  Complain(absl::StrCat(file, ": the signature does not verify: ", cause));
  return Verdict::kNotVerified;
}

}  // namespace

Outcome SignFile(const ConnectionOptions& daemon,
                 const SignatureArguments& arguments) {
  const std::string output = SignaturePath(arguments);
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(arguments.file));
  ABSL_RETURN_IF_ERROR(CheckOutput(input, output));

  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const v1::Key key,
                        client.GetKey(arguments.key, arguments.version));
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey public_key, ToVerifyingKey(key));
  ABSL_ASSIGN_OR_RETURN(MessageHasher hasher,
                        Hash(input, public_key, arguments.context));
  const Message hashed = hasher.Finish();

  auto request = RequestFor<v1::SignRequest>(key, hashed);
  request.set_deterministic(arguments.deterministic);
  ABSL_ASSIGN_OR_RETURN(const auto response, client.Sign(request));
  const ByteView signature = AsBytes(response.signature());
  // A faulty signature can give away the key, so it must not be published.
  if (!Verify(public_key, hashed, signature)) {
    return absl::InternalError(
        "the daemon's signature does not verify, so it was not written");
  }
  ABSL_RETURN_IF_ERROR(ReplaceFile(output, signature));
  return Verdict::kSuccess;
}

Outcome VerifyFile(const ConnectionOptions& daemon,
                   const SignatureArguments& arguments) {
  const std::string signature_file = SignaturePath(arguments);
  const std::array inputs = {arguments.file, signature_file,
                             arguments.public_key.path};
  if (std::ranges::count(inputs, kStandardStream) > 1) {
    return absl::InvalidArgumentError(
        "only one of FILE, --signature and --public-key can come from standard "
        "input: name a file for the others");
  }
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(arguments.file));
  ABSL_ASSIGN_OR_RETURN(const Verifier verifier,
                        arguments.public_key.path.empty()
                            ? DaemonVerifier(daemon, arguments)
                            : OfflineVerifier(arguments));

  const absl::StatusOr<WipedBytes> signature = ReadSmallFile(signature_file);
  if (absl::IsOutOfRange(signature.status())) {
    return Reject(arguments.file, signature.status().message());
  }
  if (!signature.ok()) return signature.status();
  const Algorithm& algorithm = verifier.key.algorithm();
  if (!algorithm.signature_size_varies &&
      signature->size() != algorithm.signature_size) {
    return Reject(arguments.file,
                  absl::StrCat(signature_file, " has ", signature->size(),
                               " bytes, and a raw ", algorithm.name,
                               " signature has ", algorithm.signature_size));
  }

  ABSL_ASSIGN_OR_RETURN(MessageHasher hasher,
                        Hash(input, verifier.key, arguments.context));
  ABSL_ASSIGN_OR_RETURN(const bool valid,
                        verifier.verify(hasher.Finish(), *signature));
  if (!valid) {
    return Reject(arguments.file, "it is for other contents, key or context");
  }
  std::cout << Printable(arguments.file) << ": OK\n";
  return Verdict::kSuccess;
}

}  // namespace pqsign
