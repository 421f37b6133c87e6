#include "formats/pki/chain.h"

#include <openssl/nid.h>
#include <openssl/obj.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "absl/status/status_macros.h"
#include "formats/pki/asn1.h"
#include "formats/pki/name_constraints.h"

namespace pqsign::pki {
namespace {

// The leaf comes first.
using Path = std::vector<const Certificate*>;
using PathView = std::span<const Certificate* const>;

// Bounds the search among a stranger's certificates.
constexpr int kMaxSignatureChecks = 100;

// No policy is ever required, so any certificatePolicies will do.
constexpr std::array kUnderstood = {
    NID_basic_constraints, NID_key_usage,        NID_ext_key_usage,
    NID_subject_alt_name,  NID_name_constraints, NID_certificate_policies};

absl::Status CountSignatureCheck(int& checks) {
  if (++checks <= kMaxSignatureChecks) return absl::OkStatus();
  return Invalid("gave up looking for a chain after ", kMaxSignatureChecks,
                 " signatures");
}

absl::Status CheckExtensions(const Certificate& certificate) {
  const X509* x509 = certificate.x509.get();
  for (int i = 0; i < X509_get_ext_count(x509); ++i) {
    X509_EXTENSION* extension = X509_get_ext(x509, i);
    const ASN1_OBJECT* oid = X509_EXTENSION_get_object(extension);
    if (X509_EXTENSION_get_critical(extension) &&
        std::ranges::count(kUnderstood, OBJ_obj2nid(oid)) == 0) {
      return Invalid(certificate.Describe(),
                     " has a critical extension that is not known: ",
                     DescribeOid(ToCbs({OBJ_get0_data(oid), OBJ_length(oid)})));
    }
  }
  return absl::OkStatus();
}

// A CA's extended key usage limits those below it, as in OpenSSL.
absl::Status CheckExtendedUsages(PathView path, Purpose purpose) {
  if (purpose == Purpose::kAny) return absl::OkStatus();
  uint32_t left = XKU_CODE_SIGN | XKU_SMIME;
  for (const Certificate* certificate : path) {
    const uint32_t usages =
        X509_get_extended_key_usage(certificate->x509.get());
    if ((usages & XKU_ANYEKU) == 0) left &= usages;
    if (left == 0) {
      return Invalid(certificate->Describe(),
                     " is not for signing files: its extended key usage must "
                     "allow codeSigning or emailProtection");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckConstraints(const Certificate& authority, PathView below) {
  ABSL_RETURN_IF_ERROR(authority.CheckAuthority(kCertificateSigning));
  const PathView between = below.subspan(1);
  if (authority.path_length.has_value() &&
      std::ssize(between) -
              std::ranges::count_if(between, &Certificate::IsSelfIssued) >
          *authority.path_length) {
    return Invalid("the chain is longer than the path length of ",
                   authority.Describe(), " allows");
  }
  ABSL_RETURN_IF_ERROR(
      CheckNameConstraints(authority, *below.front(), Position::kLeaf));
  for (const Certificate* certificate : between) {
    ABSL_RETURN_IF_ERROR(
        CheckNameConstraints(authority, *certificate, Position::kIntermediate));
  }
  return absl::OkStatus();
}

absl::Status CheckSignedByOneOf(const Crl& crl, PathView issuers) {
  absl::Status status = Invalid("that CA's certificate is needed to check it");
  for (const Certificate* issuer : issuers) {
    status = crl.CheckSignedBy(*issuer);
    if (status.ok()) break;
  }
  return status;
}

// Each of `issuers` has the key that signed `certificate`. A CA that has
// rotated its key has several CRLs under one name.
absl::Status CheckRevocation(const Certificate& certificate, PathView issuers,
                             const Trust& trust, bool required) {
  absl::Status missing =
      required ? Invalid("none was given") : absl::OkStatus();
  bool covered = false;
  for (const Crl& crl : trust.crls) {
    if (!crl.NamesIssuerOf(certificate)) continue;
    missing = CheckSignedByOneOf(crl, issuers);
    if (!missing.ok()) continue;
    ABSL_RETURN_IF_ERROR(crl.CheckNotRevoked(certificate));
    missing = crl.CheckCurrentAt(trust.time);
    covered = covered || missing.ok();
  }
  if (covered || missing.ok()) return absl::OkStatus();
  return Invalid("there is no usable CRL from \"", certificate.IssuerText(),
                 "\": ", missing.message());
}

// Its signatures have been checked.
absl::Status CheckPath(PathView path, const Trust& trust, Purpose purpose) {
  ABSL_RETURN_IF_ERROR(CheckPurpose(*path.front(), purpose));
  ABSL_RETURN_IF_ERROR(CheckExtendedUsages(path, purpose));
  for (const Certificate* certificate : path) {
    ABSL_RETURN_IF_ERROR(CheckExtensions(*certificate));
    ABSL_RETURN_IF_ERROR(certificate->CheckValidAt(trust.time));
  }
  for (size_t i = 1; i < path.size(); ++i) {
    ABSL_RETURN_IF_ERROR(CheckConstraints(*path[i], path.first(i)));
    ABSL_RETURN_IF_ERROR(CheckRevocation(*path[i - 1], path.subspan(i, 1),
                                         trust, !trust.crls.empty()));
  }
  return absl::OkStatus();
}

bool IsTrusted(const Certificate& certificate, const Trust& trust) {
  return std::ranges::count(trust.roots, certificate.der, &Certificate::der) >
         0;
}

// The roots and the others that `path` could go on to.
Path Parents(const Path& path, const Certificates& others, const Trust& trust) {
  Path parents;
  for (const Certificates* source : {&trust.roots, &others}) {
    for (const Certificate& parent : *source) {
      const auto same = [&](const Certificate* seen) {
        return seen->der == parent.der;
      };
      if (path.back()->NamesAsIssuer(parent) &&
          std::ranges::none_of(path, same) &&
          std::ranges::none_of(parents, same)) {
        parents.push_back(&parent);
      }
    }
  }
  return parents;
}

// Trusting a certificate does not undo its revocation, or that of a CA above
// it. Every issuer is followed, so that a stranger's cannot hide another.
absl::Status CheckAnchor(PathView path, const Certificates& others,
                         const Trust& trust, int& checks) {
  if (trust.crls.empty()) return absl::OkStatus();
  Path lineage = {path.back()};
  for (size_t i = 0; i < lineage.size(); ++i) {
    const Certificate* certificate = lineage[i];
    Path issuers;
    bool is_below_root = false;
    for (const Certificate* parent : Parents({certificate}, others, trust)) {
      ABSL_RETURN_IF_ERROR(CountSignatureCheck(checks));
      if (!certificate->CheckSignedBy(*parent).ok()) continue;
      issuers.push_back(parent);
      is_below_root = is_below_root || IsTrusted(*parent, trust);
      if (std::ranges::count(lineage, parent) == 0) lineage.push_back(parent);
    }
    const bool is_leaf = certificate == path.front();
    if (issuers.empty() && certificate->IsSelfIssued()) {
      if (!is_leaf) continue;
      issuers.push_back(certificate);
    }
    // A root needs no CRL from another that has cross-signed it.
    const bool required =
        is_leaf || (is_below_root && !path.back()->IsSelfIssued());
    ABSL_RETURN_IF_ERROR(
        CheckRevocation(*certificate, issuers, trust, required));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckPurpose(const Certificate& leaf, Purpose purpose) {
  if (purpose == Purpose::kSigningFiles &&
      !leaf.Allows(kDigitalSignature | kNonRepudiation)) {
    return Invalid(leaf.Describe(), " lacks the key usage digitalSignature");
  }
  return CheckExtendedUsages(Path{&leaf}, purpose);
}

absl::Status CheckChain(const Certificate& leaf, const Certificates& others,
                        const Trust& trust, Purpose purpose) {
  absl::Status flaw;      // Of the first path that reached a root.
  absl::Status dead_end;  // Of the longest that did not.
  int checks = 0;
  for (std::deque<Path> paths = {{&leaf}}; !paths.empty(); paths.pop_front()) {
    const Path& path = paths.front();
    const Certificate& last = *path.back();
    if (IsTrusted(last, trust)) {
      absl::Status status = CheckPath(path, trust, purpose);
      if (status.ok()) status = CheckAnchor(path, others, trust, checks);
      if (status.ok()) return absl::OkStatus();
      flaw.Update(status);
      continue;
    }
    dead_end = Invalid("no trusted root stands behind ", last.Describe(),
                       ", whose issuer is \"", last.IssuerText(), "\"");
    for (const Certificate* parent : Parents(path, others, trust)) {
      ABSL_RETURN_IF_ERROR(CountSignatureCheck(checks));
      if (const absl::Status link = last.CheckSignedBy(*parent); link.ok()) {
        paths.push_back(path);
        paths.back().push_back(parent);
      } else {
        dead_end = Invalid(last.Describe(), " is not vouched for by ",
                           parent->Describe(), ": ", link.message());
      }
    }
  }
  return flaw.ok() ? dead_end : flaw;
}

}  // namespace pqsign::pki
