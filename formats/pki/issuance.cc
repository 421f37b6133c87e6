#include "formats/pki/issuance.h"

#include <openssl/nid.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "formats/pki/asn1.h"
#include "formats/pki/dates.h"
#include "formats/pki/name_constraints.h"
#include "formats/pki/names.h"

namespace pqsign::pki {
namespace {

constexpr Profile kProfiles[] = {
    {"root", 3650, 0},
    {"intermediate", 1825, 0},
    {"server", 90, NID_server_auth},
    {"client", 90, NID_client_auth},
    {"code-signing", 365, NID_code_sign},
    {"email", 365, NID_email_protect},
};
constexpr const Profile* kRoot = &kProfiles[0];
constexpr const Profile* kIntermediate = &kProfiles[1];

// Positive, of one length, and with 126 random bits.
std::string NewSerial() {
  std::array<uint8_t, 16> bytes = {};
  CHECK(RAND_bytes(bytes.data(), bytes.size()));
  bytes[0] = (bytes[0] & 0x3FU) | 0x40U;
  return Element(CBS_ASN1_INTEGER, {AsText(bytes)});
}

absl::Status CheckHolder(const Holder& holder, const Profile& profile) {
  const auto has = [&](AltName::Kind kind) {
    return std::ranges::count(holder.alt_names, kind, &AltName::kind) > 0;
  };
  if (profile.purpose == NID_server_auth && !has(AltName::kDns) &&
      !has(AltName::kIp)) {
    return Invalid("a server's certificate needs a DNS name or an IP address");
  }
  if (profile.purpose == NID_email_protect && !has(AltName::kEmail)) {
    return Invalid("an email certificate needs an email address");
  }
  if (IsEmptyName(holder.subject) &&
      (profile.is_authority() || holder.alt_names.empty())) {
    return Invalid("the certificate needs a subject");
  }
  return absl::OkStatus();
}

absl::Status CheckIssuer(const Certificate* issuer, const Terms& terms) {
  if (issuer == nullptr) {
    if (terms.profile != kIntermediate) return absl::OkStatus();
    return Invalid("an intermediate is issued by another CA, not self-signed");
  }
  if (terms.profile == kRoot) {
    return Invalid("a root is self-signed: a CA below one is an intermediate");
  }
  ABSL_RETURN_IF_ERROR(issuer->CheckAuthority(kCertificateSigning));
  return issuer->CheckValidAt(terms.now);
}

// Reads the certificate as a verifier will, while it has no signature.
absl::Status CheckNames(std::string_view contents, const Signer& signer,
                        const Certificate& issuer, const Terms& terms) {
  ABSL_ASSIGN_OR_RETURN(const Certificate draft,
                        Certificate::Parse(Sequence(
                            {contents, signer.algorithm, BitString("")})));
  // A CA may certify its own next key.
  if (!draft.is_authority && draft.IsSelfIssued()) {
    return Invalid("a leaf cannot have its issuer's subject");
  }
  const Position position =
      draft.is_authority ? Position::kIntermediate : Position::kLeaf;
  for (const Certificate& superior : terms.superiors) {
    ABSL_RETURN_IF_ERROR(CheckNameConstraints(superior, draft, position));
  }
  return CheckNameConstraints(issuer, draft, position);
}

absl::StatusOr<std::string> Validity(const Certificate* issuer,
                                     const Terms& terms) {
  absl::Time start = terms.now - kClockSkew;
  absl::Time end = terms.now + terms.days.value_or(terms.profile->days) * kDay;
  if (issuer != nullptr) {
    if (terms.days.has_value() && end > issuer->not_after) {
      return Invalid("it would outlast its issuer, which expires at ",
                     FormatDate(issuer->not_after), ": ask for at most ",
                     (issuer->not_after - terms.now) / kDay, " days");
    }
    start = std::max(start, issuer->not_before);
    end = std::min(end, issuer->not_after);
  }
  return Sequence({Time(start), Time(end)});
}

absl::StatusOr<std::string> BasicConstraints(const Certificate* issuer,
                                             const Terms& terms) {
  std::optional<int> length = terms.path_length;
  if (!terms.profile->is_authority()) {
    if (length.has_value()) return Invalid("only a CA has a path length");
    return Sequence({});
  }
  if (issuer != nullptr) {
    length = length.value_or(0);
    if (issuer->path_length == 0) {
      return Invalid(issuer->Describe(),
                     " has a path length of 0, so it issues only leaves");
    }
    if (issuer->path_length.has_value() && length >= issuer->path_length) {
      return Invalid(
          "the path length must be less than the issuer's, which is ",
          *issuer->path_length);
    }
  }
  return Sequence({Element(CBS_ASN1_BOOLEAN, {"\xFF"}),
                   length.has_value() ? Integer(*length) : ""});
}

std::string UsageExtensions(const Profile& profile) {
  const uint8_t usage =
      profile.is_authority()
          ? kDigitalSignature | kCertificateSigning | kCrlSigning
          : kDigitalSignature;
  std::string extensions =
      Extension(NID_key_usage, Critical::kYes,
                BitString(AsText({&usage, 1}), std::countr_zero(usage)));
  if (!profile.is_authority()) {
    extensions += Extension(NID_ext_key_usage, Critical::kNo,
                            Sequence({Oid(profile.purpose)}));
  }
  return extensions;
}

absl::StatusOr<std::string> UrlExtensions(const Terms& terms) {
  std::string extensions;
  if (!terms.crl_url.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string url,
                          EncodeAltName({AltName::kUri, terms.crl_url}));
    const std::string full_name = Element(Constructed(0), {url});
    extensions +=
        Extension(NID_crl_distribution_points, Critical::kNo,
                  Sequence({Sequence({Element(Constructed(0), {full_name})})}));
  }
  if (!terms.issuer_url.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string url,
                          EncodeAltName({AltName::kUri, terms.issuer_url}));
    extensions +=
        Extension(NID_info_access, Critical::kNo,
                  Sequence({Sequence({Oid(NID_ad_ca_issuers), url})}));
  }
  return extensions;
}

absl::StatusOr<std::string> Extensions(const Certificate* issuer,
                                       const Holder& holder,
                                       const Terms& terms) {
  ABSL_ASSIGN_OR_RETURN(const std::string constraints,
                        BasicConstraints(issuer, terms));
  ABSL_ASSIGN_OR_RETURN(const std::string names, AltNamesExtension(holder));
  ABSL_ASSIGN_OR_RETURN(const std::string urls, UrlExtensions(terms));
  const std::string key_id = KeyIdentifier(holder.public_key_info);
  return Sequence(
      {Extension(NID_basic_constraints, Critical::kYes, constraints),
       UsageExtensions(*terms.profile), names,
       Extension(NID_subject_key_identifier, Critical::kNo,
                 OctetString(key_id)),
       AuthorityKeyExtension(issuer != nullptr ? issuer->key_id : key_id),
       urls});
}

}  // namespace

absl::StatusOr<const Profile*> FindProfile(std::string_view name) {
  for (const Profile& profile : kProfiles) {
    if (absl::EqualsIgnoreCase(profile.name, name)) return &profile;
  }
  return Invalid(
      "the profile \"", name, "\" is not one of ",
      absl::StrJoin(kProfiles, ", ", [](std::string* out, const Profile& row) {
        out->append(row.name);
      }));
}

absl::StatusOr<Certificate> Issue(const Signer& signer,
                                  const Certificate* issuer,
                                  const Holder& holder, const Terms& terms) {
  ABSL_RETURN_IF_ERROR(CheckIssuer(issuer, terms));
  ABSL_RETURN_IF_ERROR(CheckHolder(holder, *terms.profile));
  ABSL_ASSIGN_OR_RETURN(const std::string validity, Validity(issuer, terms));
  ABSL_ASSIGN_OR_RETURN(const std::string extensions,
                        Extensions(issuer, holder, terms));
  constexpr int kVersion3 = 2;
  const std::string contents = Sequence(
      {Element(Constructed(0), {Integer(kVersion3)}), NewSerial(),
       signer.algorithm, issuer != nullptr ? issuer->subject : holder.subject,
       validity, holder.subject, holder.public_key_info,
       Element(Constructed(3), {extensions})});
  if (issuer != nullptr) {
    ABSL_RETURN_IF_ERROR(CheckNames(contents, signer, *issuer, terms));
  }
  ABSL_ASSIGN_OR_RETURN(std::string der, SignEnvelope(signer, contents));
  return Certificate::Parse(std::move(der));
}

}  // namespace pqsign::pki
