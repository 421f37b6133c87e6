#include "client/cli/cert.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "client/cli/daemon_signer.h"
#include "common/input_file.h"
#include "formats/pem.h"
#include "formats/pki/chain.h"
#include "formats/pki/crl.h"
#include "formats/pki/dates.h"
#include "formats/pki/request.h"
#include "formats/pki/revocations.h"

namespace pqsign {
namespace {

constexpr size_t kMaxListMebibytes = 128;

struct Authority {
  pki::Certificate certificate;
  pki::Certificates superiors;
  pki::Signer signer;
};

absl::StatusOr<Authority> FindAuthority(const ConnectionOptions& daemon,
                                        const CertArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const auto chain, ReadCertificates({arguments.issuer}));
  ABSL_ASSIGN_OR_RETURN(pki::Signer signer,
                        SignerOfCertificate(daemon, arguments.key, chain[0]));
  return Authority{
      chain[0], {chain.begin() + 1, chain.end()}, std::move(signer)};
}

// For `csr` and `self-sign`, whose key is the subject's own.
absl::StatusOr<std::pair<pki::Signer, pki::Holder>> FindSelf(
    const ConnectionOptions& daemon, const CertArguments& arguments) {
  ABSL_RETURN_IF_ERROR(CheckFiles({}, arguments.output));
  ABSL_ASSIGN_OR_RETURN(const std::string subject,
                        pki::EncodeName(arguments.subject.value_or("")));
  ABSL_ASSIGN_OR_RETURN(
      const pki::Signer signer,
      SignerOfVersion(daemon, arguments.key, arguments.version));
  return std::pair(signer, pki::Holder{signer.public_key_info, subject,
                                       arguments.alt_names});
}

// A request's alternative names count only if the operator says so.
absl::StatusOr<pki::Holder> RequestedHolder(const CertArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(arguments.file));
  ABSL_ASSIGN_OR_RETURN(pki::Holder holder, pki::ParseRequest(file),
                        AboutFile(arguments.file, _));
  if (arguments.subject.has_value()) {
    ABSL_ASSIGN_OR_RETURN(holder.subject, pki::EncodeName(*arguments.subject));
  }
  std::vector<pki::AltName> asked =
      std::exchange(holder.alt_names, arguments.alt_names);
  std::erase_if(asked, [&](const pki::AltName& name) {
    return std::ranges::count(arguments.alt_names, name) > 0;
  });
  if (arguments.copy_names) {
    holder.alt_names.insert(holder.alt_names.end(), asked.begin(), asked.end());
  } else if (!asked.empty()) {
    Complain(absl::StrCat(arguments.file, " asks for ",
                          pki::DescribeAltNames(asked),
                          ", left out without --copy-names"));
  }
  return holder;
}

// Only where it cannot end up in the output.
void Summarize(const Output& output, const std::string& summary) {
  if (std::error_code missing;
      output.path != kStandardStream &&
      std::filesystem::is_regular_file(output.path, missing)) {
    std::cout << Printable(summary) << '\n';
  }
}

Outcome IssueAndWrite(const pki::Signer& signer, const pki::Certificate* issuer,
                      const pki::Certificates& superiors,
                      const pki::Holder& holder,
                      const CertArguments& arguments) {
  pki::Terms terms = arguments.terms;
  terms.superiors = superiors;
  terms.now = absl::Now();
  ABSL_ASSIGN_OR_RETURN(terms.profile, pki::FindProfile(arguments.profile));
  ABSL_ASSIGN_OR_RETURN(const pki::Certificate made,
                        pki::Issue(signer, issuer, holder, terms));
  ABSL_RETURN_IF_ERROR(
      WriteObject(arguments.output, kCertificateLabel, made.der));
  Summarize(arguments.output,
            absl::StrCat("Issued serial ", made.SerialText(), " until ",
                         pki::FormatDate(made.not_after), " to \"",
                         made.SubjectText(), "\"",
                         holder.alt_names.empty() ? "" : ", ",
                         pki::DescribeAltNames(holder.alt_names)));
  return Verdict::kSuccess;
}

absl::StatusOr<std::vector<pki::Revocation>> ReadRevocations(
    const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        ReadUpTo(path, kMaxListMebibytes));
  ABSL_ASSIGN_OR_RETURN(auto revocations,
                        pki::ParseRevocations(text, absl::Now()),
                        AboutFile(path, _));
  return revocations;
}

}  // namespace

Outcome MakeCsr(const ConnectionOptions& daemon,
                const CertArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN((const auto [signer, holder]),
                        FindSelf(daemon, arguments));
  ABSL_ASSIGN_OR_RETURN(const std::string der,
                        pki::MakeRequest(signer, holder));
  ABSL_RETURN_IF_ERROR(WriteObject(arguments.output, pki::kRequestLabel, der));
  return Verdict::kSuccess;
}

Outcome SelfSign(const ConnectionOptions& daemon,
                 const CertArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN((const auto [signer, holder]),
                        FindSelf(daemon, arguments));
  return IssueAndWrite(signer, nullptr, {}, holder, arguments);
}

Outcome IssueCertificate(const ConnectionOptions& daemon,
                         const CertArguments& arguments) {
  ABSL_RETURN_IF_ERROR(
      CheckFiles({arguments.file, arguments.issuer}, arguments.output));
  ABSL_ASSIGN_OR_RETURN(const pki::Holder holder, RequestedHolder(arguments));
  ABSL_ASSIGN_OR_RETURN(const Authority ca, FindAuthority(daemon, arguments));
  return IssueAndWrite(ca.signer, &ca.certificate, ca.superiors, holder,
                       arguments);
}

Outcome SignCrl(const ConnectionOptions& daemon,
                const CertArguments& arguments) {
  ABSL_RETURN_IF_ERROR(
      CheckFiles({arguments.file, arguments.issuer}, arguments.output));
  ABSL_ASSIGN_OR_RETURN(const auto revocations,
                        ReadRevocations(arguments.file));
  // A failed export leaves an empty file, whose CRL would undo every
  // revocation.
  if (revocations.empty() && !arguments.allow_empty) {
    return absl::InvalidArgumentError(
        absl::StrCat(arguments.file,
                     ": the list has no entries; if nothing is revoked, pass "
                     "--allow-empty"));
  }
  ABSL_ASSIGN_OR_RETURN(const Authority ca, FindAuthority(daemon, arguments));
  const absl::Time now = absl::Now();
  // The clock makes the numbers rise, with no state to keep.
  const pki::CrlTerms terms = {
      .number = arguments.crl_number.value_or(absl::ToUnixMicros(now)),
      .this_update = now,
      .next_update = now + arguments.crl_days * pki::kDay};
  ABSL_ASSIGN_OR_RETURN(
      const std::string der,
      pki::MakeCrl(ca.signer, ca.certificate, revocations, terms));
  ABSL_RETURN_IF_ERROR(WriteObject(arguments.output, pki::kCrlLabel, der));
  Summarize(arguments.output,
            absl::StrCat("Signed CRL ", terms.number, ", to be replaced by ",
                         pki::FormatDate(terms.next_update),
                         "; entries: ", revocations.size()));
  return Verdict::kSuccess;
}

Outcome VerifyCertificate(const CertArguments& arguments) {
  ABSL_RETURN_IF_ERROR(CheckInputs(arguments.trust.With({arguments.file})));
  Paths paths = arguments.trust.others;
  paths.insert(paths.begin(), arguments.file);
  ABSL_ASSIGN_OR_RETURN(const pki::Certificates chain, ReadCertificates(paths));
  ABSL_ASSIGN_OR_RETURN(const pki::Trust trust, ReadTrust(arguments.trust));
  const absl::Status valid =
      pki::CheckChain(chain.front(), chain, trust, pki::Purpose::kAny);
  if (!valid.ok()) {
    Complain(AboutFile(arguments.file, valid).message());
    return Verdict::kNotVerified;
  }
  std::cout << Printable(arguments.file) << ": OK\n";
  return Verdict::kSuccess;
}

}  // namespace pqsign
