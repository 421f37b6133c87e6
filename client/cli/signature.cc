#include "client/cli/signature.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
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

// A public key, the hash of the file under it, and its version in the daemon.
struct Candidate {
  VerifyingKey key;
  MessageHasher hasher;
  uint32_t version;
};

// Rules on the signature under one candidate, which has hashed the file.
using Judge = absl::FunctionRef<absl::StatusOr<bool>(Candidate&, ByteView)>;

std::string SignaturePath(const SignatureArguments& arguments) {
  if (!arguments.signature_file.empty()) return arguments.signature_file;
  if (arguments.file == kStandardStream) return arguments.file;
  return arguments.file + ".sig";
}

std::string ContextFor(const v1::Key& key,
                       const SignatureArguments& arguments) {
  return arguments.context.value_or(key.context());
}

absl::StatusOr<Candidate> ToCandidate(const v1::Key& key,
                                      const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey public_key, ToVerifyingKey(key));
  ABSL_ASSIGN_OR_RETURN(
      MessageHasher hasher,
      MessageHasher::Create(public_key, AsBytes(ContextFor(key, arguments))));
  return Candidate{public_key, std::move(hasher), key.version()};
}

absl::Status Hash(InputFile& input, std::span<Candidate> candidates) {
  return input.ReadPieces([candidates](ByteView piece) {
    for (Candidate& candidate : candidates) candidate.hasher.Update(piece);
    return absl::OkStatus();
  });
}

// Its mu is tied to one public key, so the request names that key's version.
template <typename Request>
Request RequestFor(std::string_view name, Candidate& candidate) {
  const Message hashed = candidate.hasher.Finish();
  Request request;
  request.set_key(name);
  request.set_version(candidate.version);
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

absl::StatusOr<bool> VerifyHere(Candidate& candidate, ByteView signature) {
  return Verify(candidate.key, candidate.hasher.Finish(), signature);
}

absl::StatusOr<v1::SignResponse> SignHash(const Client& client,
                                          const SignatureArguments& arguments,
                                          InputFile& input, Candidate& signer) {
  ABSL_RETURN_IF_ERROR(Hash(input, {&signer, 1}));
  auto request = RequestFor<v1::SignRequest>(arguments.key, signer);
  request.set_deterministic(arguments.deterministic);
  return client.Sign(request);
}

// It hashes the file here too, to check the signature.
absl::StatusOr<v1::SignResponse> SignUpload(const Client& client,
                                            const SignatureArguments& arguments,
                                            const v1::Key& key,
                                            InputFile& input,
                                            Candidate& signer) {
  v1::SignChunkedRequest::Header header;
  header.set_key(key.name());
  header.set_version(key.version());
  header.set_context(ContextFor(key, arguments));
  header.set_deterministic(arguments.deterministic);
  return client.SignChunked(header, [&](Client::Sink sink) {
    return input.ReadPieces([&](ByteView piece) {
      signer.hasher.Update(piece);
      return sink(piece);
    });
  });
}

Verdict Reject(std::string_view file, std::string_view cause) {
  Complain(absl::StrCat(file, ": the signature does not verify: ", cause));
  return Verdict::kNotVerified;
}

// Each candidate costs a hash of the file. So the first, and likeliest, goes
// alone if the file can be read again for the others.
absl::StatusOr<bool> AnyAccepts(const std::string& path, InputFile input,
                                std::span<Candidate> rest, ByteView signature,
                                Judge judge) {
  std::error_code ignored;
  const bool rereadable = path != kStandardStream &&
                          std::filesystem::is_regular_file(path, ignored);
  for (size_t count = rereadable ? 1 : rest.size();; count = rest.size()) {
    ABSL_RETURN_IF_ERROR(Hash(input, rest.first(count)));
    for (Candidate& candidate : rest.first(count)) {
      absl::StatusOr<bool> valid = judge(candidate, signature);
      if (!valid.ok() || *valid) return valid;
    }
    rest = rest.subspan(count);
    if (rest.empty()) return false;
    ABSL_ASSIGN_OR_RETURN(input, InputFile::Open(path));
  }
}

Outcome Decide(const SignatureArguments& arguments, InputFile input,
               std::span<Candidate> candidates, Judge judge) {
  const std::string signature_file = SignaturePath(arguments);
  const absl::StatusOr<WipedBytes> signature = ReadSmallFile(signature_file);
  if (absl::IsOutOfRange(signature.status())) {
    return Reject(arguments.file, signature.status().message());
  }
  if (!signature.ok()) return signature.status();
  const Algorithm& algorithm = candidates.front().key.algorithm();
  if (!algorithm.signature_size_varies &&
      signature->size() != algorithm.signature_size) {
    return Reject(arguments.file,
                  absl::StrCat(signature_file, " has ", signature->size(),
                               " bytes, and a raw ", algorithm.name,
                               " signature has ", algorithm.signature_size));
  }
  ABSL_ASSIGN_OR_RETURN(const bool valid,
                        AnyAccepts(arguments.file, std::move(input), candidates,
                                   *signature, judge));
  if (!valid) {
    return Reject(arguments.file, "it is for other contents, key or context");
  }
  std::cout << Printable(arguments.file) << ": OK\n";
  return Verdict::kSuccess;
}

Outcome VerifyOffline(const SignatureArguments& arguments, InputFile input) {
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey encoded,
                        ReadPublicKey(arguments.public_key));
  ABSL_RETURN_IF_ERROR(CheckExperimental(
      *encoded.algorithm, arguments.allow_experimental, "pqsign verify"));
  ABSL_ASSIGN_OR_RETURN(
      const VerifyingKey key,
      VerifyingKey::Parse(*encoded.algorithm, AsBytes(encoded.raw)),
      AboutFile(arguments.public_key.path, _));
  ABSL_ASSIGN_OR_RETURN(
      MessageHasher hasher,
      MessageHasher::Create(key, AsBytes(arguments.context.value_or(""))));
  Candidate candidate = {key, std::move(hasher), 0};
  return Decide(arguments, std::move(input), {&candidate, 1}, VerifyHere);
}

// The versions that may have signed, the newest first.
absl::StatusOr<std::vector<Candidate>> FindCandidates(
    const Client& client, const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const v1::Key named,
                        client.GetKey(arguments.key, arguments.version));
  std::vector<Candidate> candidates;
  ABSL_ASSIGN_OR_RETURN(Candidate first, ToCandidate(named, arguments));
  // A digest is the same for every version, so the daemon can try them all.
  const bool takes_mu = first.key.algorithm().takes_mu;
  if (!takes_mu) first.version = arguments.version;
  std::vector<v1::Key> in_force;
  if (takes_mu && arguments.version == 0 && named.version() > 1) {
    ABSL_RETURN_IF_ERROR(
        client.ListKeyVersions(arguments.key, [&](const v1::Key& key) {
          if (key.state() == v1::Key::STATE_ENABLED) in_force.push_back(key);
        }));
  }
  for (const v1::Key& key : in_force) {
    ABSL_ASSIGN_OR_RETURN(Candidate candidate, ToCandidate(key, arguments));
    candidates.push_back(std::move(candidate));
  }
  // If this one is not in force, the daemon will say so.
  if (candidates.empty()) candidates.push_back(std::move(first));
  return candidates;
}

Outcome VerifyInDaemon(const ConnectionOptions& daemon,
                       const SignatureArguments& arguments, InputFile input) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(std::vector<Candidate> candidates,
                        FindCandidates(client, arguments));
  return Decide(
      arguments, std::move(input), candidates,
      [&](Candidate& candidate, ByteView signature) -> absl::StatusOr<bool> {
        auto request = RequestFor<v1::VerifyRequest>(arguments.key, candidate);
        request.set_signature(AsText(signature));
        ABSL_ASSIGN_OR_RETURN(const auto response, client.Verify(request));
        return response.valid();
      });
}

}  // namespace

Outcome SignFile(const ConnectionOptions& daemon,
                 const SignatureArguments& arguments) {
  const std::string output = SignaturePath(arguments);
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(arguments.file));
  ABSL_RETURN_IF_ERROR(CheckOutput(input, output));

  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(
      const v1::GetKeyResponse found,
      client.GetKeyToSignWith(arguments.key, arguments.version));
  ABSL_ASSIGN_OR_RETURN(Candidate signer, ToCandidate(found.key(), arguments));
  const bool upload = signer.key.algorithm().takes_mu && !found.signs_mu();
  ABSL_ASSIGN_OR_RETURN(
      const v1::SignResponse response,
      upload ? SignUpload(client, arguments, found.key(), input, signer)
             : SignHash(client, arguments, input, signer));
  const ByteView signature = AsBytes(response.signature());
  // A faulty signature can give away the key, so it must not be published.
  if (!*VerifyHere(signer, signature)) {
    return absl::InternalError(
        "the daemon's signature does not verify, so it was not written");
  }
  ABSL_RETURN_IF_ERROR(ReplaceFile(output, signature));
  return Verdict::kSuccess;
}

Outcome VerifyFile(const ConnectionOptions& daemon,
                   const SignatureArguments& arguments) {
  const std::array inputs = {arguments.file, SignaturePath(arguments),
                             arguments.public_key.path};
  if (std::ranges::count(inputs, kStandardStream) > 1) {
    return absl::InvalidArgumentError(
        "only one of FILE, --signature and --public-key can come from standard "
        "input: name a file for the others");
  }
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(arguments.file));
  return arguments.public_key.path.empty()
             ? VerifyInDaemon(daemon, arguments, std::move(input))
             : VerifyOffline(arguments, std::move(input));
}

}  // namespace pqsign
