#include "client/cli/cms.h"

#include <iostream>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/daemon_signer.h"
#include "common/input_file.h"
#include "formats/pki/cms.h"

namespace pqsign {
namespace {

std::string CmsPath(const CmsArguments& arguments) {
  if (!arguments.signature_file.empty()) return arguments.signature_file;
  return arguments.file == kStandardStream ? arguments.file
                                           : arguments.file + ".cms";
}

// FILE.cms may be one of the user's files, such as an encrypted copy of FILE.
absl::Status CheckNotForeign(const std::string& path) {
  const absl::StatusOr<WipedBytes> file = ReadSmallFile(path);
  if (absl::IsNotFound(file.status()) ||
      (file.ok() && (file->empty() || pki::IsDetachedSignature(*file)))) {
    return absl::OkStatus();
  }
  if (!file.ok() && !absl::IsOutOfRange(file.status())) return file.status();
  return absl::FailedPreconditionError(
      absl::StrCat(path,
                   ": it is no signature of pqsign's kind, so it was kept. "
                   "Move it, or give --output"));
}

}  // namespace

absl::Status WriteCms(const ConnectionOptions& daemon,
                      const CmsArguments& arguments, std::string_view label) {
  const Output output = {CmsPath(arguments), arguments.der,
                         NamingOf(arguments.signature_file)};
  Paths inputs = arguments.chain;
  inputs.push_back(arguments.file);
  ABSL_RETURN_IF_ERROR(CheckFiles(inputs, output));
  if (output.naming == Naming::kDerived && output.path != kStandardStream) {
    ABSL_RETURN_IF_ERROR(CheckNotForeign(output.path));
  }
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(arguments.file));
  ABSL_ASSIGN_OR_RETURN(const auto chain, ReadCertificates(arguments.chain));
  ABSL_ASSIGN_OR_RETURN(
      const pki::Signer signer,
      SignerOfCertificate(daemon, arguments.key, chain.front()));
  ABSL_ASSIGN_OR_RETURN(
      const std::string der,
      pki::SignDetached(signer, chain, absl::Now(), [&](pki::ContentSink sink) {
        return input.ReadPieces(sink);
      }));
  return WriteObject(output, label, der);
}

absl::StatusOr<CmsFinding> ExamineCms(const CmsArguments& arguments) {
  const std::string path = CmsPath(arguments);
  ABSL_RETURN_IF_ERROR(
      CheckInputs(arguments.trust.With({arguments.file, path})));
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(arguments.file));
  ABSL_ASSIGN_OR_RETURN(const pki::Trust trust, ReadTrust(arguments.trust));
  ABSL_ASSIGN_OR_RETURN(const auto others,
                        ReadCertificates(arguments.trust.others));
  const absl::StatusOr<WipedBytes> file = ReadSmallFile(path);
  if (absl::IsOutOfRange(file.status())) {
    return CmsFinding{file.status(), std::nullopt};
  }
  if (!file.ok()) return file.status();
  auto verifier = pki::DetachedVerifier::Create(*file, others, trust);
  if (!verifier.ok()) {
    return CmsFinding{AboutFile(path, verifier.status()), std::nullopt};
  }
  ABSL_RETURN_IF_ERROR(input.ReadPieces([&](ByteView piece) {
    verifier->Update(piece);
    return absl::OkStatus();
  }));
  return CmsFinding{verifier->Finish(), verifier->signer()};
}

Outcome SignCms(const ConnectionOptions& daemon,
                const CmsArguments& arguments) {
  ABSL_RETURN_IF_ERROR(WriteCms(daemon, arguments, pki::kCmsLabel));
  return Verdict::kSuccess;
}

Outcome VerifyCms(const CmsArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const CmsFinding found, ExamineCms(arguments));
  if (!found.status.ok()) {
    Complain(absl::StrCat(arguments.file, ": the signature does not verify: ",
                          found.status.message()));
    return Verdict::kNotVerified;
  }
  std::cout << Printable(absl::StrCat(arguments.file, ": OK, signed under ",
                                      found.claimed_signer->Describe()))
            << '\n';
  return Verdict::kSuccess;
}

}  // namespace pqsign
